import type { Collection, Derivations } from '../../model/derive/index.ts';
import { coversHost } from '../../model/hosts.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import { describeFaults, problemOf } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { invalidField, referenceFaults } from '../faults.ts';
import type { BackendTls } from '../../model/routing-model.ts';
import { reservedFor } from '../tenants/reservations.ts';
import type { Reservations } from '../tenants/reservations.ts';
import { pairedEntity } from '../tls/alternates.ts';
import type { BundledAuthority } from '../tls/bundles.ts';
import { expiryOf } from '../tls/key-pairs.ts';
import type { KeyPairs } from '../tls/key-pairs.ts';
import { serverNameFragment, sniRequest } from '../tls/server-names.ts';
import type { SniRequest, SniRequests } from '../tls/server-names.ts';
import { withMisdirection } from './isolation.ts';
import type { Gateways, PlacedListener } from './placement.ts';
import { needsCertificate } from './protocols.ts';

export interface CertificateStatus {
  readonly unresolved?: Problem;
  /** Whether clients are shown the listener's certificate, or an earlier version of it. */
  readonly presented: boolean;
  readonly conflict?: Problem;
  readonly warnings: readonly Fault[];
}

export interface Certificates {
  readonly fragments: Collection<Lowered>;
  /** A tracked read. Undefined for a listener that needs no certificate, or whose Secret is being fetched. */
  readonly statusOf: (gateway: ObjectKey, listener: PlacedListener) => CertificateStatus | undefined;
}

const NAME_TAKEN: Problem = {
  reason: 'HostnameConflict',
  message: 'An older listener has another certificate for this hostname, and Kong picks certificates by name alone',
};

/** Either namespace may hold the host's reservation, since the Secret's has agreed through a ReferenceGrant. */
function mayPresent({ allows }: Reservations, owner: ObjectKey, secret: ObjectKey, host: string): boolean {
  return [owner, secret].some((key) => allows(parseKey(key).namespace, host));
}

export function gatewaySniRequests(
  graph: Derivations,
  gateways: Gateways,
  keyPairs: KeyPairs,
  reservations: Reservations,
): SniRequests {
  return graph.each('gateway.names', gateways.placed, ({ owner, gateway, listeners }) =>
    listeners.flatMap(({ id, open, host, certificate: secret, alternate }) => {
      if (!open || typeof secret !== 'string' || !mayPresent(reservations, owner.key, secret, host)) return [];

      const outdated = !gateways.decisions.get(owner.key).wanted?.listeners.some((wanted) => wanted.host === host);
      // A ListenerSet never ranks ahead of its Gateway.
      const age = compareAge(owner, gateway) < 0 ? { ...gateway, name: `${gateway.name}/${owner.key}` } : owner;
      // A wider listener on another port takes this name too.
      const asksOn = listeners.flatMap((other) =>
        other.open && other.clients && coversHost(other.host, host) ? String(other.targetPort ?? 'any') : [],
      );
      return sniRequest(keyPairs, {
        ...age,
        id,
        outdated,
        host,
        secret,
        ...(typeof alternate === 'string' && { alternate }),
        ...(asksOn.length > 0 && { asksOn }),
      });
    }),
  );
}

