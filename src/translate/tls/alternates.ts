import type { Collection, Derivations } from '../../model/derive/index.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Entity } from '../../model/plan.ts';
import type { Lowered } from '../../model/translation.ts';
import { forAnyProfile } from '../fragments.ts';
import { entityId } from '../kong/index.ts';
import type { KeyPairs } from './key-pairs.ts';

// Kong holds two certificates with different types of key in one entity, and presents the one that a client can use.

/** Undefined unless both Secrets are usable, and their keys are known to be of different types. */
export function pairedEntity(keyPairs: KeyPairs, first: ObjectKey, second: ObjectKey): Entity | undefined {
  const [main, other] = [first, second].map((secret) => keyPairs.get(secret).served?.usable);
  if (!main?.keyType || !other?.keyType || main.keyType === other.keyType) return undefined;
  const { cert, key } = other.entity.body;
  return {
    ...main.entity,
    body: { ...main.entity.body, id: entityId('certificates', `${first} ${second}`), cert_alt: cert, key_alt: key },
    fieldOwners: { cert_alt: second, key_alt: second },
  };
}

/** One certificate for each two Secrets that are presented together. */
export function pairedFragments(
  graph: Derivations,
  keyPairs: KeyPairs,
  winners: Collection<{ readonly secret: ObjectKey; readonly alternate?: ObjectKey }>,
): Collection<Lowered> {
  const pairs = graph.index('certificate.pairs', winners, ({ secret, alternate }) =>
    alternate ? [[`pair:${secret} ${alternate}`, [secret, alternate] as const] as const] : [],
  );
  return graph.each('certificate.pair-fragment', pairs, ([secrets], key): Lowered | undefined => {
    const entity = secrets && pairedEntity(keyPairs, ...secrets);
    return entity && forAnyProfile(key, [entity], sortedUnique(secrets));
  });
}
