import type { Collection, Derivations } from '../../model/derive/index.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import type { Entity } from '../../model/plan.ts';
import { entityId } from '../kong/index.ts';

/** A listener's or an Ingress's wish to have its certificate shown for one name. */
export interface NameClaim {
  /** The listener's id, or the Ingress's key. */
  readonly id: string;
  readonly claimant: Aged;
  /** Only an earlier version of the claimant asks for the name. */
  readonly outdated: boolean;
  readonly secret: ObjectKey;
  readonly certificateId: string;
  readonly token: string;
}

export type NameClaims = Collection<readonly (readonly [host: string, claim: NameClaim])[]>;

/** Keyed by host name. Kong picks certificates by name alone, so each name has one. */
export function nameWinners(graph: Derivations, claims: readonly NameClaims[]): Collection<NameClaim> {
  const claimants = graph.index('sni.claimants', claims, (named) => named);
  return graph.each('sni.winner', claimants, (rivals) =>
    rivals.toSorted((a, b) => Number(a.outdated) - Number(b.outdated) || compareAge(a.claimant, b.claimant)).at(0),
  );
}

export function serverNameEntity(host: string, { certificateId }: NameClaim, owner: ObjectKey): Entity {
  return { section: 'snis', body: { id: entityId('snis', host), name: host, certificate: certificateId }, owner };
}
