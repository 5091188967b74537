import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ConfigMap, Secret } from '../../model/objects/index.ts';
import type { Draft, Fault, Overlay } from '../../model/overlay.ts';
import type { Entity } from '../../model/plan.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { warningsVerdict } from '../conditions.ts';
import { faultOf, invalidField } from '../faults.ts';
import { forAnyProfile } from '../fragments.ts';
import { tagsOf } from '../kong/index.ts';
import { ageOf, oldest } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import { originOf, tagFaults } from '../origin.ts';

interface Authority extends KeyedAge {
  readonly fingerprint: string;
  readonly entity: Entity;
}

interface AuthorityDraft extends Draft {
  readonly authority?: Authority;
}

export interface Authorities {
  /**
   * Declares the fragments, given the ids that Services name. The shared fleet gets every CA, since a plugin may name
   * one by its id. A dedicated fleet gets only those, and the ones of its own namespace.
   */
  readonly fragments: (named: Collection<readonly string[]>) => Collection<Lowered>;
  readonly verdicts: Collection<Verdict>;
  /** A tracked read of the id under which Kong has the CA of a Secret or ConfigMap, or of why it has none. */
  readonly idOf: (key: ObjectKey) => string | readonly Fault[];
}

const LABEL = 'konghq.com/ca-cert';

function fragmentKey({ entity }: Authority): string {
  return `authority:${entity.body.id}`;
}

function draftAuthority(overlay: Overlay, owner: Secret | ConfigMap): AuthorityDraft {
  const refuse = (message: string): AuthorityDraft => ({ faults: [invalidField(owner, 'data', message)] });
  const facts = owner.kind === 'Secret' ? owner.content?.authority : owner.authority;
  if (!facts?.usable) return refuse(facts?.problem ?? 'needs a CA certificate in cert or ca.crt');
  const [certificate, ...others] = facts.certificates;
  if (!facts.id) return refuse('needs a UUID in id');
  if (!certificate || others.length > 0) return refuse('must hold exactly one certificate');
  const { pem, fingerprint, isCa, notAfter } = certificate;
  if (!isCa) return refuse('the certificate is not that of a CA');
  // Kong refuses a whole configuration that holds an expired CA.
  if (overlay.hasPassed(notAfter)) return refuse(`the CA certificate expired at ${new Date(notAfter).toISOString()}`);

  const body = { id: facts.id, cert: pem, tags: tagsOf(originOf(owner)) };
  const entity: Entity = { section: 'ca_certificates', body, owner: keyOf(owner) };
  return { faults: tagFaults(owner), authority: { ...ageOf(owner), fingerprint, entity } };
}

/** The CA certificates in labelled Secrets and ConfigMaps. */
export function certificateAuthorities({ graph, store, overlay, settings }: TranslationInputs): Authorities {
  const decisions = overlay.onDemand('authority', { kinds: ['Secret', 'ConfigMap'], retention: 'allowed' }, (owner) =>
    draftAuthority(overlay, owner),
  );
  // A CA is available while its decision is read, either here or by a Service that names it. So a dedicated fleet
  // never fetches another tenant's CA, or loses an id to one.
  const isNear = (namespace: string): boolean => namespace === (settings.dedicated?.namespace ?? namespace);
  graph.each<Secret | ConfigMap, string>(
    'authority.labelled',
    [store.all('Secret'), store.all('ConfigMap')],
    ({ labels, namespace }, key) =>
      labels[LABEL] === 'true' && isNear(namespace) ? decisions.get(key).mode : undefined,
  );
  const offered = graph.index('authority.offered', decisions, ({ served }, key) =>
    served?.authority ? [[key, served.authority]] : [],
  );
  const byId = graph.index('authority.by-id', offered, (offers) => offers.map((one) => [fragmentKey(one), one]));

  /** Copies of the same CA in several namespaces do not conflict. */
  function conflictOf(authority: Authority): Fault[] {
    const message = 'an older Secret or ConfigMap has another CA certificate under this id';
    return (oldest(byId.get(fragmentKey(authority))) ?? authority).fingerprint === authority.fingerprint
      ? []
      : [faultOf(authority.key, 'conflict', 'data.id', message)];
  }

  function idOf(key: ObjectKey): string | readonly Fault[] {
    const refuse = (what: string): Fault[] => [
      { culprit: key, kind: 'invalid', message: `${describeKey(key)} ${what}` },
    ];
    const owner = store.get(key);
    if (!owner) return refuse('does not exist, or lacks the label that Lockstep needs to watch it');
    if (owner.labels[LABEL] !== 'true') return refuse(`lacks the label ${LABEL}: "true"`);
    const { served, faults } = decisions.get(key);
    const authority = served?.authority;
    if (!authority) return faults;
    const conflict = conflictOf(authority);
    return conflict.length > 0 ? conflict : authority.entity.body.id;
  }

  return {
    idOf,
    fragments(named) {
      const counts = graph.tally('authority.users', named, (ids) => ids);
      return graph.each('authority.fragment', byId, (offers, key): Lowered | undefined => {
        const entity = oldest(offers)?.entity;
        if (!entity) return undefined;
        if (!offers.some(({ namespace }) => isNear(namespace)) && !counts.get(entity.body.id)) return undefined;
        return forAnyProfile(
          key,
          [entity],
          offers.map((offer) => offer.key),
        );
      });
    },
    verdicts: graph.each('authority.verdict', offered, (offers, key) =>
      warningsVerdict(key, offers.flatMap(conflictOf)),
    ),
  };
}
