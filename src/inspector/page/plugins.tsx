import type { VNode } from 'preact';
import type { TracedPlugin } from '../../model/trace.ts';
import { linkTo } from './place.ts';

/** In the order in which they run. */
export function Plugins({ plugins }: { plugins: readonly TracedPlugin[] }): VNode {
  return (
    <ol class="rows plugins">
      {plugins.map(({ type, guard, source, text }, i) => (
        <li key={i} class="message">
          <strong>{type}</strong> {guard && <span class="tag">guard</span>}{' '}
          {source ? <a href={linkTo('fallback', { object: source })}>{text}</a> : text}
        </li>
      ))}
    </ol>
  );
}
