// Redraws the diagrams in docs/statecharts.md from the machine definitions.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { statesOf, triggerOf } from '../src/inspector/statecharts/chart.ts';
import type { Arrow, ChartState } from '../src/inspector/statecharts/chart.ts';
import { statecharts } from '../src/inspector/statecharts/definitions.ts';

export const PAGE = fileURLToPath(new URL('../docs/statecharts.md', import.meta.url));

const below = (id: string): string => id.slice(id.indexOf('.') + 1);
const symbol = (id: string): string => below(id).replaceAll(/\W/g, '_');

function arrowLine(parent: ChartState, { from, to, transitions }: Arrow): string {
  const labels = transitions.map((transition) => {
    const { source, target } = transition;
    const start = from && source !== from ? `in ${source.slice(from.length + 1)},` : '';
    const end = target === to ? '' : `to ${target.slice(to.length + 1)}`;
    return [start, triggerOf(transition) || 'otherwise', end].filter(Boolean).join(' ');
  });
  return `${from ? symbol(from) : `${symbol(parent.id)}_any`} --> ${symbol(to)}: ${labels.join('<br>')}`;
}

function linesOf(state: ChartState): string[] {
  return [
    ...state.children.flatMap((child) => [
      `state "${child.name}${child.type === 'parallel' ? ' (all at once)' : ''}" as ${symbol(child.id)}`,
      ...(child.children.length > 0 ? [`state ${symbol(child.id)} {`, ...linesOf(child).map(indent), '}'] : []),
      ...(child.type === 'final' ? [`${symbol(child.id)} --> [*]`] : []),
    ]),
    ...(state.initial ? [`[*] --> ${symbol(state.initial)}`] : []),
    ...(state.arrows.some(({ from }) => !from) ? [`state "any state" as ${symbol(state.id)}_any`] : []),
    ...state.arrows.map((arrow) => arrowLine(state, arrow)),
  ];
}

const indent = (line: string): string => `  ${line}`;

function section(chart: ChartState): string {
  const diagram = ['```mermaid', 'stateDiagram-v2', ...linesOf(chart).map(indent), '```'];
  const rows = statesOf(chart).flatMap(({ id, description }) =>
    description ? [`| \`${below(id)}\` | ${description} |`] : [],
  );
  return [...diagram, ...(rows.length > 0 ? ['', '| State | Meaning |', '| --- | --- |', ...rows] : [])].join('\n');
}

export function withDiagrams(page: string, charts = statecharts()): Promise<string> {
  for (const chart of charts) {
    const region = new RegExp(`(<!-- generated: ${chart.id} -->).*?(<!-- end -->)`, 's');
    if (!region.test(page)) throw new Error(`${PAGE} has no place for the ${chart.id} diagram`);
    page = page.replace(region, (_, start: string, end: string) => `${start}\n\n${section(chart)}\n\n${end}`);
  }
  return format(page, { parser: 'markdown' });
}

if (process.argv[1] === import.meta.filename) writeFileSync(PAGE, await withDiagrams(readFileSync(PAGE, 'utf8')));
