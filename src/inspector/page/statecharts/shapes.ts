import { triggerOf } from '../../statecharts/chart.ts';
import type { Arrow, ChartState } from '../../statecharts/chart.ts';
import { arrange } from '../layout.ts';
import type { Arrangement, Link, Size } from '../layout.ts';

const TITLE_HEIGHT = 26;
const PADDING = 10;
const NAME_CHAR_WIDTH = 7.6;
const LABEL_CHAR_WIDTH = 5.8;
const ROW_WIDTH = 1000;
export const LINE_HEIGHT = 12;

export interface Edge extends Link {
  readonly arrow?: Arrow;
  readonly lines: readonly string[];
}

export interface Shape extends Size {
  readonly id: string;
  /** Without a state, it is the dot before an initial state, or stands for any state. */
  readonly state?: ChartState;
  readonly inside?: Arrangement<Shape, Edge>;
}

export const INNER_OFFSET = `translate(${PADDING} ${TITLE_HEIGHT})`;

function edgeOf(arrow: Arrow, any: string): Edge {
  const { from = any, to, transitions } = arrow;
  const [first = '', ...others] = new Set(transitions.map((transition) => triggerOf(transition) || 'otherwise'));
  const lines = `${first}${others.length > 0 ? ` +${others.length}` : ''}`.split(/ (?=\[|and )/);
  const width = Math.max(...lines.map((line) => line.length)) * LABEL_CHAR_WIDTH;
  return { from, to, arrow, lines, label: { width, height: lines.length * LINE_HEIGHT } };
}

/** Parallel regions have no arrows between them, so they are simply set in rows. */
function inRows(regions: readonly Shape[]): Arrangement<Shape, Edge> {
  const room = Math.max(ROW_WIDTH, ...regions.map(({ width }) => width));
  let [x, y, height] = [0, 0, 0];
  const nodes = regions.map((region) => {
    if (x + region.width > room) [x, y] = [0, height + PADDING];
    const placed = { ...region, x, y };
    x += region.width + PADDING;
    height = Math.max(height, y + region.height);
    return placed;
  });
  return { nodes, links: [], height, width: Math.max(...nodes.map((node) => node.x + node.width)) };
}

function inRanks(state: ChartState, children: readonly Shape[]): Arrangement<Shape, Edge> {
  const start = { id: `${state.id}:start`, width: 8, height: 8 };
  const any = { id: `${state.id}:any`, width: 64, height: 22 };
  const nodes = [start, ...children, ...(state.arrows.some(({ from }) => !from) ? [any] : [])];
  const edges = [
    { from: start.id, to: state.initial ?? '', lines: [] },
    ...state.arrows.map((one) => edgeOf(one, any.id)),
  ];
  const spacing = { nodesep: 14, edgesep: 10, ranksep: 20, marginx: 4, marginy: 4 };
  const [across, down] = [
    arrange<Shape, Edge>(nodes, edges, { ...spacing, rankdir: 'LR' }),
    arrange<Shape, Edge>(nodes, edges, { ...spacing, rankdir: 'TB' }),
  ];
  return across.width <= ROW_WIDTH && across.height < down.height ? across : down;
}

/** From the inside out: each state is a box of known size when its parent is laid out. */
export function shapeOf(state: ChartState, isOpen: (state: ChartState) => boolean): Shape {
  const { id, name, children } = state;
  const nameWidth = name.length * NAME_CHAR_WIDTH + (children.length > 0 ? 48 : 32);
  if (children.length === 0 || !isOpen(state)) return { id, state, width: nameWidth, height: 30 };
  const shapes = children.map((child) => shapeOf(child, isOpen));
  const inside = state.type === 'parallel' ? inRows(shapes) : inRanks(state, shapes);
  const width = Math.max(nameWidth, inside.width + 2 * PADDING);
  return { id, state, inside, width, height: inside.height + TITLE_HEIGHT + PADDING };
}
