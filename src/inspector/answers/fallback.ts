import type { Fleet } from '../../machines/fleet.ts';
import { Affected } from '../../model/affected.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import { dependantsOf, holdsIn, objectStatesIn, RouteFailures, type Reached } from '../../query/index.ts';
import type { BlastRadius, Culprit, FailingRoute, Fallback, GraphNode, ObjectSummary, Page } from '../api.ts';
import { pageOf } from './listing.ts';

const CULPRITS_LISTED = 200;
const OBJECTS_LISTED = 50;
const REASONS_LISTED = 10;
/** Beyond these, dependants that share a parent and a state fold into one node. */
const SIBLINGS_DRAWN = 6;
const OBJECTS_DRAWN = 30;

export interface FallbackQuestion {
  readonly culprit?: ObjectKey;
  readonly fleet?: string;
  readonly page?: number;
  /** The id of a folded node. */
  readonly unfold?: string;
  readonly unfoldPage?: number;
}

function culpritsOf(fleet: Fleet): Culprit[] {
  const stateOf = objectStatesIn([fleet]);
  const culprits = new Map<ObjectKey, Culprit>();
  for (const { faults, since } of holdsIn(fleet).values()) {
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
function affectedBy(fleet: Fleet, culprit: ObjectKey): Reached {
  const reached = dependantsOf(fleet.compiler.graph, culprit);
  for (const key of new Affected([...holdsIn(fleet).values()]).dependantsOf(culprit))
    if (!reached.has(key)) reached.set(key, culprit);
  return reached;
}

function radiusOf(culprit: Culprit, fleet: Fleet, { unfold, unfoldPage }: FallbackQuestion): BlastRadius {
  const failing = new Set(new RouteFailures(fleet).keys());
  const unfolded: ObjectKey[] = [];
  const stateOf = objectStatesIn([fleet]);
  const summaryOf = (key: ObjectKey): ObjectSummary => ({
    key,
    fate: stateOf(key),
    ...(failing.has(key) && { failing: true }),
  });
  const nodes = new Map<string, GraphNode>([[culprit.key, { id: culprit.key, ...summaryOf(culprit.key) }]]);
  const edges = new Map<string, { from: string; to: string }>();
  /** For each object, the nearest one on the way to the culprit that has a node of its own. */
  const anchors = new Map<string, string>();
  const groupSizes = new Map<string, number>();
  const dependants: BlastRadius['dependants'] = {};

  for (const [key, parent] of affectedBy(fleet, culprit.key)) {
    const { key: _, ...look } = summaryOf(key);
    const state = look.fate;
    const from = anchors.get(parent) ?? culprit.key;
    const group = `${state}${look.failing ? ' and failing' : ''} after ${from}`;
    const size = (groupSizes.get(group) ?? 0) + 1;
    const drawn = size <= SIBLINGS_DRAWN && nodes.size <= OBJECTS_DRAWN && from === parent;
    const node = drawn
      ? { id: key, key, ...look }
      : { id: group, ...look, folded: (nodes.get(group)?.folded ?? 0) + 1 };
    if (node.id === unfold) unfolded.push(key);
    groupSizes.set(group, size);
    anchors.set(key, drawn ? key : from);
    nodes.set(node.id, node);
    edges.set(node.id, { from, to: node.id });
    dependants[state] = (dependants[state] ?? 0) + 1;
  }
  const listed = pageOf(unfolded, OBJECTS_LISTED, unfoldPage);
  return {
    culprit,
    dependants,
    nodes: [...nodes.values()],
    edges: [...edges.values()],
    ...(listed.total > 0 && { unfolded: { ...listed, items: listed.items.map(summaryOf) } }),
  };
}

export function fallbackOf(fleets: readonly Fleet[], asked: FallbackQuestion): Fallback {
  const culprits = fleets.flatMap(culpritsOf).sort((a, b) => compareText(a.key, b.key));
  const alike = culprits.filter(({ key }) => key === asked.culprit);
  const isInFleet = ({ fleet }: Culprit): boolean => fleet === asked.fleet;
  const chosen = alike.find(isInFleet) ?? alike[0] ?? culprits.find(isInFleet) ?? culprits[0];
  const fleet = fleets.find(({ name }) => name === chosen?.fleet);
  return {
    culprits: pageOf(culprits, CULPRITS_LISTED, asked.page),
    radius: chosen && fleet && radiusOf(chosen, fleet, asked),
  };
}

export function failingRoutes(fleets: readonly Fleet[], page?: number): Page<FailingRoute> {
  const all = fleets.flatMap((fleet) => {
    const failures = new RouteFailures(fleet);
    return failures.keys().map((key) => ({ key, fleet: fleet.name, failures }));
  });
  const listed = pageOf(
    all.sort((a, b) => compareText(a.key, b.key)),
    OBJECTS_LISTED,
    page,
  );
  const items = listed.items.map(({ failures, ...route }) => ({
    ...route,
    reasons: failures
      .of(route.key)
      .slice(0, REASONS_LISTED)
      .map(({ text }) => text),
  }));
  return { ...listed, items };
}
