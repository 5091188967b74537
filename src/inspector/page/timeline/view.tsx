import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { count } from '../../../query/text.ts';
import type { MarkKind, Timeline, Tone } from '../../api.ts';
import { ConnectionContext, useApi } from '../connection.ts';
import { Await, Card, FleetTag, More, SearchBox, When } from '../parts.tsx';
import { adjust, linkWith } from '../place.ts';
import type { Place } from '../place.ts';
import { Comparison } from './diff.tsx';
import { BARS, Lanes, Mark, MARKS, Swatch } from './lanes.tsx';

const ZOOMS = { '10 s': 10_000, '1 min': 60_000, '10 min': 600_000 };

/** Picking an event or turning a page anchors the list, so that its rows stay where they are. */
function Events({ timeline, place: { at, params } }: { timeline: Timeline; place: Place }): VNode {
  const { events, paging } = timeline;
  const { anchor, newer, older } = paging;
  const page = Number(params['events'] ?? 0);
  const turn = (label: string, left: number, to: number): VNode => (
    <button type="button" disabled={left === 0} onClick={() => adjust({ anchor, events: to || undefined })}>
      {left > 0 ? count(left, `${label} event`) : `No ${label} events`}
    </button>
  );
  return (
    <Card title="Events" aside="Pick one to go to that moment">
      <SearchBox label="Filter by object, gateway or any word" pageParam="events" />
      {events.length === 0 && <p class="note">Nothing matches.</p>}
      <ol key={page} class="choices tall">
        {events.map((event, i) => (
          <li key={i} class={event.at > (at ?? Infinity) ? 'later' : undefined}>
            <a href={linkWith({ at: event.at, anchor })} aria-current={event.at === at}>
              <time>
                <When at={event.at} precise />
              </time>
              <Mark kind={event.kind} />
              <span class="message">
                {event.gateway && <strong>{event.gateway} </strong>}
                {event.text} <FleetTag fleet={event.fleet} />
              </span>
            </a>
          </li>
        ))}
      </ol>
      <div class="toolbar pager">
        {turn('newer', newer, page - 1)}
        {turn('older', older, page + 1)}
      </div>
    </Card>
  );
}

/** A zoomed window stays where it was put while the cursor is in it, and otherwise goes where the cursor has. */
function windowEnd({ at, params }: Place, now = Infinity): number | undefined {
  const [span, until] = [Number(params['span']), Number(params['until'])];
  if (at === undefined || !span) return undefined;
  if (until - span <= at && at <= until) return until;
  // On a grid, or it would slide under a drag.
  return at >= now - span ? undefined : Math.ceil(at / span) * span;
}

export function TimelineView({ place }: { place: Place }): VNode {
  const { at, params } = place;
  const { session } = useContext(ConnectionContext);
  const { span, q, anchor } = params;
  const answer = useApi<Timeline>(
    'timeline',
    { span, until: windowEnd(place, session?.to), at, q, anchor, page: params['events'] },
    { restMs: 1000 },
  );

  /** Zooming centres on the cursor once. Were the window to follow it, the lanes would slide under a drag. */
  const zoom = (label: string, ms?: number): VNode => (
    <button
      key={label}
      type="button"
      aria-pressed={span === ms?.toString()}
      onClick={() => adjust({ span: ms, until: ms && at && Math.min(at + ms / 2, session?.to ?? Infinity) })}
    >
      {label}
    </button>
  );

  return (
    <Await answer={{ ...answer, outdated: false }}>
      {(timeline) => (
        <div class="stack">
          <Card
            title="Timeline"
            aside={
              <div class="toolbar" role="group" aria-label="Zoom">
                Drag across the lanes to show that moment in every view.
                {Object.entries(ZOOMS).map(([label, ms]) => zoom(label, ms))}
                {zoom('All')}
              </div>
            }
          >
            <Lanes timeline={timeline} at={at} />
            <More of={timeline.lanes} />
            <p class="note">
              To serve the objects as they were at {at === undefined ? 'a moment that you pick' : 'this moment'}:{' '}
              <code>lockstep rollback --to {at === undefined ? 'TIME' : new Date(at).toISOString()}</code>
            </p>
            {timeline.forgottenUntil !== undefined && (
              <p class="note">
                Events before <When at={timeline.forgottenUntil} /> are only in the journal: download it, and open it
                with <code>lockstep replay --ui</code>.
              </p>
            )}
            <ul class="legend">
              {(Object.keys(MARKS) as MarkKind[]).map((kind) => (
                <li key={kind}>
                  <Mark kind={kind} /> {MARKS[kind][0]}
                </li>
              ))}
            </ul>
            <ul class="legend">
              {(Object.keys(BARS) as Tone[]).map((tone) => (
                <li key={tone}>
                  <Swatch tone={tone} /> {BARS[tone][0]}
                </li>
              ))}
              <li>Times are UTC.</li>
            </ul>
          </Card>
          <div class="split even">
            <Events timeline={timeline} place={place} />
            <Comparison timeline={timeline} params={params} />
          </div>
        </div>
      )}
    </Await>
  );
}
