import type { Fleet } from '../../machines/fleet.ts';
import { Affected } from '../../model/affected.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import { dependantsOf, objectStatesIn, type Reached } from '../../query/index.ts';
import type { BlastRadius, Culprit, Fallback, GraphNode } from '../api.ts';
import { firstOf } from './listing.ts';

const CULPRITS_LISTED = 200;
const REASONS_LISTED = 10;
/** Beyond these, dependants that share a parent and a state fold into one node. */
const SIBLINGS_DRAWN = 6;
const OBJECTS_DRAWN = 30;

function culpritsOf(fleet: Fleet): Culprit[] {
  const stateOf = objectStatesIn([fleet]);
  const culprits = new Map<ObjectKey, Culprit>();
  for (const { faults, since } of fleet.reporter.holds()) {
    for (const { culprit: key, kind, field, message } of faults) {
      const known = culprits.get(key) ?? { key, fleet: fleet.name, fate: stateOf(key), since, reasons: [] };
      const isListed = known.reasons.some((reason) => reason.message === message && reason.field === field);
      const more = isListed || known.reasons.length >= REASONS_LISTED ? [] : [{ kind, field, message }];
      culprits.set(key, { ...known, since: Math.min(since, known.since), reasons: [...known.reasons, ...more] });
    }
  }
  return [...culprits.values()];
}

/** What depends on a culprit, and whatever else it holds back. */
function affectedBy({ compiler, reporter }: Fleet, culprit: ObjectKey): Reached {
  const reached = dependantsOf(compiler.graph, culprit);
  for (const key of new Affected(reporter.holds()).dependantsOf(culprit))
    if (!reached.has(key)) reached.set(key, culprit);
  return reached;
}

function radiusOf(culprit: Culprit, fleet: Fleet): BlastRadius {
  const stateOf = objectStatesIn([fleet]);
  const nodes = new Map<string, GraphNode>([[culprit.key, { id: culprit.key, key: culprit.key, fate: culprit.fate }]]);
  const edges = new Map<string, { from: string; to: string }>();
  /** For each object, the nearest one on the way to the culprit that has a node of its own. */
  const anchors = new Map<string, string>();
  const groupSizes = new Map<string, number>();
  const dependants: BlastRadius['dependants'] = {};

  for (const [key, parent] of affectedBy(fleet, culprit.key)) {
    const state = stateOf(key);
    const from = anchors.get(parent) ?? culprit.key;
    const group = `${state} after ${from}`;
    const size = (groupSizes.get(group) ?? 0) + 1;
    const drawn = size <= SIBLINGS_DRAWN && nodes.size <= OBJECTS_DRAWN && from === parent;
    const node = drawn
      ? { id: key, key, fate: state }
      : { id: group, fate: state, folded: (nodes.get(group)?.folded ?? 0) + 1 };
    groupSizes.set(group, size);
    anchors.set(key, drawn ? key : from);
    nodes.set(node.id, node);
    edges.set(node.id, { from, to: node.id });
    dependants[state] = (dependants[state] ?? 0) + 1;
  }
  return { culprit, dependants, nodes: [...nodes.values()], edges: [...edges.values()] };
}

export function fallbackOf(fleets: readonly Fleet[], asked: { culprit?: ObjectKey; fleet?: string }): Fallback {
  const culprits = fleets.flatMap(culpritsOf).sort((a, b) => compareText(a.key, b.key));
  const alike = culprits.filter(({ key }) => key === asked.culprit);
  const isInFleet = ({ fleet }: Culprit): boolean => fleet === asked.fleet;
  const chosen = alike.find(isInFleet) ?? alike[0] ?? culprits.find(isInFleet) ?? culprits[0];
  const fleet = fleets.find(({ name }) => name === chosen?.fleet);
  return {
    culprits: firstOf(culprits, CULPRITS_LISTED),
    radius: chosen && fleet && radiusOf(chosen, fleet),
  };
}
