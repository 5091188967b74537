import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { MarkKind, Timeline, Tone } from '../../api.ts';
import { ConnectionContext, useApi } from '../connection.ts';
import { Await, Card, FleetTag, More, When } from '../parts.tsx';
import { adjust, linkWith } from '../place.ts';
import type { Place } from '../place.ts';
import { Comparison } from './diff.tsx';
import { BARS, Lanes, Mark, MARKS, Swatch } from './lanes.tsx';

const ZOOMS = { '10 s': 10_000, '1 min': 60_000, '10 min': 600_000 };

function Events({ events, at }: Pick<Timeline, 'events'> & Pick<Place, 'at'>): VNode {
  return (
    <Card title="Events" aside="Pick one to go to that moment">
      <ol class="choices tall">
        {events.map((event, i) => (
          <li key={i} class={event.at > (at ?? Infinity) ? 'later' : undefined}>
            <a href={linkWith({ at: event.at })} aria-current={event.at === at}>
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
  const { span } = params;
  const answer = useApi<Timeline>('timeline', { span, until: windowEnd(place, session?.to), at }, { restMs: 1000 });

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
            {at !== undefined && (
              <p class="note">
                To serve the objects as they were at this moment:{' '}
                <code>lockstep rollback --to {new Date(at).toISOString()}</code>
              </p>
            )}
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
            <Events events={timeline.events} at={at} />
            <Comparison timeline={timeline} params={params} />
          </div>
        </div>
      )}
    </Await>
  );
}
