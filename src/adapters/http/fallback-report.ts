import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { KINDS } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Hold } from '../../model/verdict.ts';

const COLOURS: Record<Hold['state'], string> = { retained: 'gold', closed: 'salmon', waiting: 'lightgrey' };

const culpritsOf = (hold: Hold): ObjectKey[] => sortedUnique(hold.faults.map(({ culprit }) => culprit));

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
  const affected = (hold: Hold): object => ({ ...entry(hold.key), causingObjects: culpritsOf(hold).map(causeName) });
  const retained = holds.filter(({ state }) => state === 'retained');
  return {
    status: 'triggered',
    brokenObjects: sortedUnique(holds.flatMap(culpritsOf)).map(entry),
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
  const states = new Map(holds.map(({ key, state }) => [key, state]));
  const culprits = new Set(holds.flatMap(culpritsOf));
  const nodes = sortedUnique([...states.keys(), ...culprits]).map((key) => {
    const state = states.get(key);
    const label = quoted(describeKey(key), state ?? 'at fault');
    const outline = culprits.has(key) ? ', color=red, penwidth=2' : '';
    return `${quoted(key)} [label=${label}, fillcolor=${state ? COLOURS[state] : 'white'}${outline}]`;
  });
  const edges = holds.flatMap((hold) =>
    culpritsOf(hold)
      .filter((culprit) => culprit !== hold.key)
      .map((culprit) => `${quoted(culprit)} -> ${quoted(hold.key)}`),
  );
  const statements = ['rankdir=LR', 'node [shape=box, style=filled]', ...nodes, ...edges];
  return `digraph fallback {\n${statements.map((statement) => `  ${statement};\n`).join('')}}\n`;
}
