import type { VNode } from 'preact';
import { describeKey } from '../../../model/keys.ts';
import type { Fault } from '../../../model/overlay.ts';
import { count, firstAndCount } from '../../../query/text.ts';
import type { ObjectState } from '../../../query/types.ts';
import type { BlastRadius, FailingRoute, Fallback, ObjectSummary, Page } from '../../api.ts';
import { useApi } from '../connection.ts';
import { Await, Badge, Card, StateBadge, FleetTag, Icon, Pager, Revealed, SearchBox, When } from '../parts.tsx';
import { linkWith } from '../place.ts';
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

type Listed = ObjectSummary & { readonly fleet?: string; readonly note?: string };

interface ListProps {
  readonly objects: Page<Listed>;
  /** The parameter of the URL that holds the page's number. */
  readonly param: string;
  readonly chosen: { readonly key?: string; readonly fleet?: string } | undefined;
  readonly choose: (object: Listed) => Params;
}

function ObjectList({ objects, param, chosen, choose }: ListProps): VNode {
  return (
    <>
      <ul class="choices tall">
        {objects.items.map(({ key, fate, failing, fleet, note }) => (
          <li key={`${fleet} ${key}`}>
            <a
              href={linkWith(choose({ key, fate, fleet }))}
              aria-current={key === chosen?.key && fleet === chosen.fleet}
            >
              <span class="message">
                {describeKey(key)} <FleetTag fleet={fleet} />
                {note && <small>{note}</small>}
              </span>
              {(fate !== 'serving' || failing) && <StateBadge fate={fate} failing={failing} />}
            </a>
          </li>
        ))}
      </ul>
      <Pager of={objects} param={param} />
    </>
  );
}

const pick = ({ key }: Listed): Params => ({ object: key });

function Failing({ place: { at, params } }: { place: Place }): VNode | null {
  const { data } = useApi<Page<FailingRoute>>('failing', { page: params['failing'], at }, { restMs: 1000 });
  if (!data?.total) return null;
  const items = data.items.map(({ key, fleet, reasons }): Listed => ({
    key,
    fleet,
    fate: 'serving',
    note: firstAndCount(reasons),
  }));
  const chosen = items.find(({ key }) => key === params['object']);
  return (
    <Card title="Failing routes" aside={<Badge tone="bad">{count(data.total, 'route')}</Badge>}>
      <ObjectList objects={{ ...data, items }} param="failing" chosen={chosen} choose={pick} />
    </Card>
  );
}

function Search({ place: { at, params } }: { place: Place }): VNode {
  const answer = useApi<Page<ObjectSummary>>(
    'objects',
    { q: params['q'], page: params['found'], at },
    { restMs: 3000 },
  );
  return (
    <Card title="Find any object">
      <SearchBox label="Name, URL, host, path or plugin type" pageParam="found" />
      <Await answer={answer}>
        {(found) =>
          found.total === 0 ? (
            <p class="note">Nothing matches.</p>
          ) : (
            <ObjectList objects={found} param="found" chosen={{ key: params['object'] }} choose={pick} />
          )
        }
      </Await>
    </Card>
  );
}

function Radius({ radius, params }: { radius: BlastRadius } & Pick<Place, 'params'>): VNode {
  const { culprit, dependants, nodes, unfolded } = radius;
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
      {unfolded && (
        <Revealed when={params['unfold']}>
          <h3>{count(unfolded.total, 'more object')}</h3>
          <ObjectList objects={unfolded} param="unfolded" chosen={{ key: params['object'] }} choose={pick} />
        </Revealed>
      )}
      <ul class="key">
        {states.map((state) => (
          <li key={state}>
            <StateBadge fate={state} /> {OBJECT_STATES[state][2]}{' '}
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
    {
      culprit: params['culprit'],
      fleet: params['fleet'],
      page: params['broken'],
      unfold: params['unfold'],
      unfoldPage: params['unfolded'],
      at,
    },
    { restMs: 1000 },
  );
  const radius = answer.data?.radius;
  const object = params['object'] ?? params['culprit'] ?? radius?.culprit.key;
  const ofGraph = [...(radius?.nodes ?? []), ...(radius?.unfolded?.items ?? [])].some(({ key }) => key === object);
  const panel = object && <ObjectPanel key="panel" object={object} at={at} picked={object === params['object']} />;
  return (
    <div class="split">
      <div class="stack">
        <Failing place={place} />
        <Card title="Broken objects">
          <Await answer={answer}>
            {({ culprits }) =>
              culprits.total === 0 ? (
                <p class="note">None. No fault holds anything back.</p>
              ) : (
                <ObjectList
                  objects={culprits}
                  param="broken"
                  chosen={radius?.culprit}
                  choose={({ key, fleet }) => ({ culprit: key, fleet, object: undefined, unfold: undefined })}
                />
              )
            }
          </Await>
        </Card>
        <Search place={place} />
      </div>
      <div class="stack">
        {!ofGraph && panel}
        {radius && <Await answer={answer}>{() => <Radius radius={radius} params={params} />}</Await>}
        {ofGraph && panel}
        {!object && <p class="blank">Pick an object to see its conditions, its Kong entities and its history.</p>}
      </div>
    </div>
  );
}
