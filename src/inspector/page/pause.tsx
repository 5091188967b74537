import type { VNode } from 'preact';
import { count, describeOrder, duration } from '../../query/text.ts';
import type { Pause } from '../api.ts';
import { Icon, More, ObjectLink } from './parts.tsx';

export function PauseNotice({ pause: { since, heldEdits, orders }, now }: { pause: Pause; now: number }): VNode {
  return (
    <section class="callout warn message" aria-label="Pause">
      <Icon tone="warn" /> <strong>Paused for {duration(now - since)}</strong>
      <ul>
        {orders.map((order) => (
          <li key={order.reason}>
            {describeOrder(order)}: {order.reason}
          </li>
        ))}
      </ul>
      <p>
        Edits wait for <code>lockstep resume</code>. Endpoints, revocations and new pods still flow.
      </p>
      {heldEdits.total > 0 && (
        <details>
          <summary>{count(heldEdits.total, 'paused edit')}</summary>
          <ul class="needs">
            {heldEdits.items.map((key) => (
              <li key={key}>
                <ObjectLink object={key} />
              </li>
            ))}
          </ul>
          <More of={heldEdits} />
        </details>
      )}
    </section>
  );
}
