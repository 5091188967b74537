import type { VNode } from 'preact';

/** The stylesheet puts it at the end of every `.arrow`. */
export function Arrowhead(): VNode {
  return (
    <marker
      id="arrowhead"
      viewBox="0 0 8 8"
      refX="8"
      refY="4"
      markerWidth="8"
      markerHeight="8"
      orient="auto"
      markerUnits="userSpaceOnUse"
    >
      <path d="M0 0L8 4L0 8z" />
    </marker>
  );
}
