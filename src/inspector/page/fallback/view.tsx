import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { describeKey } from '../../../model/keys.ts';
import type { Fault } from '../../../model/overlay.ts';
import { count } from '../../../query/text.ts';
import type { ObjectState } from '../../../query/types.ts';
import type { BlastRadius, Fallback, Listing, ObjectSummary } from '../../api.ts';
import { useApi } from '../connection.ts';
import { Await, Card, StateBadge, FleetTag, Icon, More, When } from '../parts.tsx';
import { adjust, currentPlace, linkWith } from '../place.ts';
import type { Params, Place } from '../place.ts';
import { OBJECT_STATES } from '../words.ts';
import { BlastGraph } from './graph.tsx';
import { ObjectPanel } from './object.tsx';

const FAULT_HEADINGS: Readonly<Record<Fault['kind'], string>> = {
  rejected: 'Kong refused it',
  invalid: 'It is invalid',
  conflict: 'It conflicts with another object',
  forbidden: 'No grant allows it',
  missing: 'Something is missing',
  unread: 'It is being read',
  deferred: 'It is waiting for its trial',
};

type Listed = ObjectSummary & { readonly fleet?: string };

interface ListProps {
  readonly objects: Listing<Listed>;
  readonly chosen: { readonly key?: string; readonly fleet?: string } | undefined;
  readonly choose: (object: Listed) => Params;
}

function ObjectList({ objects, chosen, choose }: ListProps): VNode {
  return (
    <>
      <ul class="choices tall">
        {objects.items.map(({ key, fate, fleet }) => (
          <li key={`${fleet} ${key}`}>
            <a
              href={linkWith(choose({ key, fate, fleet }))}
              aria-current={key === chosen?.key && fleet === chosen.fleet}
            >
              <span class="message">
                {describeKey(key)} <FleetTag fleet={fleet} />
              </span>
              {fate !== 'serving' && <StateBadge state={fate} />}
            </a>
          </li>
        ))}
      </ul>
      <More of={objects} />
    </>
  );
}

function Search({ place: { at, params } }: { place: Place }): VNode {
  const answer = useApi<Listing<ObjectSummary>>('objects', { q: params['q'], at }, { restMs: 3000 });
  const box = useRef<HTMLInputElement>(null);
  // The URL lags behind the keys, so it is read afresh rather than bound.
  useEffect(() => {
    if (box.current) box.current.value = currentPlace().params['q'] ?? '';
  }, [params]);
  return (
    <Card title="Find any object">
      <input
        ref={box}
        type="search"
        aria-label="Kind, namespace or name"
        placeholder="Kind, namespace or name"
        onInput={(event) => adjust({ q: event.currentTarget.value })}
      />
      <Await answer={answer}>
        {(found) =>
          found.total === 0 ? (
            <p class="note">Nothing matches.</p>
          ) : (
            <ObjectList objects={found} chosen={{ key: params['object'] }} choose={({ key }) => ({ object: key })} />
          )
        }
      </Await>
    </Card>
  );
}

function Radius({ radius }: { radius: BlastRadius }): VNode {
  const { culprit, dependants, nodes } = radius;
  const total = Object.values(dependants).reduce((sum, number) => sum + number, 0);
  const states = (Object.keys(OBJECT_STATES) as ObjectState[]).filter((state) =>
    nodes.some((node) => node.fate === state),
  );
  return (
    <Card
      title={`What ${describeKey(culprit.key)} affects`}
      aside={
        <>
          <FleetTag fleet={culprit.fleet} /> Broken since <When at={culprit.since} /> UTC
        </>
      }
    >
      {culprit.reasons.map(({ kind, field, message }) => (
        <p key={`${field} ${message}`} class="callout bad message">
          <Icon tone="bad" /> <strong>{FAULT_HEADINGS[kind]}.</strong> {field && <code>{field}</code>} {message}
        </p>
      ))}
      <h3>
        {total > 0 ? `${count(total, 'object')} depend${total === 1 ? 's' : ''} on it` : 'No other object is affected'}
      </h3>
      <BlastGraph radius={radius} />
      <ul class="key">
        {states.map((state) => (
          <li key={state}>
            <StateBadge state={state} /> {OBJECT_STATES[state][2]}{' '}
            {dependants[state] && <strong>{count(dependants[state], 'dependant')}.</strong>}
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function FallbackView({ place }: { place: Place }): VNode {
  const { at, params } = place;
  const answer = useApi<Fallback>(
    'fallback',
    { culprit: params['culprit'], fleet: params['fleet'], at },
    { restMs: 1000 },
  );
  const radius = answer.data?.radius;
  const object = params['object'] ?? params['culprit'] ?? radius?.culprit.key;
  const ofGraph = radius?.nodes.some(({ key }) => key === object);
  const panel = object && <ObjectPanel key="panel" object={object} at={at} />;
  return (
    <div class="split">
      <div class="stack">
        <Card title="Broken objects">
          <Await answer={answer}>
            {({ culprits }) =>
              culprits.total === 0 ? (
                <p class="note">
                  <Icon tone="good" /> None. No fault holds anything back.
                </p>
              ) : (
                <ObjectList
                  objects={culprits}
                  chosen={radius?.culprit}
                  choose={({ key, fleet }) => ({ culprit: key, fleet, object: undefined })}
                />
              )
            }
          </Await>
        </Card>
        <Search place={place} />
      </div>
      <div class="stack">
        {!ofGraph && panel}
        {radius && <Await answer={answer}>{() => <Radius radius={radius} />}</Await>}
        {ofGraph && panel}
        {!object && <p class="blank">Pick an object to see its conditions, its Kong entities and its history.</p>}
      </div>
    </div>
  );
}
