import type { Entity, Fragment } from '../../model/plan.ts';
import { liveMatches, liveRoutes, matchesOf, mayOverlap, Outline, textField } from './outline.ts';
import { narrowed } from './rewrite.ts';

/**
 * The ids of those `routes` that would take the requests of a better guarded one among them, were that one missing from
 * the router: an open `/` beside a guarded `/admin`. A live router is edited in no useful order, so such a route may
 * serve only while the other does.
 */
function sheltered(routes: readonly Entity[], outline: Outline): Set<string> {
  const withGuards = routes.map((route) => ({ route, guards: guardsOn(route, outline) }));
  const guarded = withGuards.filter(({ guards }) => guards.length > 0);
  const found = withGuards.filter(
    ({ route, guards }) =>
      textField(route, 'service') !== undefined &&
      guarded.some((other) => {
        if (other.guards.every((guard) => guards.includes(guard))) return false;
        // Of two with one path the less guarded waits, so that no two wait for each other.
        const narrower = depthOf(other.route) - depthOf(route) || other.guards.length - guards.length;
        return narrower > 0 && mayOverlap(route.reach, other.route.reach);
      }),
  );
  return new Set(found.map(({ route }) => route.body.id));
}

/** The sheltered ones among those routes of `fragment` that come, or go, together. */
export function shelteredAmong(fragment: Fragment | undefined, moves: (route: Entity) => boolean): Set<string> {
  const moving = liveRoutes(fragment).filter(moves);
  return moving.length > 1 ? sheltered(moving, new Outline([fragment])) : new Set();
}

/** `fragment` less the sheltered matches that `other` lacks; or nothing, when there are none. */
export function lessSheltered(fragment: Fragment, other: Fragment | undefined): Fragment | undefined {
  const shared = liveMatches(other);
  const ids = shelteredAmong(fragment, (route) => matchesOf(route).some((match) => !shared.has(match)));
  return ids.size > 0 ? narrowed(fragment, ids, shared) : undefined;
}

function depthOf({ reach }: Entity): number {
  return reach?.path.length ?? 0;
}

/** A route that is closed counts as guarded by whatever closes it. */
function guardsOn(route: Entity, outline: Outline): string[] {
  const service = textField(route, 'service');
  const plugins = [...outline.pluginsOn(route.body.id), ...(service ? outline.pluginsOn(service) : [])];
  return plugins
    .filter(({ guard, body }) => guard ?? (!service && body['name'] === 'request-termination'))
    .map(({ owner }) => owner);
}
