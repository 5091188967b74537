import { dequal } from 'dequal';
import { groupBy } from '../../model/group.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import type { NormalizedRoute, Schemas } from './normalize.ts';
import { differingFields } from './plugin-config.ts';

export const CHANGES = ['added', 'changed', 'closed', 'removed'] as const;

export interface Difference {
  readonly what: string;
  /** Both are left out for a plugin's settings, which may be secret. */
  readonly now?: unknown;
  readonly next?: unknown;
}

export interface RouteChange {
  readonly change: (typeof CHANGES)[number];
  readonly route: string;
  readonly object?: string;
  readonly differences?: readonly Difference[];
  /** Why its object is not served as written. */
  readonly why?: string;
}

function differencesOf(served: NormalizedRoute, wanted: NormalizedRoute, schemas: Schemas): Difference[] {
  const traits = sortedUnique([...Object.keys(served.traits), ...Object.keys(wanted.traits)])
    .filter((what) => !dequal(served.traits[what], wanted.traits[what]))
    .map((what) => ({ what, now: served.traits[what] ?? null, next: wanted.traits[what] ?? null }));
  const plugins = sortedUnique([...served.plugins.keys(), ...wanted.plugins.keys()]).flatMap((name): Difference[] => {
    const [ours, theirs] = [wanted.plugins.get(name), served.plugins.get(name)];
    if (!ours || !theirs) return [{ what: `plugin ${name}`, now: theirs !== undefined, next: ours !== undefined }];
    const fields = differingFields(theirs.config, ours.config, schemas.get(ours.type));
    return fields.map((field) => ({ what: `plugin ${name}: config.${field}` }));
  });
  return [...traits, ...plugins];
}

/** Pairs routes by name. Two unpaired routes of one object that behave alike count as a rename. */
export function compareRoutes(
  served: readonly NormalizedRoute[],
  wanted: readonly NormalizedRoute[],
  schemas: Schemas,
  whyNotServed: (object: string) => string | undefined,
): { changes: RouteChange[]; unchanged: number } {
  const wantedNames = new Set(wanted.map(({ name }) => name));
  const byName = new Map(served.map((route) => [route.name, route]));
  const unpaired = groupBy(
    served.filter(({ name }) => !wantedNames.has(name)),
    ({ object }) => object,
  );
  function renamed(route: NormalizedRoute): NormalizedRoute | undefined {
    const candidates = unpaired.get(route.object) ?? [];
    const index = candidates.findIndex((other) => differencesOf(other, route, schemas).length === 0);
    return index < 0 ? undefined : candidates.splice(index, 1)[0];
  }
  const about = ({ name, object }: NormalizedRoute) => ({ route: name, object, why: whyNotServed(object ?? '') });

  const changes = wanted.flatMap((route): RouteChange[] => {
    const before = byName.get(route.name) ?? renamed(route);
    const differences = before && differencesOf(before, route, schemas);
    if (differences?.length === 0) return [];
    const fails = route.answers === 500 || (route.answers === 503 && whyNotServed(route.object ?? '') !== undefined);
    if (fails && before?.answers !== route.answers) return [{ change: 'closed', ...about(route) }];
    return [{ change: before ? 'changed' : 'added', ...about(route), differences }];
  });
  const unchanged = wanted.length - changes.length;
  for (const route of [...unpaired.values()].flat()) changes.push({ change: 'removed', ...about(route) });
  return { changes: changes.sort((a, b) => compareText(a.route, b.route)), unchanged };
}
