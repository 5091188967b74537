import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Secret } from '../../model/objects/index.ts';
import { compareAge, sortedUnique } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import type { Draft, Fault } from '../../model/overlay.ts';
import type { Entity } from '../../model/plan.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import { describeFaults, reportable } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { entityId, tagsOf } from '../kong/index.ts';
import { faultOf, originOf, tagFaults } from '../origin.ts';
import type { Gateways, PlacedListener } from './placement.ts';

interface CertificateDraft extends Draft {
  readonly usable?: {
    readonly entity: Entity;
    /** Equal when two Secrets hold the same certificate. */
    readonly token: string;
    readonly notAfter: number;
  };
}

interface NameClaim {
  readonly listener: string;
  readonly gateway: Aged;
  /** Only an earlier version of the Gateway asks for the name. */
  readonly outdated: boolean;
  readonly secret: ObjectKey;
  readonly certificateId: string;
  readonly token: string;
}

export interface CertificateStanding {
  readonly unresolved?: Problem;
  /** Whether clients are shown the listener's certificate, or an earlier version of it. */
  readonly presented: boolean;
  readonly conflict?: Problem;
  readonly warnings: readonly Fault[];
}

export interface Certificates {
  readonly fragments: readonly Collection<Lowered>[];
  /** A tracked read. Undefined for a listener that needs no certificate, or whose Secret is being fetched. */
  readonly standingOf: (gateway: ObjectKey, listener: PlacedListener) => CertificateStanding | undefined;
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const NAME_TAKEN: Problem = {
  reason: 'HostnameConflict',
  message: 'An older listener has another certificate for this hostname, and Kong picks certificates by name alone',
};

function draftCertificate(secret: Secret): CertificateDraft {
  const { values = {}, certificate: facts } = secret.content ?? {};
  const { 'tls.crt': cert, 'tls.key': key } = values;
  if (!facts?.usable || !cert || !key) {
    const problem = facts?.usable === false ? facts.problem : 'needs tls.crt and tls.key';
    return { faults: [faultOf(secret, 'invalid', 'data', problem)] };
  }
  const owner = keyOf(secret);
  // Manifests read from a folder may have no UID.
  const id = UUID.test(secret.uid) ? secret.uid : entityId('certificates', owner);
  const body = { id, cert: cert.sealed, key: key.sealed, tags: tagsOf(originOf(secret)) };
  const entity: Entity = { section: 'certificates', body, owner };
  return { faults: tagFaults(secret), usable: { entity, token: cert.sealed.$sealed, notAfter: facts.notAfter } };
}

export function certificates({ graph, overlay }: TranslationInputs, gateways: Gateways): Certificates {
  const decisions = overlay.onDemand('certificate', { kinds: ['Secret'], retention: 'allowed' }, draftCertificate);

  const claims = graph.each('gateway.names', gateways.placed, ({ key, namespace, name, createdAt, listeners }) =>
    listeners.flatMap(({ id, open, host, certificate: secret }): [string, NameClaim][] => {
      if (!open || typeof secret !== 'string') return [];
      const usable = decisions.get(secret).served?.usable;
      if (!usable) return [];
      const outdated = !gateways.decisions.get(key).wanted?.listeners.some((wanted) => wanted.host === host);
      const gateway = { namespace, name, createdAt };
      return [
        [host, { listener: id, gateway, outdated, secret, certificateId: usable.entity.body.id, token: usable.token }],
      ];
    }),
  );
  const claimants = graph.index('sni.claimants', claims, (named) => named);
  const winners = graph.each('sni.winner', claimants, (rivals) =>
    rivals.toSorted((a, b) => Number(a.outdated) - Number(b.outdated) || compareAge(a.gateway, b.gateway)).at(0),
  );

  // Every served Gateway has a fragment, even an empty one: that is how its version is known to be in effect.
  const names = graph.each('gateway.fragment', gateways.placed, ({ key, served, listeners }): Lowered | undefined => {
    if (!served) return undefined;
    const won = listeners.flatMap(({ id, host, scheme }) => {
      const winner = scheme === 'https' ? winners.get(host) : undefined;
      return winner?.listener === id ? [{ host, ...winner }] : [];
    });
    const entities = won.map(({ host, certificateId }): Entity => {
      const body = { id: entityId('snis', host), name: host, certificate: certificateId };
      return { section: 'snis', body, owner: key };
    });
    return { [ANY_PROFILE]: { key, entities, uses: sortedUnique([key, ...won.map(({ secret }) => secret)]) } };
  });
  const inUse = graph.tally('certificate.names', winners, ({ secret }) => [secret]);
  const pairs = graph.each('certificate.fragment', inUse, (_, key): Lowered | undefined => {
    const entity = decisions.get(key).served?.usable?.entity;
    return entity && { [ANY_PROFILE]: { key, entities: [entity], uses: [entity.owner] } };
  });

  function standingOf(
    gateway: ObjectKey,
    { certificate, host, open }: PlacedListener,
  ): CertificateStanding | undefined {
    if (typeof certificate !== 'string')
      return certificate && { unresolved: certificate, presented: false, warnings: [] };
    // A listener that is not served has no need of its Secret's content.
    if (!open) return undefined;
    const { served, faults } = decisions.get(certificate);
    const absent: Fault = {
      culprit: certificate,
      kind: 'invalid',
      message: `${describeKey(certificate)} does not exist`,
    };
    const causes = !served && faults.length === 0 ? [absent] : reportable(faults);
    const message = `${served ? 'An earlier certificate is served instead: ' : ''}${describeFaults(causes, gateway)}`;
    const trouble = causes.length > 0 ? { unresolved: { reason: 'InvalidCertificateRef', message } } : undefined;
    if (!served?.usable) return trouble && { ...trouble, presented: false, warnings: causes };

    const { token, notAfter } = served.usable;
    const expiry = `the certificate expired at ${new Date(notAfter).toISOString()}, and is still served`;
    const expired: Fault[] = overlay.hasPassed(notAfter)
      ? [{ culprit: certificate, kind: 'invalid', message: expiry }]
      : [];
    const presented = winners.get(host)?.token === token;
    return { ...trouble, presented, ...(!presented && { conflict: NAME_TAKEN }), warnings: [...causes, ...expired] };
  }

  return { fragments: [names, pairs], standingOf };
}
