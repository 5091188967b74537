import type { Collection, Derivations } from '../../model/derive/index.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { ALL_PARTS } from '../../model/overlay.ts';
import type { Fault, Overlay } from '../../model/overlay.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered } from '../../model/translation.ts';
import { faultOf, invalidField, referenceFaults } from '../faults.ts';
import { ageOf } from '../oldest.ts';
import type { HostRights } from '../tenants/host-rights.ts';
import { expiryOf } from '../tls/key-pairs.ts';
import type { KeyPairs } from '../tls/key-pairs.ts';
import { serverNameFragment, sniRequest } from '../tls/server-names.ts';
import type { SniRequest, SniRequests } from '../tls/server-names.ts';
import type { TlsName } from './draft.ts';
import { draftInEffect } from './index.ts';
import type { Ingresses } from './index.ts';

const FRAGMENT = 'names:';

/** A closed Ingress keeps its certificates, so that its 500 can be read. */
export function ingressSniRequests(
  graph: Derivations,
  { ours, decisions }: Ingresses,
  keyPairs: KeyPairs,
  rights: HostRights,
): SniRequests {
  return graph.each('ingress.names', ours, (ingress, key) => {
    const decision = decisions.get(key);
    const refusedWhole =
      !decision.served && decision.faults.some((f) => f.culprit === key && f.parts?.includes(ALL_PARTS));
    const names = refusedWhole ? [] : (draftInEffect(decision)?.tls ?? []);
    const requests = names.flatMap(({ host, secret }) => {
      if (rights.whyNotIngress(ingress.namespace, host)) return [];
      const outdated = !decision.wanted?.tls.some((wanted) => wanted.host === host);
      return sniRequest(keyPairs, { ...ageOf(ingress), id: key, outdated, host, secret });
    });
    return requests.length > 0 ? requests : undefined;
  });
}

export function ingressNameFragments(
  graph: Derivations,
  requests: SniRequests,
  winners: Collection<SniRequest>,
): Collection<Lowered> {
  // The fragment needs another key, since the Ingress's routes use its own.
  const rekeyed = graph.index('ingress.names-by-fragment', requests, (own, key) =>
    own.map((request) => [`${FRAGMENT}${key}`, request]),
  );
  return graph.each('ingress.names-fragment', rekeyed, (own, key): Lowered => {
    const owner = key.slice(FRAGMENT.length) as ObjectKey;
    const won = own.filter(({ host }) => winners.get(host)?.id === owner);
    return { [ANY_PROFILE]: serverNameFragment(key, owner, won) };
  });
}

export interface TlsParts {
  readonly keyPairs: KeyPairs;
  readonly winners: Collection<SniRequest>;
  readonly rights: HostRights;
}

/** What keeps clients from being shown the certificate as it is written. */
export function tlsWarnings(
  overlay: Overlay,
  { keyPairs, winners, rights }: TlsParts,
  ingress: ObjectKey,
  { host, secret, field }: TlsName,
): Fault[] {
  const whyNot = rights.whyNotIngress(parseKey(ingress).namespace, host);
  if (whyNot) return [{ ...invalidField(ingress, field, `is not served, as ${whyNot}`), rules: [0] }];
  const decision = keyPairs.get(secret);
  const problem = referenceFaults(secret, decision);
  const usable = decision.served?.usable;
  if (!usable) return problem;
  const message =
    'an older Ingress or Gateway has another certificate for it, and Kong picks certificates by name alone';
  const lost = (winners.get(host)?.token ?? usable.token) !== usable.token;
  const conflict = lost ? [faultOf(ingress, 'conflict', field, message)] : [];
  return [...problem, ...expiryOf(overlay, secret, usable.notAfter), ...conflict];
}
