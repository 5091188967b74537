import type { Collection, Derivations } from '../../model/derive/index.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge, sortedUnique } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import type { Entity, Fragment } from '../../model/plan.ts';
import { entityId } from '../kong/index.ts';
import { oldest } from '../oldest.ts';
import type { KeyPairs } from './key-pairs.ts';

/** A listener's or an Ingress's wish to have its certificate shown for one name. */
export interface NameClaim extends Aged {
  /** The listener's id, or the Ingress's key. */
  readonly id: string;

  /** Only an earlier version of the claimant asks for the name. */
  readonly outdated: boolean;
  readonly host: string;
  readonly secret: ObjectKey;
  readonly certificateId: string;
  readonly token: string;
}

export type NameClaims = Collection<readonly NameClaim[]>;

/** Keyed by host name. Kong picks certificates by name alone, so each name has one. */
export function nameWinners(graph: Derivations, claims: readonly NameClaims[]): Collection<NameClaim> {
  const claimants = graph.index('sni.claimants', claims, (all) => all.map((one) => [one.host, one]));
  return graph.each('sni.winner', claimants, (all) =>
    oldest(all, (a, b) => Number(a.outdated) - Number(b.outdated) || compareAge(a, b)),
  );
}

/** Empty when the Secret has no usable certificate. */
export function nameClaim(keyPairs: KeyPairs, wanted: Omit<NameClaim, 'certificateId' | 'token'>): NameClaim[] {
  const usable = keyPairs.get(wanted.secret).served?.usable;
  return usable ? [{ ...wanted, certificateId: usable.entity.body.id, token: usable.token }] : [];
}

/** The SNIs of the names that `owner` has won. */
export function serverNameFragment(key: string, owner: ObjectKey, won: readonly NameClaim[]): Fragment {
  const entities = won.map(({ host, certificateId }): Entity => {
    return { section: 'snis', body: { id: entityId('snis', host), name: host, certificate: certificateId }, owner };
  });
  return { key, entities, uses: sortedUnique([owner, ...won.map(({ secret }) => secret)]) };
}
