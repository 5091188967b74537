import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ConfigMap, Secret } from '../../model/objects/index.ts';
import { compareAge } from '../../model/order.ts';
import type { Draft, Fault, Overlay } from '../../model/overlay.ts';
import type { Entity } from '../../model/plan.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { tagsOf } from '../kong/index.ts';
import { faultOf, originOf, tagFaults } from '../origin.ts';
import type { Origin } from '../routing-model.ts';

interface Authority {
  readonly origin: Origin;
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

function draftAuthority(overlay: Overlay, holder: Secret | ConfigMap): AuthorityDraft {
  const refuse = (message: string): AuthorityDraft => ({ faults: [faultOf(holder, 'invalid', 'data', message)] });
  const facts = holder.kind === 'Secret' ? holder.content?.authority : holder.authority;
  if (!facts?.usable) return refuse(facts?.problem ?? 'needs a CA certificate in cert or ca.crt');
  const [certificate, ...others] = facts.certificates;
  if (!facts.id) return refuse('needs a UUID in id');
  if (!certificate || others.length > 0) return refuse('must hold exactly one certificate');
  const { pem, fingerprint, isCa, notAfter } = certificate;
  if (!isCa) return refuse('the certificate is not that of a CA');
  // Kong refuses a whole configuration that holds an expired CA.
  if (overlay.hasPassed(notAfter)) return refuse(`the CA certificate expired at ${new Date(notAfter).toISOString()}`);

  const origin = originOf(holder);
  const body = { id: facts.id, cert: pem, tags: tagsOf(origin) };
  const entity: Entity = { section: 'ca_certificates', body, owner: keyOf(holder) };
  return { faults: tagFaults(holder), authority: { origin, fingerprint, entity } };
}

/** The CA certificates in labelled Secrets and ConfigMaps. */
export function certificateAuthorities({ graph, store, overlay, settings }: TranslationInputs): Authorities {
  const decisions = overlay.onDemand('authority', { kinds: ['Secret', 'ConfigMap'], retention: 'allowed' }, (holder) =>
    draftAuthority(overlay, holder),
  );
  // A CA is on offer for as long as its decision is read: here, or by a Service that names it. So a dedicated fleet
  // never fetches another tenant's, nor loses an id to it.
  const isNear = (namespace: string): boolean => namespace === (settings.dedicated?.namespace ?? namespace);
  graph.each<Secret | ConfigMap, string>(
    'authority.unasked',
    [store.all('Secret'), store.all('ConfigMap')],
    ({ labels, namespace }, key) =>
      labels[LABEL] === 'true' && isNear(namespace) ? decisions.get(key).mode : undefined,
  );
  const offered = graph.index('authority.offered', decisions, ({ served }, key) =>
    served?.authority ? [[key, served.authority]] : [],
  );
  const byId = graph.index('authority.by-id', offered, (offers) => offers.map((one) => [fragmentKey(one), one]));
  const holderOf = (authority: Authority): Authority =>
    byId.get(fragmentKey(authority))?.toSorted((a, b) => compareAge(a.origin, b.origin))[0] ?? authority;

  /** Copies of one CA in several namespaces are as good as one. */
  function conflictOf(authority: Authority): Fault[] {
    const message = 'an older Secret or ConfigMap has another CA certificate under this id';
    return holderOf(authority).fingerprint === authority.fingerprint
      ? []
      : [{ culprit: authority.entity.owner, kind: 'conflict', field: 'data.id', message }];
  }

  function idOf(key: ObjectKey): string | readonly Fault[] {
    const refuse = (what: string): Fault[] => [
      { culprit: key, kind: 'invalid', message: `${describeKey(key)} ${what}` },
    ];
    const holder = store.get(key);
    if (!holder) return refuse('does not exist, or lacks the label that has it watched');
    if (holder.labels[LABEL] !== 'true') return refuse(`lacks the label ${LABEL}: "true"`);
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
        const [first] = offers;
        if (!first) return undefined;
        const { entity } = holderOf(first);
        if (!offers.some(({ origin }) => isNear(origin.namespace)) && !counts.get(entity.body.id)) return undefined;
        return { [ANY_PROFILE]: { key, entities: [entity], uses: offers.map((offer) => offer.entity.owner) } };
      });
    },
    verdicts: graph.each('authority.verdict', offered, (offers, key): Verdict | undefined => {
      const warnings = offers.flatMap(conflictOf);
      return warnings.length > 0 ? { key: key as ObjectKey, generation: 0, warnings } : undefined;
    }),
  };
}
