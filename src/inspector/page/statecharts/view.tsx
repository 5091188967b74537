import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { DEFAULT_FLEET } from '../../../model/node.ts';
import type { Actor, ActorDetail, ActorEvent } from '../../api.ts';
import { isWithin, statesOf, triggerOf } from '../../statecharts/chart.ts';
import type { ChartState } from '../../statecharts/chart.ts';
import { useApi } from '../connection.ts';
import { Await, Card, FleetTag, Table, When } from '../parts.tsx';
import { adjust, linkWith } from '../place.ts';
import type { Place } from '../place.ts';
import { byName, dated } from '../words.ts';
import { Diagram } from './diagram.tsx';

const GROUPS: Readonly<Record<string, string>> = {
  gateway: 'Gateways',
  'config-sync': 'Config sync',
  provisioner: 'Provisioner',
  compile: 'Compile',
  rollout: 'Rollout',
  reporting: 'Reporting',
  leadership: 'Leadership',
  brake: 'Brake',
  watch: 'Watches',
};

/** In place of an actor's name. */
const NEWEST = 'newest';

const readable = (path: string): string => path.replaceAll('.', ' › ');
const isGone = ({ states }: Actor): boolean => states.includes('gone');

/** One line for each region that moved, such as `sync: pushing → confirming`. */
function movesOf({ left, entered }: ActorEvent): string[] {
  const moves = entered.map((path) => {
    const to = path.split('.');
    const shared = (from: string[]): number => from.findIndex((name, i) => name !== to[i]);
    const [from = []] = left.map((other) => other.split('.')).sort((a, b) => shared(b) - shared(a));
    const depth = Math.max(0, shared(from));
    return `${depth > 0 ? `${to[depth - 1]}: ` : ''}${from[depth] ?? ''} → ${to[depth]}`;
  });
  return moves.length > 0 ? [...new Set(moves)] : ['No change of state'];
}

function Picker({ actors, chosen }: { actors: readonly Actor[]; chosen: string }): VNode {
  const isListed = chosen === NEWEST || actors.some(({ name }) => name === chosen);
  return (
    <label class="field">
      Actor
      <select value={chosen} onChange={(event) => location.assign(linkWith({ actor: event.currentTarget.value }))}>
        {!isListed && <option value={chosen}>Not known at this moment</option>}
        <option value={NEWEST}>Follow the newest gateway</option>
        {Object.entries(GROUPS).map(([machine, title]) => (
          <optgroup key={machine} label={title}>
            {actors
              .filter((actor) => actor.machine === machine)
              .sort((a, b) => Number(isGone(a)) - Number(isGone(b)) || byName.compare(a.label, b.label))
              .map((actor) => (
                <option key={actor.name} value={actor.name}>
                  {actor.label}
                  {machine === 'gateway' && actor.fleet !== DEFAULT_FLEET && `, fleet ${actor.fleet}`}
                  {isGone(actor) && ' (gone)'}
                </option>
              ))}
          </optgroup>
        ))}
      </select>
    </label>
  );
}

function Facts({ actor, chart }: { actor: ActorDetail; chart: ChartState }): VNode {
  const meaningOf = (path: string): string | undefined =>
    statesOf(chart).findLast(({ id, description }) => description && isWithin(`${chart.id}.${path}`, id))?.description;
  const meanings = actor.states.map(meaningOf);
  return (
    <div class="stack">
      <Card title="Active states">
        <ul class="rows">
          {actor.states.map((path, i) => (
            <li key={path}>
              <strong>{readable(path)}</strong>
              {meanings.indexOf(meanings[i]) === i && <small>{meanings[i]}</small>}
            </li>
          ))}
        </ul>
      </Card>
      {actor.passed.length > 1 && (
        <Card title="States passed" aside="oldest first">
          <ol class="rows">
            {actor.passed.map(({ state, at }, i) => (
              <li key={i} class="passed">
                {state}
                {at !== undefined && (
                  <time>
                    <When at={at} precise />
                  </time>
                )}
              </li>
            ))}
          </ol>
        </Card>
      )}
      <Card title="Recent events" aside="newest first">
        <ol class="rows tall" tabIndex={0}>
          {actor.events.map((one) => (
            <li key={[one.event, one.left, one.entered].join(' ')}>
              <time>
                <When at={one.at} precise />
              </time>{' '}
              <code>{one.event}</code> {one.count > 1 && <span class="quiet">×{one.count}</span>}
              {movesOf(one).map((move) => (
                <small key={move}>{move}</small>
              ))}
            </li>
          ))}
          {actor.events.length === 0 && <li class="quiet">None shortly before this moment.</li>}
        </ol>
      </Card>
    </div>
  );
}

