import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Lane, MarkKind, Timeline, Tone } from '../../api.ts';
import { FleetTag, When } from '../parts.tsx';
import { moveTo } from '../place.ts';
import { dated, stateWording } from '../words.ts';

const HEIGHT = 30;
const MARGIN = 12;
const TICK_SPACING = 150;
const LABEL_WIDTH = 100;
/** How near to a mark the pointer must be, in pixels. */
const REACH = 7;

/** Each is drawn from its centre. */
export const MARKS: Readonly<Record<MarkKind, readonly [label: string, shape: string]>> = {
  change: ['Cluster change', 'm-3.5 0a3.5 3.5 0 107 0a3.5 3.5 0 10-7 0'],
  revision: ['New revision, pushed if Kong would see a difference', 'm0-6l5 6l-5 6l-5-6z'],
  push: ['Push', 'm-4-5l9 5l-9 5z'],
  note: ['Other event', 'm-1-5h2v10h-2z'],
  brake: ['Pause or resume', 'm-5-5h4v10h-4zm6 0h4v10h-4z'],
  failure: ['Failure', 'm-4-4h8v8h-8z'],
  rejection: ['Rejection', 'm-5-3l2-2l3 3l3-3l2 2l-3 3l3 3l-2 2l-3-3l-3 3l-2-2l3-3z'],
};

/** Each has a thickness or an outline of its own, so that none is told by colour alone. */
export const BARS: Readonly<Record<Tone, readonly [label: string, thickness: number]>> = {
  good: ['Serving', 20],
  busy: ['Not serving yet', 12],
  idle: ['Pending or terminating', 4],
  bad: ['Down or incompatible', 16],
  warn: ['Paused', 16],
};

function Bar({ tone, x, width }: { tone: Tone; x: number; width: number }): VNode {
  const [, height] = BARS[tone];
  return <rect x={x} y={(HEIGHT - height) / 2} width={width} height={height} rx={2} />;
}

export function Swatch({ tone }: { tone: Tone }): VNode {
  return (
    <svg class={`swatch span ${tone}`} viewBox={`0 4 28 ${HEIGHT - 8}`} aria-hidden="true">
      <Bar tone={tone} x={1} width={26} />
    </svg>
  );
}

export function Mark({ kind }: { kind: MarkKind }): VNode {
  return (
    <svg class="glyph" viewBox="-7 -7 14 14" aria-hidden="true">
      <path class={`mark ${kind}`} d={`M0 0${MARKS[kind][1]}`} />
    </svg>
  );
}

/** One path for each kind of mark keeps a hundred busy lanes light. */
function Track({ lane: { spans, marks }, x }: { lane: Lane; x: (at: number) => number }): VNode {
  return (
    <svg height={HEIGHT} aria-hidden="true">
      {spans.map(({ from, to, state }, i) => {
        const [tone, label] = stateWording(state);
        const width = x(to) - x(from);
        const clear = marks.every(({ at }) => x(at) < x(to) - LABEL_WIDTH || at > to);
        return (
          <g key={i} class={`span ${tone}`}>
            <title>{label}</title>
            <Bar tone={tone} x={x(from)} width={width} />
            {width > LABEL_WIDTH && clear && (
              <text x={x(to) - 10} y={tone === 'idle' ? 6 : HEIGHT / 2}>
                {label}
              </text>
            )}
          </g>
        );
      })}
      {Object.entries(MARKS).map(([kind, [, shape]]) => {
        const shapes = marks.filter((mark) => mark.kind === kind).map(({ at }) => `M${x(at)} ${HEIGHT / 2}${shape}`);
        return shapes.length > 0 && <path key={kind} class={`mark ${kind}`} d={shapes.join('')} />;
      })}
    </svg>
  );
}

interface Pointed {
  readonly mark: Lane['marks'][number];
  /** Within the window. */
  readonly left: number;
  readonly top: number;
}

function Tooltip({ mark: { at, kind, text }, left, top }: Pointed): VNode {
  const side = left > innerWidth / 2 ? { right: `${innerWidth - left}px` } : { left: `${left}px` };
  return (
    <div role="tooltip" class="tooltip message" style={{ top: `${top + HEIGHT / 2}px`, ...side }}>
      <time>
        <When at={at} precise />
      </time>{' '}
      {text ?? MARKS[kind][0]}
    </div>
  );
}

export function Lanes({ timeline, at }: { timeline: Timeline; at: number | undefined }): VNode {
  const { from, to, lanes } = timeline;
  const surface = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [pointed, setPointed] = useState<Pointed>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (surface.current) observer.observe(surface.current);
    return () => observer.disconnect();
  }, []);

  const scale = Math.max(1, width - 2 * MARGIN) / Math.max(1, to - from);
  const x = (time: number): number => Math.round(MARGIN + (time - from) * scale);
  const tracks = useMemo(() => lanes.items.map((lane, i) => <Track key={i} lane={lane} x={x} />), [timeline, width]);
  const gaps = Math.max(1, Math.floor(width / TICK_SPACING));
  const ticks = Array.from({ length: gaps }, (_, i) => from + ((to - from) * i) / gaps);

  function drag(event: PointerEvent): void {
    if (event.buttons !== 1 || !surface.current) return;
    surface.current.setPointerCapture(event.pointerId);
    const time = from + (event.clientX - surface.current.getBoundingClientRect().left - MARGIN) / scale;
    moveTo(Math.round(Math.min(to, Math.max(from, time))));
  }

  function point(event: PointerEvent): void {
    const { left = 0, top = 0 } = surface.current?.getBoundingClientRect() ?? {};
    const { marks = [] } = lanes.items[Math.floor((event.clientY - top) / HEIGHT) - 1] ?? {};
    const distance = (mark: Pointed['mark']): number => Math.abs(left + x(mark.at) - event.clientX);
    const [mark] = marks.filter((one) => distance(one) <= REACH).sort((a, b) => distance(a) - distance(b));
    setPointed(mark && { mark, left: event.clientX, top: event.clientY });
    drag(event);
  }

  return (
    <div class="lanes" tabIndex={0}>
      <ul aria-label="Lanes">
        {lanes.items.map(({ gateway, fleet, spans }, i) => (
          <li key={i} title={gateway}>
            {gateway ?? <strong>Cluster</strong>} <FleetTag fleet={fleet} />
            {gateway && spans.at(-1)?.to !== to && <span class="quiet"> (gone)</span>}
          </li>
        ))}
      </ul>
      <div
        class="surface"
        ref={surface}
        onPointerDown={drag}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        <svg class="axis" height={HEIGHT} aria-hidden="true">
          {ticks.map((tick, i) => (
            <g key={i} transform={`translate(${x(tick)} 0)`}>
              <path d={`M0 8V${HEIGHT}`} />
              <text x={5} y={HEIGHT / 2}>
                {dated(tick, to, to - from < 20_000)}
              </text>
            </g>
          ))}
        </svg>
        {tracks}
        {(at ?? to) >= from && <div class="cursor" style={{ left: `${x(Math.min(to, at ?? to))}px` }} />}
      </div>
      {pointed && <Tooltip {...pointed} />}
    </div>
  );
}
