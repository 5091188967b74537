import { Affected } from '../../model/affected.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { KINDS } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Hold } from '../../model/verdict.ts';

const COLOURS: Record<Hold['state'], string> = { retained: 'gold', closed: 'salmon', waiting: 'lightgrey' };

function causeName(key: ObjectKey): string {
  const { kind, namespace, name } = parseKey(key);
  return `${KINDS[kind].group || 'core'}/${kind}:${namespace}/${name}`;
}

/** In KIC's shape: every held object is excluded as written, and a retained one is backfilled as well. */
export function fallbackReport(holds: readonly Hold[], find: (key: ObjectKey) => ClusterObject | undefined): object {
  if (holds.length === 0) return { status: 'not-triggered' };
  const entry = (key: ObjectKey): object => {
    const { kind, namespace, name } = parseKey(key);
    const object = find(key);
    const version = object?.apiVersion.split('/').at(-1);
    return { group: KINDS[kind].group, kind, version, namespace, name, id: object?.uid ?? '' };
  };
  const graph = new Affected(holds);
  const affected = ({ key }: Hold): object => ({ ...entry(key), causingObjects: graph.causesOf(key).map(causeName) });
  const retained = holds.filter(({ state }) => state === 'retained');
  return {
    status: 'triggered',
    brokenObjects: graph.culprits.map(entry),
    excludedObjects: holds.map(affected),
    ...(retained.length > 0 && { backfilledObjects: retained.map(affected) }),
  };
}

/** A DOT string of one or more lines. */
function quoted(...lines: string[]): string {
  const escaped = lines.map((line) => line.replaceAll(/["\\]/g, '\\$&').replaceAll(/\p{Cc}/gu, ' '));
  return `"${escaped.join('\\n')}"`;
}

/** An arrow leads from each culprit to each object that it holds back. */
export function fallbackGraph(holds: readonly Hold[]): string {
  const graph = new Affected(holds);
  const culprits = new Set(graph.culprits);
  const nodes = graph.objects.map((key) => {
    const state = graph.stateOf(key);
    const label = quoted(describeKey(key), state ?? 'at fault');
    const outline = culprits.has(key) ? ', color=red, penwidth=2' : '';
    return `${quoted(key)} [label=${label}, fillcolor=${state ? COLOURS[state] : 'white'}${outline}]`;
  });
  const edges = [...culprits].flatMap((culprit) =>
    graph.dependantsOf(culprit).map((key) => `${quoted(culprit)} -> ${quoted(key)}`),
  );
  const statements = ['rankdir=LR', 'node [shape=box, style=filled]', ...nodes, ...edges];
  return `digraph fallback {\n${statements.map((statement) => `  ${statement};\n`).join('')}}\n`;
}
