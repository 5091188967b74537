import { dequal } from 'dequal/lite';
import { coversHost } from '../model/hosts.ts';
import type { Plan } from '../model/plan.ts';
import { matchesOf } from '../model/route-match.ts';
import type { Prefix } from '../model/route-match.ts';
import { differences, EMPTY_TABLE } from '../model/table.ts';

const EVERYWHERE: Prefix = { host: '', path: '' };

/** Where requests may be answered otherwise than before. A guard on a service, or a global one, may be anywhere. */
export function changedPrefixes(before: Plan | undefined, after: Plan): Prefix[] {
  return differences(before?.config ?? EMPTY_TABLE, after.config, dequal)
    .flatMap((change) => [change.before?.entities ?? [], change.after?.entities ?? []])
    .flatMap((entities) => {
      const routes = entities.filter(({ section }) => section === 'routes');
      if (routes.length > 0) return routes.flatMap(({ body }): readonly Prefix[] => matchesOf(body));
      return entities.some(({ guard, body }) => guard && !body['consumer']) ? [EVERYWHERE] : [];
    });
}

export function overlap(a: Prefix, b: Prefix): boolean {
  const onOneHost = coversHost(a.host, b.host) || coversHost(b.host, a.host);
  return onOneHost && (a.path.startsWith(b.path) || b.path.startsWith(a.path));
}
