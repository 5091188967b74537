import type { Entity, Fragment } from '../../model/plan.ts';
import { liveMatches, liveRoutes, matchesOf, mayOverlap, textField } from './outline.ts';
import { narrowed, shut } from './rewrite.ts';
import { waysOf } from './ways.ts';
import type { Way } from './ways.ts';

/**
 * Those `ways` that would take the requests of a better guarded one that `moves`, were that one missing from the router:
 * an open `/` beside a guarded `/admin`. A live router is edited in no useful order, so such a way may serve only while
 * the other does.
 */
function sheltered(ways: readonly Way[], moves = ways): Way[] {
  const guarded = moves.filter(({ guards }) => guards.length > 0);
  return ways.filter(
    (way) =>
      textField(way.route, 'service') !== undefined &&
      guarded.some((other) => {
        if (other.guards.every((guard) => way.guards.includes(guard))) return false;
        // Of two with one path the less guarded waits, so that no two wait for each other.
        const narrower = depthOf(other) - depthOf(way) || other.guards.length - way.guards.length;
        return narrower > 0 && mayOverlap(way.reach, other.reach);
      }),
  );
}

const idsOf = (ways: readonly Way[]): Set<string> => new Set(ways.map(({ route }) => route.body.id));

/** The ids of the sheltered ones among those routes of `fragment` that come, or go, together. */
export function shelteredAmong(fragment: Fragment | undefined, moves: (route: Entity) => boolean): Set<string> {
  if (liveRoutes(fragment).length < 2) return new Set();
  return idsOf(sheltered(waysOf(fragment).filter(({ route }) => moves(route))));
}

/** `fragment` less the sheltered matches that `other` lacks; or nothing, when there are none. */
export function lessSheltered(fragment: Fragment, other: Fragment | undefined): Fragment | undefined {
  if (liveRoutes(fragment).length < 2) return undefined;
  const [ways, shared] = [waysOf(fragment), liveMatches(other)];
  const moving = ways.filter(({ match }) => !shared.has(match));
  const waiting = new Set(sheltered(moving));
  // One that is shut in the router comes when it gets its service.
  const wasShut = new Set(liveRoutes(other).flatMap((route) => (route.shut ? matchesOf(route) : [])));
  const staysShut = idsOf(
    sheltered(
      ways.filter(({ match }) => wasShut.has(match)),
      moving,
    ),
  );
  if (waiting.size + staysShut.size === 0) return undefined;
  const kept = new Set(ways.filter((way) => !waiting.has(way)).map(({ match }) => match));
  const entities = fragment.entities.map((entity) => (staysShut.has(entity.body.id) ? shut(entity) : entity));
  return narrowed({ ...fragment, entities }, idsOf([...waiting]), kept);
}

function depthOf({ reach }: Way): number {
  return reach?.path.length ?? 0;
}
