import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { duration } from '../../query/text.ts';
import { ConnectionContext } from './connection.ts';
import type { Connection } from './connection.ts';
import { currentPlace, moveTo } from './place.ts';
import { clock, dated, moment } from './words.ts';

const KEY_STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

function modeOf({ session, lost }: Connection, at: number | undefined): [mode: string, detail: string] {
  if (!session) return [lost ? 'Disconnected' : 'Connecting', ''];
  if (lost) {
    const shown = at === undefined ? '' : `Showing ${moment(at)}. `;
    return ['Disconnected', `${shown}Last heard ${clock(session.to)} UTC. Trying again…`];
  }
  const atEnd = at === undefined || at >= session.to;
  if (session.mode === 'replay') return ['Replay', atEnd ? `${moment(session.to)}, the end` : moment(at)];
  const asked = currentPlace().at;
  if (at === undefined)
    return [
      'Live',
      asked === undefined ? `${clock(session.to)} UTC` : `${dated(asked, session.to)} UTC is yet to come`,
    ];
  return ['Past', `${moment(at)}, ${duration(session.to - at)} ago`];
}

/** Says whether the page is live, and moves every view to another moment. */
export function TimeBar({ at }: { at: number | undefined }): VNode {
  const connection = useContext(ConnectionContext);
  const [mode, detail] = modeOf(connection, at);
  const { from = 0, to = 0, mode: source } = connection.session ?? {};
  const slideTo = (time: number): void => moveTo(time >= to ? undefined : Math.max(from, Math.round(time)));

  function step(event: KeyboardEvent): void {
    const direction = KEY_STEPS[event.key];
    if (!direction) return;
    event.preventDefault();
    slideTo((at ?? to) + direction * (event.shiftKey ? 100 : 1000));
  }

  return (
    <div class={`timebar ${mode.toLowerCase()}`}>
      <strong class="mode" role="status">
        {mode}
      </strong>
      <span class="moment">{detail}</span>
      {connection.session && (
        <>
          <span class="edge">{dated(from, to)}</span>
          <input
            type="range"
            aria-label="Moment shown"
            aria-valuetext={moment(at ?? to)}
            min={0}
            max={to - from}
            value={(at ?? to) - from}
            onInput={(event) => slideTo(from + event.currentTarget.valueAsNumber)}
            onKeyDown={step}
          />
          <button
            type="button"
            disabled={currentPlace().at === undefined}
            onClick={() => moveTo(undefined)}
            title="Press L"
          >
            {source === 'live' ? 'Back to live' : 'Go to the end'}
          </button>
        </>
      )}
    </div>
  );
}
