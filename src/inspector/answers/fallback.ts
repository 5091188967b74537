import type { Fleet } from '../../machines/fleet.ts';
import { Affected } from '../../model/affected.ts';
import type { Cell, Derivations } from '../../model/derive/index.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import type { BlastRadius, Culprit, Fallback, Fate, GraphNode } from '../api.ts';
import { fatesIn, isObjectKey, isRoute } from './fates.ts';
import { firstOf } from './listing.ts';

const CULPRITS_LISTED = 200;
const REASONS_LISTED = 10;
/** Beyond these, dependants that share a parent and a fate fold into one node. */
const SIBLINGS_DRAWN = 6;
const OBJECTS_DRAWN = 30;

type FateOf = (key: ObjectKey) => Fate;

function culpritsOf(fleet: Fleet): Culprit[] {
  const fateOf = fatesIn([fleet]);
  const culprits = new Map<ObjectKey, Culprit>();
  for (const { faults, since } of fleet.reporter.holds()) {
    for (const { culprit: key, kind, field, message } of faults) {
      const known = culprits.get(key) ?? { key, fleet: fleet.name, fate: fateOf(key), since, reasons: [] };
      const told = known.reasons.some((reason) => reason.message === message && reason.field === field);
      const more = told || known.reasons.length >= REASONS_LISTED ? [] : [{ kind, field, message }];
      culprits.set(key, { ...known, since: Math.min(since, known.since), reasons: [...known.reasons, ...more] });
    }
  }
  return [...culprits.values()];
}

/** The other objects whose derivations read this one, or anything that is derived under its key. */
function readersOf(graph: Derivations, key: ObjectKey): Set<ObjectKey> {
  const own = new Map<string, Cell>([['', { family: parseKey(key).kind, key }]]);
  const readers = new Set<ObjectKey>();
  for (const cell of own.values()) {
    for (const reader of graph.neighbours(cell, 'readers')) {
      if (reader.key === key) own.set(reader.family, reader);
      else if (isObjectKey(reader.key)) readers.add(reader.key);
    }
  }
  return readers;
}

/** Each dependant, nearest first, with the object through which it depends on the culprit. */
function dependantsOf({ compiler, reporter }: Fleet, culprit: ObjectKey): Map<ObjectKey, ObjectKey> {
  const parents = new Map([[culprit, culprit]]);
  for (const key of parents.keys()) {
    // Routes read each other only to settle precedence, and there may be thousands.
    if (isRoute(key)) continue;
    for (const reader of [...readersOf(compiler.graph, key)].sort(compareText)) {
      if (!parents.has(reader)) parents.set(reader, key);
    }
  }
  for (const key of new Affected(reporter.holds()).dependantsOf(culprit))
    if (!parents.has(key)) parents.set(key, culprit);
  parents.delete(culprit);
  return parents;
}

function radiusOf(culprit: Culprit, parents: Map<ObjectKey, ObjectKey>, fateOf: FateOf): BlastRadius {
  const nodes = new Map<string, GraphNode>([[culprit.key, { id: culprit.key, key: culprit.key, fate: culprit.fate }]]);
  const edges = new Map<string, { from: string; to: string }>();
  /** For each object, the nearest one on the way to the culprit that has a node of its own. */
  const anchors = new Map<string, string>();
  const groupSizes = new Map<string, number>();
  const dependants: BlastRadius['dependants'] = {};

  for (const [key, parent] of parents) {
    const fate = fateOf(key);
    const from = anchors.get(parent) ?? culprit.key;
    const group = `${fate} after ${from}`;
    const size = (groupSizes.get(group) ?? 0) + 1;
    const drawn = size <= SIBLINGS_DRAWN && nodes.size <= OBJECTS_DRAWN && from === parent;
    const node = drawn ? { id: key, key, fate } : { id: group, fate, folded: (nodes.get(group)?.folded ?? 0) + 1 };
    groupSizes.set(group, size);
    anchors.set(key, drawn ? key : from);
    nodes.set(node.id, node);
    edges.set(node.id, { from, to: node.id });
    dependants[fate] = (dependants[fate] ?? 0) + 1;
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
    radius: chosen && fleet && radiusOf(chosen, dependantsOf(fleet, chosen.key), fatesIn([fleet])),
  };
}
