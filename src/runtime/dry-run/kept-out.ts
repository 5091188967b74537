import type { Fleet } from '../../machines/fleet.ts';
import { groupBy } from '../../model/group.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import { KINDS } from '../../model/kinds.ts';
import { compareText, sortedUnique } from '../../model/order.ts';

/** Consumers that KIC lets in on another namespace's routes, and Lockstep does not. */
export interface KeptOutGroup {
  readonly consumers: string;
  readonly namespace: string;
  readonly routes: readonly string[];
  readonly message: string;
  /** The ReferenceGrant that admits them. */
  readonly grant: object;
}

const ROUTES_NAMED = 3;

export function keptOutIn(fleets: readonly Fleet[]): KeptOutGroup[] {
  const all = fleets.flatMap(({ bench }) => bench.compiler.translation.keptOut());
  const groups = groupBy(all, ({ route, namespace }) => `${namespace} ${parseKey(route).namespace}`);
  return [...groups]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, group]) => {
      const [{ namespace: consumers, route }] = group;
      const { namespace } = parseKey(route);
      const routes = sortedUnique(group.map((one) => describeKey(one.route)));
      const to = sortedUnique(group.map((one) => parseKey(one.route).kind)).map((kind) => ({
        group: KINDS[kind].group,
        kind,
      }));
      const from = [{ group: KINDS.KongConsumer.group, kind: 'KongConsumer', namespace: consumers }];
      const metadata = { namespace, name: `consumers-of-${consumers}` };
      const grant = {
        apiVersion: `${KINDS.ReferenceGrant.group}/v1beta1`,
        kind: 'ReferenceGrant',
        metadata,
        spec: { from, to },
      };
      const more = routes.length > ROUTES_NAMED ? ` and ${routes.length - ROUTES_NAMED} more` : '';
      const message =
        `The consumers of namespace ${consumers} do not count on ${routes.slice(0, ROUTES_NAMED).join(', ')}${more}, as they do with KIC. ` +
        `If they should, add ${consumers} to --trusted-namespaces, or apply: ${JSON.stringify(grant)}`;
      return { consumers, namespace, routes, message, grant };
    });
}
