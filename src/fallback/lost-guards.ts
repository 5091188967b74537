import { parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import { sortedUnique } from '../model/order.ts';
import type { EntityBody, Plan } from '../model/plan.ts';
import type { LostGuard } from '../model/questions.ts';
import { appliesWith, requestsAtStake, Routing } from './routing.ts';

interface Closed {
  /** A closed route has no plugins in its plan, so those that its object asks for are looked up, by name. */
  readonly asksFor: (route: ObjectKey) => readonly string[];
  /** Whether a route that `after` closes may only be waiting for a Secret, and so counts as open. */
  readonly mayOpen: (route: ObjectKey) => boolean;
}

function ownersIn({ config }: Plan): Map<string, ObjectKey> {
  return new Map(config.flat().flatMap(({ entities }) => entities.map(({ body, owner }) => [body.id, owner] as const)));
}

/** The requests that `after` lets through without a type of guard that `before` puts in their way. */
export function lostGuards(before: Plan, after: Plan, { asksFor, mayOpen }: Closed): LostGuard[] {
  const [had, will] = [new Routing(before), new Routing(after)];
  const [oldOwners, newOwners] = [ownersIn(before), ownersIn(after)];

  function lost(was: EntityBody, is: EntityBody): string[] {
    const [oldOwner, newOwner] = [oldOwners.get(was.id), newOwners.get(is.id)];
    if (!is['service'] && !(newOwner && mayOpen(newOwner))) return [];
    const kept = will.pluginsOn(is);
    if (!was['service'])
      return (oldOwner ? asksFor(oldOwner) : []).filter(
        (name) => !kept.some(({ owner }) => parseKey(owner).name === name),
      );
    const guards = had.pluginsOn(was).flatMap(({ guard, body }) => (guard ? (body['name'] as string) : []));
    return guards.filter((type) => !kept.some(({ guard, body }) => guard && body['name'] === type));
  }

  const found = new Map<string, string[]>();
  for (const request of requestsAtStake(before, after, [had, will, will])) {
    const [olds, news] = [had.entriesFor(request), will.entriesFor(request)];
    const guards = olds.flatMap((was) =>
      news.flatMap((is) => {
        const applies = appliesWith(was, is);
        return olds.find(applies) === was && news.find(applies) === is ? lost(was.route, is.route) : [];
      }),
    );
    const text = (request.host || '*') + request.path.replace(/(.)\/$/, '$1');
    if (guards.length > 0) found.set(text, sortedUnique([...(found.get(text) ?? []), ...guards]));
  }
  return [...found].map(([request, guards]) => ({ request, guards }));
}
