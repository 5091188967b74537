import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ActorDetail } from '../../api.ts';
import { arrowsTaken, isWithin, triggerOf } from '../../statecharts/chart.ts';
import type { Arrow, ChartState } from '../../statecharts/chart.ts';
import { Arrowhead } from '../arrowhead.tsx';
import type { Arrangement } from '../layout.ts';
import { INNER_OFFSET, LINE_HEIGHT, shapeOf } from './shapes.ts';
import type { Shape, Edge } from './shapes.ts';

/** How long an arrow stays lit once it has been taken. */
const HIGHLIGHT_MS = 2500;

/** What a window of 768 px has room for. A chart with every state unfolded is too wide to shrink that far, and scrolls. */
const NARROWEST = 660;

interface Highlights {
  readonly isActive: (id: string) => boolean;
  readonly wasLeft: (id: string) => boolean;
  readonly takenOf: (siblings: readonly Arrow[]) => Arrow[];
}

function highlightsOf({ machine, states, events, at }: ActorDetail): Highlights {
  const ids = (paths: readonly string[]): string[] => paths.map((path) => `${machine}.${path}`);
  const recent = events.filter((event) => at - event.at < HIGHLIGHT_MS);
  return {
    isActive: (id) => ids(states).some((state) => isWithin(state, id)),
    wasLeft: (id) => events.some(({ left }) => ids(left).some((state) => isWithin(state, id))),
    takenOf: (siblings) =>
      recent.flatMap(({ event, left, entered }) =>
        arrowsTaken(siblings, { event, left: ids(left), entered: ids(entered) }),
      ),
  };
}

function StateBox({ shape, highlights }: { shape: Shape; highlights: Highlights }): VNode {
  const { id, state, inside, width, height } = shape;
  if (!state && id.endsWith(':start')) return <circle class="start" cx={4} cy={4} r={4} />;
  const active = highlights.isActive(id);
  const kind = state ? (inside ? 'group' : 'leaf') : 'any';
  return (
    <g class={`state ${kind} ${active ? 'active' : highlights.wasLeft(id) ? 'left' : ''}`} data-state={id}>
      {state?.description && <title>{state.description}</title>}
      <rect width={width} height={height} rx={8} />
      <text x={inside ? 10 : width / 2} y={inside ? 14 : height / 2}>
        {active && '● '}
        {state?.name ?? 'any state'}
        {state?.type === 'parallel' && inside && <tspan class="hint"> all of these at once</tspan>}
        {state && state.children.length > 0 && !inside && ' …'}
      </text>
      {inside && (
        <g transform={INNER_OFFSET}>
          <Inside inside={inside} highlights={highlights} />
        </g>
      )}
    </g>
  );
}

function Inside({ inside, highlights }: { inside: Arrangement<Shape, Edge>; highlights: Highlights }): VNode {
  const taken = highlights.takenOf(inside.links.flatMap(({ arrow }) => arrow ?? []));
  const classOf = (arrow?: Arrow): string => (arrow && taken.includes(arrow) ? 'wire taken' : 'wire');
  // The labels come after every arrow, so that none is struck through.
  return (
    <>
      {inside.links.map(({ from, to, arrow, path }) => (
        <g key={`${from} ${to}`} class={classOf(arrow)}>
          <path class="arrow" d={path} marker-end="url(#arrowhead)" />
        </g>
      ))}
      {inside.links.map(({ from, to, arrow, lines, x = 0, y = 0 }) => (
        <g key={`label ${from} ${to}`} class={classOf(arrow)}>
          <title>
            {arrow?.transitions.map((one) => `${one.source} → ${one.target}: ${triggerOf(one)}`).join('\n')}
          </title>
          {lines.map((line, i) => (
            <text key={line} x={x} y={y + (i - (lines.length - 1) / 2) * LINE_HEIGHT}>
              {line}
            </text>
          ))}
        </g>
      ))}
      {inside.nodes.map((shape) => (
        <g key={shape.id} transform={`translate(${shape.x} ${shape.y})`}>
          <StateBox shape={shape} highlights={highlights} />
        </g>
      ))}
    </>
  );
}

export interface DiagramProps {
  readonly chart: ChartState;
  readonly actor: ActorDetail;
  /** Without it, states nested three deep are folded into their parents. */
  readonly full: boolean;
}

export function Diagram({ chart, actor, full }: DiagramProps): VNode | null {
  const { inside } = useMemo(() => shapeOf(chart, ({ id }) => full || id.split('.').length <= 3), [chart, full]);
  if (!inside) return null;
  const { width, height } = inside;
  return (
    <div class="canvas">
      <svg
        role="img"
        aria-label={`The ${chart.id} statechart, in ${actor.states.join(', ')}`}
        viewBox={`-2 -2 ${width + 4} ${height + 4}`}
        style={{ maxWidth: `${width * 1.1}px`, minWidth: `${full ? width * 0.7 : Math.min(width * 0.7, NARROWEST)}px` }}
      >
        <Arrowhead />
        <Inside inside={inside} highlights={highlightsOf(actor)} />
      </svg>
    </div>
  );
}
