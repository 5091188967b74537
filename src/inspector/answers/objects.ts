import type { Core } from '../../machines/core.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import { explain, objectStatesIn, RouteFailures, searchTextOf, type History } from '../../query/index.ts';
import type { ObjectDetail, ObjectSummary, Page } from '../api.ts';
import { firstOf, pageOf } from './listing.ts';
import { traceOf } from './trace.ts';

const MATCHES_LISTED = 50;
const PARTS_LISTED = 100;

function keysWithWords(core: Core, query: string, paused: ReadonlySet<ObjectKey>): ObjectKey[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const hasAll = (text: string): boolean => words.every((word) => text.includes(word));
  const keys = new Set([...paused].filter((key) => hasAll(key.toLowerCase())));
  for (const fleet of core.fleets) {
    for (const object of fleet.store.objects())
      if (words.length === 0 || hasAll(searchTextOf(fleet, object))) keys.add(keyOf(object));
  }
  return [...keys];
}

/** What a request for the URL meets, the route that takes it first. A URL has a scheme, or a host and a path. */
function keysForUrl(core: Core, query: string): ObjectKey[] {
  if (!/^(\w+:\/\/|[\w-]+(\.[\w-]+)+(:\d+)?\/)\S*$/.test(query)) return [];
  try {
    const { rule, beaten, misses, plugins, backends } = traceOf(core, { url: query });
    const routes = [rule ?? [], beaten, misses].flat().map(({ object }) => object);
    return [...routes, ...plugins.flatMap(({ source }) => source ?? []), ...backends.map(({ service }) => service)];
  } catch {
    // It may be half typed.
    return [];
  }
}

/** Those that a URL leads to, then those with every word of `query`, of which any that fail or are held back come first. */
export function searchObjects(core: Core, query: string, page?: number): Page<ObjectSummary> {
  const paused = new Set(core.view().pause?.heldEdits);
  const failing = new Set(core.fleets.flatMap((fleet) => new RouteFailures(fleet).keys()));
  const stateOf = objectStatesIn(core.fleets);
  const summaryOf = (key: ObjectKey): ObjectSummary => ({
    key,
    fate: paused.has(key) ? 'paused' : stateOf(key),
    ...(failing.has(key) && { failing: true }),
  });
  const rank = ({ fate, key }: ObjectSummary): number => Number(fate === 'serving' && !failing.has(key));
  const traced = new Set(keysForUrl(core, query.trim()));
  const matches = keysWithWords(core, query, paused)
    .filter((key) => !traced.has(key))
    .map(summaryOf);
  matches.sort((a, b) => rank(a) - rank(b) || compareText(a.key, b.key));
  return pageOf([...[...traced].map(summaryOf), ...matches], MATCHES_LISTED, page);
}

export function objectDetail(core: Core, history: History, key: ObjectKey): ObjectDetail {
  const { entities, holdsBack, nodes: _, ...explanation } = explain(core, history, key);
  const editHeld = core.view().pause?.heldEdits.includes(key) ?? false;
  return {
    ...explanation,
    editHeld,
    entities: firstOf(entities, PARTS_LISTED),
    holdsBack: firstOf(holdsBack, PARTS_LISTED),
  };
}
