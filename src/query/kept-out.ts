import { groupBy } from '../model/group.ts';
import { describeKey, parseKey } from '../model/keys.ts';
import { KINDS } from '../model/kinds.ts';
import { compareText, sortedUnique } from '../model/order.ts';
import type { KeptOut } from '../model/translation.ts';
import { listNames } from './text.ts';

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

export function groupKeptOut(all: readonly KeptOut[]): KeptOutGroup[] {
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
      const message =
        `The consumers of namespace ${consumers} do not count on ${listNames(routes, ROUTES_NAMED)}, as they do with KIC. ` +
        `If they should, add ${consumers} to --trusted-namespaces, or apply: ${JSON.stringify(grant)}`;
      return { consumers, namespace, routes, message, grant };
    });
}
