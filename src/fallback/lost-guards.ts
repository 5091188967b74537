import { groupBy } from '../model/group.ts';
import { describeKey, parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import { sortedUnique } from '../model/order.ts';
import { CREDENTIAL_SECTIONS, entitiesIn } from '../model/plan.ts';
import type { Entity, EntityBody, Plan } from '../model/plan.ts';
import type { LostGuard } from '../model/questions.ts';
import { appliesWith, requestsAtStake, Routing } from './routing.ts';

interface Closed {
  /** A closed route has no plugins in its plan, so those that its object asks for are looked up, by name. */
  readonly asksFor: (route: ObjectKey) => readonly string[];
  /** Whether a route that `after` closes may only be waiting for a Secret, and so counts as open. */
  readonly mayOpen: (route: ObjectKey) => boolean;
}

const ownersIn = (plan: Plan): Map<string, ObjectKey> =>
  new Map(entitiesIn(plan).map(({ body, owner }) => [body.id, owner]));

/** The types of the guards that have no like among the `kept`. */
function missing(plugins: readonly Entity[], kept: readonly Entity[]): string[] {
  const isKept = ({ body: { name, consumer } }: Entity): boolean =>
    kept.some(
      ({ guard, body }) =>
        guard && body['enabled'] !== false && body['name'] === name && (body['consumer'] ?? consumer) === consumer,
    );
  return plugins.flatMap((one) =>
    one.guard && one.body['enabled'] !== false && !isKept(one) ? (one.body['name'] as string) : [],
  );
}

/** A consumer that is left without credentials passes nothing. */
function lostByConsumers(before: Plan, after: Plan): LostGuard[] {
  const byConsumer = (plan: Plan): Map<unknown, Entity[]> =>
    groupBy(
      entitiesIn(plan).filter(({ body }) => !body['route'] && !body['service']),
      ({ body }) => body['consumer'],
    );
  const [had, will] = [byConsumer(before), byConsumer(after)];
  return entitiesIn(after).flatMap(({ section, body, owner }) => {
    const kept = will.get(body.id) ?? [];
    const mayCall = section === 'consumers' && kept.some((one) => CREDENTIAL_SECTIONS.includes(one.section));
    const guards = mayCall ? missing(had.get(body.id) ?? [], kept) : [];
    return guards.length > 0 ? { request: describeKey(owner), guards } : [];
  });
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
    return missing(had.pluginsOn(was), kept);
  }

  const found = new Map<string, string[]>();
  // There is no step in between, so `after` is also the goal.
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
  return [...[...found].map(([request, guards]) => ({ request, guards })), ...lostByConsumers(before, after)];
}
