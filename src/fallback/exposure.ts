import { dequal } from 'dequal/lite';
import { EVERYWHERE, overlap } from '../model/overlap.ts';
import type { Entity, Fragment, Plan } from '../model/plan.ts';
import { matchesOf } from '../model/route-match.ts';
import type { Prefix } from '../model/route-match.ts';
import { differences, EMPTY_TABLE, lookUp } from '../model/table.ts';
import type { Difference } from '../model/table.ts';
import type { Waiting } from '../model/translation.ts';

const isForEveryone = ({ guard, body }: Entity): boolean => guard === true && !body['consumer'];

/** The hosts and path prefixes that this change may affect. A guard on a service, or a global one, affects all. */
function prefixesOf({ before, after }: Difference<Fragment>): Prefix[] {
  return [before?.entities ?? [], after?.entities ?? []].flatMap((entities) => {
    const routes = entities.filter(({ section }) => section === 'routes');
    if (routes.length > 0) return routes.flatMap(({ body }): readonly Prefix[] => matchesOf(body));
    return entities.some(isForEveryone) ? [EVERYWHERE] : [];
  });
}

function losesGuard({ before, after }: Difference<Fragment>): boolean {
  // A closed route has no service, and stops requests as a guard does.
  const stops = (entity: Entity): boolean =>
    isForEveryone(entity) || (entity.section === 'routes' && !entity.body['service']);
  const kept = new Set(after?.entities.filter(stops).map(({ body }) => body.id));
  return before?.entities.some((entity) => stops(entity) && !kept.has(entity.body.id)) ?? false;
}

/** Those of the routes whose matches in `after` overlap one that has lost a guard since `before`. */
export function uncovered<K extends string>(routes: readonly K[], before: Plan | undefined, after: Plan): K[] {
  const isExposed = exposedBy(before, after);
  return routes.filter((key) => {
    const prefixes = prefixesOf({ key, before: undefined, after: lookUp(after.config, key) });
    return isExposed({ prefixes, served: true });
  });
}

/**
 * A new route may wait for its guard only while its requests are answered as before it came. Otherwise a rename, or an
 * open route that comes with it, would leave them open. One whose earlier version serves may wait only while those
 * requests lose no other guard, which may be the one that is moving to it.
 */
export function exposedBy(before: Plan | undefined, after: Plan): (waiting: Waiting) => boolean {
  const changes = differences(before?.config ?? EMPTY_TABLE, after.config, dequal);
  const [changed, unguarded] = [changes.flatMap(prefixesOf), changes.filter(losesGuard).flatMap(prefixesOf)];
  return ({ prefixes, served }) =>
    prefixes.some((one) => (served ? unguarded : changed).some((other) => overlap(one, other)));
}
