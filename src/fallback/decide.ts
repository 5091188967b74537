import { describeKey, keyOf, parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import type { ObjectOf } from '../model/objects/index.ts';
import type { Decision, Draft, Drafter, Fault, Policy, SecretReader } from '../model/overlay.ts';
import type { InEffect } from '../model/revision.ts';
import type { Store } from '../model/store.ts';
import { attempt, keepsGuards, secretsOf } from './attempt.ts';
import type { Attempt } from './attempt.ts';
import type { Ledger } from './ledger.ts';

/** `settling` says that the object lacks something, so its settle time should be running, or has run out. */
export type Ruling<T> = Decision<T> & { readonly settling?: true };

export interface Court {
  readonly store: Store;
  readonly ledger: Ledger;
  readonly readSecret: SecretReader;
  readonly hasPassed: (time: number) => boolean;
  /** False with `--fallback=exclude`. */
  readonly retain: boolean;
}

interface Case<K extends Kind, T extends Draft> {
  readonly key: ObjectKey;
  readonly policy: Policy<K, T>;
  readonly tryVersion: (object: ObjectOf<K>, readSecret: SecretReader) => Attempt<T>;
  /** The version in the cluster, if there is one. */
  readonly wanted: Attempt<T> | undefined;
  readonly faults: readonly Fault[];
}

const ABSENT: Ruling<never> = { mode: 'omit', faults: [], wanted: undefined, edition: undefined };

/** The fallback table, for one object. */
export function decide<K extends Kind, T extends Draft>(
  court: Court,
  key: ObjectKey,
  policy: Policy<K, T>,
  drafter: Drafter<K, T>,
): Ruling<T> {
  const { quarantine, deferred } = court.ledger.restraint(key);
  const tryVersion = (object: ObjectOf<K>, readSecret: SecretReader): Attempt<T> =>
    attempt(object, drafter, readSecret, quarantine);
  const faultOf = (kind: Fault['kind'], what: string): Fault[] => [
    { culprit: key, kind, message: `${describeKey(key)} ${what}` },
  ];

  const object = read(court, key) as ObjectOf<K> | 'missing' | 'unread';
  if (object === 'unread') {
    return rule(court, { key, policy, tryVersion, wanted: undefined, faults: faultOf('unread', 'is being read') });
  }
  if (object === 'missing') {
    if (!policy.lingers || !court.ledger.accepted.get(key)) return ABSENT;
    const ruling = rule(court, {
      key,
      policy,
      tryVersion,
      wanted: undefined,
      faults: faultOf('missing', 'was deleted'),
    });
    return ruling.mode === 'substitute' && !settleTimeOver(court, key) ? ruling : { ...ABSENT, settling: true };
  }

  const wanted = tryVersion(object, court.readSecret);
  const faults = deferred
    ? faultOf('deferred', 'is waiting for its trial')
    : [...wanted.faults, ...awaited(court, wanted)];
  if (faults.length === 0 && wanted.draft) {
    return { mode: 'use', served: wanted.draft, wanted: wanted.draft, edition: wanted.edition, faults };
  }
  return rule(court, { key, policy, tryVersion, wanted, faults });
}

function awaited(court: Court, { draft, edition }: Attempt<Draft>): readonly Fault[] {
  if (!draft?.awaits) return [];
  const earlier = court.ledger.accepted.get(edition.key);
  return earlier?.edition.fingerprint === edition.fingerprint && !earlier.closed ? [] : draft.awaits;
}

function read(court: Court, key: ObjectKey): ObjectOf<Kind> | 'missing' | 'unread' {
  const { kind, namespace, name } = parseKey(key);
  return kind === 'Secret' ? court.readSecret(namespace, name) : (court.store.get(key) ?? 'missing');
}

function settleTimeOver(court: Court, key: ObjectKey): boolean {
  const until = court.ledger.settling.get(key);
  return until !== undefined && court.hasPassed(until);
}

function rule<K extends Kind, T extends Draft>(court: Court, matter: Case<K, T>): Ruling<T> {
  const lacking = matter.faults.some(({ kind }) => kind === 'missing');
  const timeOver = lacking && settleTimeOver(court, matter.key);
  const passing = matter.faults.every(({ kind }) => kind === 'missing' || kind === 'unread' || kind === 'deferred');
  const earlier = court.ledger.accepted.get(matter.key);
  const decision =
    passing && !timeOver ? keepAsServed(court, matter, earlier) : retainOrClose(court, matter, earlier, timeOver);
  return lacking ? { ...decision, settling: true } : decision;
}

/** While the trouble may pass by itself, serve what was served before, be that something, a 500 or nothing. */
function keepAsServed<K extends Kind, T extends Draft>(
  court: Court,
  matter: Case<K, T>,
  earlier: InEffect | undefined,
): Decision<T> {
  const deferred = matter.faults.some(({ kind }) => kind === 'deferred');
  if (!earlier || (matter.policy.retention === 'never' && !deferred)) return withhold('omit', matter);

  const served = matter.tryVersion(
    earlier.edition.object as ObjectOf<K>,
    secretsOf(earlier.edition, () => true),
  );
  const { edition } = served;
  const draft = standIn(matter, served);
  // Kong has not judged the wanted rules, and a trial that failed because of them would blame another.
  if (served.draft && !draft) return withhold(deferred ? 'omit' : 'close', matter);
  if (deferred && earlier.closed && !earlier.inPart) {
    // The same goes for the rules of a version that was closed.
    return { mode: 'close', wanted: draft, edition, faults: [...served.faults, ...matter.faults] };
  }
  if (served.faults.length > 0) {
    // Only the rules that were closed before stay closed.
    const partly = served.faults.every(({ rules }) => rules !== undefined);
    return partly || deferred
      ? { mode: 'close', wanted: draft, edition, faults: served.faults }
      : withhold('close', matter);
  }
  return (earlier.closed ? undefined : substitute(matter, served)) ?? withhold('close', matter);
}

function retainOrClose<K extends Kind, T extends Draft>(
  court: Court,
  matter: Case<K, T>,
  earlier: InEffect | undefined,
  timeOver: boolean,
): Decision<T> {
  const { policy, wanted } = matter;
  if (!earlier || earlier.closed || policy.retention === 'never') return withhold('close', matter);
  const object = earlier.edition.object as ObjectOf<K>;
  const always = policy.retention !== 'allowed' && policy.retention(object) === 'always';
  const sameObject = object.uid === wanted?.edition.object.uid;
  // A version that could not be drafted may ask for any guard.
  const guardsKnown = wanted?.draft !== undefined;
  if (!always && !(court.retain && sameObject && guardsKnown && !timeOver)) return withhold('close', matter);

  // Today's Secrets come first: the earlier ones stand in only when it is their edit that is broken.
  const stillThere = secretsOf(
    earlier.edition,
    (secret) => always || court.store.get(keyOf(secret))?.uid === secret.uid,
  );
  for (const readSecret of [court.readSecret, stillThere]) {
    const served = matter.tryVersion(object, readSecret);
    const fits = served.faults.length === 0 && served.draft && keepsGuards(served.draft, wanted?.draft);
    const decision = fits && substitute(matter, served);
    if (decision) return decision;
  }
  return withhold('close', matter);
}

function standIn<K extends Kind, T extends Draft>(
  { policy, wanted, faults }: Case<K, T>,
  { draft }: Attempt<T>,
): T | undefined {
  // A trial has every deletion, and one of those may be of the route that guarded these requests.
  const inTrial = faults.some(({ kind }) => kind === 'deferred');
  return draft && wanted?.draft && policy.standIn ? policy.standIn(draft, wanted.draft, inTrial) : draft;
}

function substitute<K extends Kind, T extends Draft>(matter: Case<K, T>, served: Attempt<T>): Decision<T> | undefined {
  const draft = standIn(matter, served);
  return (
    draft && {
      mode: 'substitute',
      served: draft,
      edition: served.edition,
      wanted: matter.wanted?.draft,
      faults: matter.faults,
    }
  );
}

function withhold<K extends Kind, T extends Draft>(
  mode: 'close' | 'omit',
  { wanted, faults }: Case<K, T>,
): Decision<T> {
  return { mode, wanted: wanted?.draft, edition: wanted?.edition, faults };
}
