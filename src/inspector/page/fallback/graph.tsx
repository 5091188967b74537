import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeKey, parseKey } from '../../../model/keys.ts';
import type { BlastRadius, GraphNode } from '../../api.ts';
import { Arrowhead } from '../arrowhead.tsx';
import { arrange } from '../layout.ts';
import { SHAPES } from '../parts.tsx';
import { linkWith } from '../place.ts';
import { objectWording, shorten } from '../words.ts';

const SIZE = { width: 290, height: 52 };

function Node({ node, culprit }: { node: GraphNode; culprit: boolean }): VNode {
  const { id, key, folded = 0 } = node;
  const [tone, label] = objectWording(node);
  const { kind, namespace, name } = key ? parseKey(key) : { kind: '', namespace: '', name: '' };
  const title = key ? [namespace, name].filter(Boolean).join('/') : `${folded.toLocaleString('en')} more`;
  const box = (
    <g class={`node ${tone} ${culprit ? 'culprit' : ''} ${key ? '' : 'folded'}`}>
      <title>{key ? describeKey(key) : 'List them'}</title>
      <rect {...SIZE} rx={8} />
      <text class="kind" x={12} y={17}>
        {kind}
        {culprit && <tspan class="blame"> · culprit</tspan>}
      </text>
      <text class="name" x={12} y={36}>
        {shorten(title, 32)}
      </text>
      <text class="fate" x={SIZE.width - 28} y={17}>
        {label}
      </text>
      <path class="icon" d={SHAPES[tone]} transform={`translate(${SIZE.width - 24} 10) scale(.85)`} />
    </g>
  );
  const target = key ? { object: key } : { unfold: id, unfolded: undefined };
  return (
    <a href={linkWith(target)} aria-label={`${key ? describeKey(key) : title}: ${label}`}>
      {box}
    </a>
  );
}

export function BlastGraph({ radius: { culprit, nodes, edges } }: { radius: BlastRadius }): VNode {
  const laidOut = useMemo(
    () =>
      arrange(
        nodes.map((node) => ({ ...node, ...SIZE })),
        // dagre stacks siblings from the bottom up.
        edges.toReversed(),
        { rankdir: 'LR', nodesep: 10, ranksep: 70, marginx: 3, marginy: 3 },
      ),
    // Every answer is a new object, and most are equal.
    [JSON.stringify([nodes, edges])],
  );
  const { width, height } = laidOut;
  return (
    <div class="canvas">
      <svg
        role="group"
        aria-label="Dependency graph"
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width}px`, minWidth: `${width * 0.6}px` }}
      >
        <Arrowhead />
        {laidOut.links.map(({ from, to, path }) => (
          <path key={`${from} ${to}`} class="arrow" d={path} marker-end="url(#arrowhead)" />
        ))}
        {laidOut.nodes.map((node) => (
          <g key={node.id} transform={`translate(${node.x} ${node.y})`}>
            <Node node={node} culprit={node.key === culprit.key} />
          </g>
        ))}
      </svg>
    </div>
  );
}
