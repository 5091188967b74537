import type { ComponentChildren, VNode } from 'preact';
import { describeKey } from '../../../model/keys.ts';
import type { ObjectDetail } from '../../api.ts';
import { useApi } from '../connection.ts';
import { Await, Badge, Card, Icon, More, ObjectLink, Revealed, Table, When } from '../parts.tsx';
import { linkWith } from '../place.ts';
import { Plugins } from '../plugins.tsx';
import { STANDINGS } from '../words.ts';

const TONES = { True: 'good', False: 'bad', Unknown: 'idle' } as const;
/** Conditions for which False is the good news. */
const NEGATIVE = new Set(['Conflicted', 'PartiallyInvalid', 'OverlappingTLSConfig']);

function Conditions({ conditions }: Pick<ObjectDetail, 'conditions'>): VNode {
  return (
    <Table head={['Condition', 'Status', 'Reason', 'Message']}>
      {conditions.map(({ scope, type, status, reason, message }) => (
        <tr key={`${scope} ${type}`}>
          <th scope="row">
            {type}
            <small>{scope}</small>
          </th>
          <td>
            <Badge tone={NEGATIVE.has(type) ? (status === 'True' ? 'warn' : 'good') : TONES[status]}>{status}</Badge>
          </td>
          <td>{reason}</td>
          <td class="message">{message}</td>
        </tr>
      ))}
    </Table>
  );
}

function Part(props: { title: string; of: readonly unknown[]; children: ComponentChildren }): VNode | null {
  if (props.of.length === 0) return null;
  return (
    <>
      <h3>{props.title}</h3>
      {props.children}
    </>
  );
}

function Chain({ chain }: Pick<ObjectDetail, 'chain'>): VNode {
  return (
    <ol class="story">
      {chain.map(({ at, text }, i) => (
        <li key={i}>
          <time>
            {at !== undefined && (
              <a href={linkWith({ at })} title="Go to that moment">
                <When at={at} precise />
              </a>
            )}
          </time>
          <span class="message">{text}</span>
        </li>
      ))}
    </ol>
  );
}

function Entities({ entities }: Pick<ObjectDetail, 'entities'>): VNode {
  return (
    <>
      {entities.items.map(({ section, id, name = id, body }) => (
        <details key={`${section} ${id}`} class="entity">
          <summary>
            <span class="tag">{section}</span> {name}
          </summary>
          <pre>{JSON.stringify(body, undefined, 2)}</pre>
        </details>
      ))}
      <More of={entities} />
    </>
  );
}

function Sentences({ of }: { of: readonly string[] }): VNode {
  return (
    <ul class="story">
      {of.map((text) => (
        <li key={text} class="message">
          {text}
        </li>
      ))}
    </ul>
  );
}

function Explanation({ detail }: { detail: ObjectDetail }): VNode {
  const {
    key,
    standing,
    verdict,
    failures,
    standby,
    chain,
    fixes,
    conditions,
    dependsOn,
    holdsBack,
    entities,
    editHeld,
  } = detail;
  const tone = failures.length > 0 ? 'bad' : STANDINGS[standing];
  return (
    <Card title={describeKey(key)} aside="As lockstep explain tells it">
      {editHeld && (
        <p class="callout warn">
          <Icon tone="warn" /> <strong>An edit to it is paused.</strong> What follows is how it was before.
        </p>
      )}
      <p class={`callout message ${tone}`}>
        <Icon tone={tone} /> {verdict}
        <small>{standby?.text}</small>
      </p>
      <Part title="Why requests fail" of={failures.slice(1)}>
        <Sentences of={failures} />
      </Part>
      <Part title="What happened" of={chain}>
        <Chain chain={chain} />
      </Part>
      <Part title="What to fix" of={fixes}>
        <Sentences of={fixes} />
      </Part>
      <Part title="Plugins that run, in order" of={detail.plugins}>
        <Plugins plugins={detail.plugins} />
      </Part>
      <Part title="Conditions" of={conditions}>
        <Conditions conditions={conditions} />
      </Part>
      <Part title="Depends on" of={dependsOn}>
        <ul class="needs">
          {dependsOn.map(({ key: needed, state }) => (
            <li key={needed}>
              <ObjectLink object={needed} /> {state !== 'present' && <strong>({state})</strong>}
            </li>
          ))}
        </ul>
      </Part>
      <Part title="Holds back" of={holdsBack.items}>
        <ul class="needs">
          {holdsBack.items.map((held) => (
            <li key={held}>
              <ObjectLink object={held} />
            </li>
          ))}
        </ul>
        <More of={holdsBack} />
      </Part>
      <Part title="Kong entities" of={entities.items}>
        <Entities entities={entities} />
      </Part>
      {entities.total === 0 && <p class="note">It yields no Kong entity.</p>}
    </Card>
  );
}

/** One that the user has `picked` is scrolled into view. */
export function ObjectPanel({
  object,
  at,
  picked,
}: {
  object: string;
  at: number | undefined;
  picked: boolean;
}): VNode {
  const answer = useApi<ObjectDetail>('object', { key: object, at }, { restMs: 1000 });
  return (
    <Revealed when={picked && answer.data?.key === object ? object : undefined}>
      <Await answer={answer}>{(detail) => <Explanation detail={detail} />}</Await>
    </Revealed>
  );
}