function Context({ actor }: { actor: ActorDetail }): VNode {
  const box = useRef<HTMLPreElement>(null);
  const shown = useRef(actor);
  const selection = getSelection();
  // New text would end a selection, and every probe brings some.
  const isSelected = selection?.isCollapsed === false && box.current?.contains(selection.anchorNode);
  const isKept = (isSelected || box.current?.matches(':active')) && shown.current.name === actor.name;
  if (!isKept) shown.current = actor;
  const { context, at } = shown.current;
  const text = JSON.stringify(context, undefined, 2).replace(/(?<=: )\d{13}(?=,?$)/gm, (ms) =>
    dated(Number(ms), at, true),
  );
  const aside = isKept
    ? 'Not updated while text is selected'
    : isGone(actor)
      ? 'As it was when it ended'
      : 'Times are UTC';
  return (
    <Card title="Context" aside={aside}>
      <pre ref={box} class="tall" tabIndex={0}>
        {text}
      </pre>
    </Card>
  );
}

/** What hovering over the diagram tells, for a keyboard or a screen reader. */
function Transitions({ chart }: { chart: ChartState }): VNode {
  const all = statesOf(chart).flatMap(({ arrows }) => arrows.flatMap(({ transitions }) => transitions));
  const name = (id: string): string => readable(id.slice(chart.id.length + 1)) || 'any state';
  return (
    <details class="transitions">
      <summary>All {all.length} transitions</summary>
      <Table head={['From', 'On', 'To']}>
        {all.map((one, i) => (
          <tr key={i}>
            <td>{name(one.source)}</td>
            <td>{triggerOf(one) || 'otherwise'}</td>
            <td>{name(one.target)}</td>
          </tr>
        ))}
      </Table>
    </details>
  );
}

function Chosen({ name, actors, place }: { name: string; actors: readonly Actor[]; place: Place }): VNode {
  const charts = useApi<ChartState[]>('statecharts', {}, { follow: false }).data;
  const newest = actors.findLast(({ machine }) => machine === 'gateway')?.name;
  const answer = useApi<ActorDetail>('actor', { name: name === NEWEST ? (newest ?? name) : name, at: place.at });
  const full = place.params['full'] !== undefined;
  return (
    <div class="stack">
      <div class="toolbar">
        <Picker actors={actors} chosen={name} />
        <label class="field">
          <input type="checkbox" checked={full} onChange={() => adjust({ full: full ? undefined : 1 })} />
          Unfold every state
        </label>
        <span class="quiet">
          ● active state · tinted: passed · bold arrow: just taken · [condition] · +1: one more way, listed below
        </span>
      </div>
      <Await answer={answer}>
        {(actor) => {
          const chart = charts?.find(({ id }) => id === actor.machine);
          return (
            chart && (
              <div class="split wide-first">
                <Card
                  title={actor.label}
                  aside={
                    <>
                      <FleetTag fleet={actor.fleet} /> {chart.id} statechart
                    </>
                  }
                >
                  <Diagram chart={chart} actor={actor} full={full} />
                  <Transitions chart={chart} />
                </Card>
                <Facts actor={actor} chart={chart} />
                <Context actor={actor} />
              </div>
            )
          );
        }}
      </Await>
    </div>
  );
}

export function StatechartsView({ place }: { place: Place }): VNode {
  const answer = useApi<Actor[]>('actors', { at: place.at }, { restMs: 1000 });
  const first = (answer.data?.find((actor) => actor.machine === 'gateway' && !isGone(actor)) ?? answer.data?.[0])?.name;
  const name = place.params['actor'];
  useEffect(() => {
    if (!name && first) adjust({ actor: first });
  }, [name, first]);
  return <Await answer={answer}>{(actors) => name && <Chosen name={name} actors={actors} place={place} />}</Await>;
}
