import type { Collection, Derivations } from '../../model/derive/index.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge, sortedUnique } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import type { Entity, Fragment } from '../../model/plan.ts';
import type { Lowered } from '../../model/translation.ts';
import { forAnyProfile } from '../fragments.ts';
import { needsCertificate } from '../gateways/protocols.ts';
import { coveringNames, isPlainHost } from '../hostnames.ts';
import { entityId } from '../kong/index.ts';
import { oldest } from '../oldest.ts';
import type { RouteModel } from '../../model/routing-model.ts';
import { pairedEntity } from './alternates.ts';
import type { KeyPairs } from './key-pairs.ts';

/** A listener or an Ingress asking for its certificate to be served for one host name. */
export interface SniRequest extends Aged {
  /** The listener's id, or the Ingress's key. */
  readonly id: string;

  /** Only a retained version of the object asks for the name. */
  readonly outdated: boolean;
  readonly host: string;
  readonly secret: ObjectKey;
  /** A second Secret, with another type of key. */
  readonly alternate?: ObjectKey;
  readonly certificateId: string;
  readonly token: string;
  /** The ports of Kong's, or `any`, on which clients are asked for a certificate. */
  readonly asksOn?: readonly string[];
}

export type SniRequests = Collection<readonly SniRequest[]>;

/** Keyed by host name. Kong picks certificates by name alone, so each name has one. */
export function sniWinners(graph: Derivations, requests: readonly SniRequests[]): Collection<SniRequest> {
  const candidates = graph.index('sni.candidates', requests, (all) => all.map((one) => [one.host, one]));
  return graph.each('sni.winner', candidates, (all) => {
    const winner = oldest(all, (a, b) => Number(a.outdated) - Number(b.outdated) || compareAge(a, b));
    // Only those who hold the certificate that is presented have a say in the handshake.
    const asksOn = sortedUnique(all.flatMap((one) => (one.token === winner?.token && one.asksOn) || []));
    return winner && asksOn.length > 0 ? { ...winner, asksOn } : winner;
  });
}

/** Empty when the Secret has no usable certificate. */
export function sniRequest(
  keyPairs: KeyPairs,
  { alternate, ...wanted }: Omit<SniRequest, 'certificateId' | 'token'>,
): SniRequest[] {
  const usable = keyPairs.get(wanted.secret).served?.usable;
  if (!usable) return [];
  const paired = alternate && pairedEntity(keyPairs, wanted.secret, alternate);
  return [
    { ...wanted, ...(paired && { alternate }), certificateId: (paired ?? usable.entity).body.id, token: usable.token },
  ];
}

/** The SNIs of the names that `owner` has won. */
export function serverNameFragment(key: string, owner: ObjectKey, won: readonly SniRequest[]): Fragment {
  const entities = won.map(({ host, certificateId, asksOn }): Entity => {
    const body = { id: entityId('snis', host), name: host, certificate: certificateId };
    // kong-plugin/lockstep/handshakes.lua reads these.
    const tags = asksOn?.map((port) => `lockstep-asks-on:${port}`);
    return { section: 'snis', body: tags ? { ...body, tags } : body, owner };
  });
  return {
    key,
    entities,
    uses: sortedUnique([owner, ...won.flatMap(({ secret, alternate }) => [secret, alternate ?? secret])]),
  };
}

/** Kong matches a wildcard to one label, and a listener to any number. So a route's deeper host gets a name of its own. */
export function deeperNameFragments(
  graph: Derivations,
  routes: Collection<RouteModel>,
  winners: Collection<SniRequest>,
): Collection<Lowered> {
  const hosts = graph.index('sni.route-hosts', routes, ({ key, bindings }) =>
    bindings.flatMap(({ host, scheme }) => (host && needsCertificate(scheme) ? [[host, key] as const] : [])),
  );
  return graph.each('sni.deeper', hosts, ([route], host) => {
    const names = coveringNames(host).slice(0, -1);
    const nearest = names.findIndex((name) => winners.get(name));
    const winner = nearest >= (isPlainHost(host) ? 2 : 1) && winners.get(names[nearest] ?? '');
    if (!winner || !route) return undefined;
    const { key, entities } = serverNameFragment(`sni:${host}`, route, [{ ...winner, host }]);
    return forAnyProfile(key, entities, [winner.secret]);
  });
}