export function gatewayCertificates(
  inputs: TranslationInputs,
  gateways: Gateways,
  keyPairs: KeyPairs,
  winners: Collection<SniRequest>,
  reservations: Reservations,
): Certificates {
  const { graph, overlay } = inputs;
  // Every served Gateway has a fragment, even an empty one: that is how its version is known to be in effect.
  const names = graph.each('gateway.fragment', gateways.placed, (placed): Lowered | undefined => {
    const { owner, served, listeners } = placed;
    const { key } = owner;
    if (!served) return undefined;
    const won = listeners.flatMap(({ id, host, scheme }) => {
      const winner = needsCertificate(scheme) ? winners.get(host) : undefined;
      return winner?.id === id ? [winner] : [];
    });
    return withMisdirection(inputs, gateways, placed, serverNameFragment(key, key, won));
  });

  /** The first certificate is presented whatever is wrong with the second. */
  function alternateStatus(
    gateway: ObjectKey,
    first: ObjectKey,
    { name, alternate }: PlacedListener,
  ): Pick<CertificateStatus, 'unresolved' | 'warnings'> {
    if (typeof alternate !== 'string') return { unresolved: alternate, warnings: [] };
    const decision = keyPairs.get(alternate);
    const causes = referenceFaults(alternate, decision);
    const usable = decision.served?.usable;
    const message = `${name} presents only its first certificate, as the second has the same type of key`;
    const others = !usable
      ? []
      : pairedEntity(keyPairs, first, alternate)
        ? expiryOf(overlay, alternate, usable.notAfter)
        : [invalidField(gateway, 'spec.listeners', message)];
    return { unresolved: problemOf('InvalidCertificateRef', causes, gateway), warnings: [...causes, ...others] };
  }

  function statusOf(gateway: ObjectKey, listener: PlacedListener): CertificateStatus | undefined {
    const { certificate, host, open } = listener;
    if (typeof certificate !== 'string')
      return certificate && { unresolved: certificate, presented: false, warnings: [] };
    // A listener that is not served has no need of its Secret's content.
    if (!open) return undefined;
    if (!mayPresent(reservations, gateway, certificate, host)) {
      const conflict = { reason: 'HostnameReserved', message: reservedFor(host, parseKey(gateway).namespace) };
      return { presented: false, conflict, warnings: [] };
    }
    const decision = keyPairs.get(certificate);
    const { served } = decision;
    const causes = referenceFaults(certificate, decision);
    const message = `${served ? 'An earlier certificate is served instead: ' : ''}${describeFaults(causes, gateway)}`;
    const problem = causes.length > 0 ? { unresolved: { reason: 'InvalidCertificateRef', message } } : undefined;
    if (!served?.usable) return problem && { ...problem, presented: false, warnings: causes };

    const { token, notAfter } = served.usable;
    const expired = expiryOf(overlay, certificate, notAfter);
    const presented = winners.get(host)?.token === token;
    const second = alternateStatus(gateway, certificate, listener);
    const warnings = [...causes, ...expired, ...second.warnings];
    return { ...second, ...problem, presented, ...(!presented && { conflict: NAME_TAKEN }), warnings };
  }

  return { fragments: names, statusOf };
}

/** By Gateway or ListenerSet, the CAs by which its listeners validate clients. */
export function clientAuthorities(graph: Derivations, gateways: Gateways): Collection<readonly BundledAuthority[]> {
  return graph.each('gateway.client-authorities', gateways.placed, ({ listeners }) => {
    const all = listeners.flatMap(({ open, clients }) => (open && clients?.authorities) || []);
    return all.length > 0 ? all : undefined;
  });
}

/** The result of a Gateway's `tls.backend`. When both fields are set, an earlier version of the Secret is used. */
export interface ClientCertificate {
  readonly shown?: BackendTls['clientCertificate'];
  readonly unresolved?: Problem;
}

export function clientCertificates(
  graph: Derivations,
  gateways: Gateways,
  keyPairs: KeyPairs,
): Collection<ClientCertificate> {
  return graph.each(
    'gateway.client-certificate',
    gateways.placed,
    ({ owner, served }): ClientCertificate | undefined => {
      const secret = served ? gateways.decisions.get(owner.key).served?.clientCertificate : undefined;
      const reason = 'InvalidClientCertificateRef';
      if (typeof secret !== 'string') {
        return secret && { unresolved: secret.reason === 'RefNotPermitted' ? secret : { ...secret, reason } };
      }
      const decision = keyPairs.get(secret);
      const id = decision.served?.usable?.entity.body.id;
      const unresolved = problemOf(reason, referenceFaults(secret, decision), owner.key);
      return { ...(id && { shown: { id, secret } }), ...(unresolved && { unresolved }) };
    },
  );
}
