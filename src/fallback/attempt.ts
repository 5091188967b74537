import { messageOf } from '../model/failure.ts';
import { keyOf, objectKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import type { Quarantined } from '../model/ledger.ts';
import type { ClusterObject, ObjectOf } from '../model/objects/index.ts';
import type { Draft, Drafter, ObjectSnapshot, Fault, FetchedSecret, SecretReader } from '../model/overlay.ts';

/** One version of an object, drafted, with everything known to be wrong with it. */
export interface Attempt<T> {
  readonly snapshot: ObjectSnapshot;
  readonly draft: T | undefined;
  readonly faults: readonly Fault[];
}

export function fingerprintOf(object: ClusterObject, secrets: readonly ClusterObject[]): string {
  return [object, ...secrets].map(({ uid, version }) => `${uid}@${version}`).join('+');
}

export function attempt<K extends Kind, T extends Draft>(
  object: ObjectOf<K>,
  drafter: Drafter<K, T>,
  readSecret: SecretReader,
  quarantine: readonly Quarantined[],
): Attempt<T> {
  const key = keyOf(object);
  const used = new Map<ObjectKey, FetchedSecret>();
  const faults: Fault[] = object.defect ? [{ culprit: key, kind: 'invalid', message: object.defect }] : [];
  let draft: T | undefined;
  try {
    draft = drafter(object, (namespace, name) => {
      const secret = readSecret(namespace, name);
      if (typeof secret !== 'string') used.set(keyOf(secret), secret);
      return secret;
    });
    faults.push(...draft.faults);
  } catch (error) {
    faults.push({ culprit: key, kind: 'invalid', message: `could not be translated: ${messageOf(error)}` });
  }

  const secrets = [...used.values()];
  const snapshot = { key, object, secrets, fingerprint: fingerprintOf(object, secrets) };
  // The latest refusal has the parts of all before it.
  const refused = quarantine.findLast(({ fingerprint }) => fingerprint === snapshot.fingerprint);
  for (const objection of refused?.objections ?? []) {
    faults.push({ culprit: key, kind: 'rejected', ...objection, parts: refused?.parts ?? [] });
  }
  return { snapshot, draft, faults };
}

/** Reads the Secrets as a snapshot had them, provided that `mayUse` still allows each. */
export function secretsOf(snapshot: ObjectSnapshot, mayUse: (secret: FetchedSecret) => boolean): SecretReader {
  return (namespace, name) => {
    const key = objectKey('Secret', namespace, name);
    return snapshot.secrets.find((secret) => keyOf(secret) === key && mayUse(secret)) ?? 'missing';
  };
}

/** Whether `earlier` has every guard that `wanted` asks for, overall and on each match that both have. */
export function keepsGuards(earlier: Draft, wanted: Draft | undefined): boolean {
  return Object.entries(wanted?.guards ?? {}).every(([scope, asked]) => {
    const had = earlier.guards?.[scope] ?? (scope === '*' ? [] : asked);
    return asked.every((guard) => had.includes(guard));
  });
}
