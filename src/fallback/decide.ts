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
export type TimedDecision<T> = Decision<T> & { readonly settling?: true };

export interface FallbackDeps {
  readonly store: Store;
  readonly ledger: Ledger;
  readonly readSecret: SecretReader;
  readonly hasPassed: (time: number) => boolean;
  /** False with `--fallback=exclude`. */
  readonly retain: boolean;
}

interface FallbackInput<K extends Kind, T extends Draft> {
  readonly key: ObjectKey;
  readonly policy: Policy<K, T>;
  readonly tryVersion: (object: ObjectOf<K>, readSecret: SecretReader) => Attempt<T>;
  /** The version in the cluster, if there is one. */
  readonly wanted: Attempt<T> | undefined;
  readonly faults: readonly Fault[];
  readonly exposed?: boolean;
}

const ABSENT: TimedDecision<never> = { mode: 'omit', faults: [], wanted: undefined, snapshot: undefined };

/** The fallback table, for one object. */
export function decide<K extends Kind, T extends Draft>(
  deps: FallbackDeps,
  key: ObjectKey,
  policy: Policy<K, T>,
  drafter: Drafter<K, T>,
): TimedDecision<T> {
  const { quarantine, deferred } = deps.ledger.restraint(key);
  const tryVersion = (object: ObjectOf<K>, readSecret: SecretReader): Attempt<T> =>
    attempt(object, drafter, readSecret, quarantine);
  const faultOf = (kind: Fault['kind'], what: string): Fault[] => [
    { culprit: key, kind, message: `${describeKey(key)} ${what}` },
  ];

  const object = read(deps, key) as ObjectOf<K> | 'missing' | 'unread';
  if (object === 'unread') {
    return fallBack(deps, { key, policy, tryVersion, wanted: undefined, faults: faultOf('unread', 'is being read') });
  }
  if (object === 'missing') {
    if (!policy.keptAfterDelete || !deps.ledger.accepted.get(key)) return ABSENT;
    const decision = fallBack(deps, {
      key,
      policy,
      tryVersion,
      wanted: undefined,
      faults: faultOf('missing', 'was deleted'),
    });
    return decision.mode === 'substitute' && !settleTimeOver(deps, key) ? decision : { ...ABSENT, settling: true };
  }

  const wanted = tryVersion(object, deps.readSecret);
  const { awaits = [] } = wanted.draft ?? {};
  if (wanted.draft && awaits.length > 0 && wanted.faults.length === 0 && isLive(deps, wanted)) {
    const waits = { wanted: wanted.draft, snapshot: wanted.snapshot, settling: true } as const;
    return settleTimeOver(deps, key)
      ? { ...waits, mode: 'close', faults: awaits }
      : { ...waits, mode: 'use', served: wanted.draft, faults: [] };
  }
  const faults = deferred ? faultOf('deferred', 'is waiting for its trial') : [...wanted.faults, ...awaits];
  if (faults.length === 0 && wanted.draft) {
    return { mode: 'use', served: wanted.draft, wanted: wanted.draft, snapshot: wanted.snapshot, faults };
  }
  return fallBack(deps, { key, policy, tryVersion, wanted, faults, exposed: deferred === 'exposed' });
}

function isLive({ ledger }: FallbackDeps, { snapshot }: Attempt<Draft>): boolean {
  const earlier = ledger.accepted.get(snapshot.key);
  return earlier?.snapshot.fingerprint === snapshot.fingerprint && !earlier.closed;
}

function read(deps: FallbackDeps, key: ObjectKey): ObjectOf<Kind> | 'missing' | 'unread' {
  const { kind, namespace, name } = parseKey(key);
  return kind === 'Secret' ? deps.readSecret(namespace, name) : (deps.store.get(key) ?? 'missing');
}

function settleTimeOver(deps: FallbackDeps, key: ObjectKey): boolean {
  const until = deps.ledger.settling.get(key);
  return until !== undefined && deps.hasPassed(until);
}

function fallBack<K extends Kind, T extends Draft>(deps: FallbackDeps, input: FallbackInput<K, T>): TimedDecision<T> {
  const lacking = input.faults.some(({ kind }) => kind === 'missing');
  const timeOver = lacking && settleTimeOver(deps, input.key);
  const passing = input.faults.every(({ kind }) => kind === 'missing' || kind === 'unread' || kind === 'deferred');
  const earlier = standIn(deps, input);
  const decision =
    passing && !timeOver ? keepAsServed(deps, input, earlier) : retainOrClose(deps, input, earlier, timeOver);
  return lacking ? { ...decision, settling: true } : decision;
}

/** The accepted version, unless a rollback has taken it out of service. */
function standIn<K extends Kind, T extends Draft>(
  { ledger }: FallbackDeps,
  { key, policy, wanted, faults }: FallbackInput<K, T>,
): InEffect | undefined {
  const accepted = ledger.accepted.get(key);
  const object = accepted?.snapshot.object as ObjectOf<K> | undefined;
  if (!object || !wanted?.snapshot.object.undoes?.includes(object.version)) return accepted;
  const isUnjudged = faults.every(({ kind }) => kind === 'unread' || kind === 'deferred');
  return isUnjudged || isAlwaysRetained(policy, object) ? accepted : undefined;
}

function isAlwaysRetained<K extends Kind, T extends Draft>({ retention }: Policy<K, T>, object: ObjectOf<K>): boolean {
  return typeof retention === 'function' && retention(object) === 'always';
}

/** While the trouble may pass by itself, serve what was served before, be that something, a 500 or nothing. */
function keepAsServed<K extends Kind, T extends Draft>(
  deps: FallbackDeps,
  input: FallbackInput<K, T>,
  earlier: InEffect | undefined,
): Decision<T> {
  const deferred = input.faults.some(({ kind }) => kind === 'deferred');
  if (!earlier || (input.policy.retention === 'never' && !deferred)) return unserved('omit', input);

  const asBefore = input.tryVersion(
    earlier.snapshot.object as ObjectOf<K>,
    secretsOf(earlier.snapshot, () => true),
  );
  // A rule whose Service still lacks its guard must not take the requests that have lost theirs.
  const unguarded = (input.exposed && asBefore.draft?.awaits) || [];
  const served = { ...asBefore, faults: [...asBefore.faults, ...unguarded] };
  const { snapshot } = served;
  const draft = retainedDraft(input, served);
  // Kong has not judged the wanted rules, and a trial that failed because of them would blame another.
  if (served.draft && !draft) return unserved(deferred ? 'omit' : 'close', input);
  const partlyClosed = { mode: 'close', wanted: draft, edit: input.wanted?.draft, snapshot } as const;
  if (deferred && earlier.closed) {
    // The same goes for the rules that were closed, and the others go on serving.
    const { closedRules: rules } = earlier;
    const faults = input.faults.map((fault) => ({ ...fault, ...(rules && { rules }) }));
    return { ...partlyClosed, faults: [...served.faults, ...faults] };
  }
  if (served.faults.length > 0) {
    // Only the rules that were closed before stay closed, and none of those opens, as Kong may not have judged it.
    const isClosed = (rule: number): boolean => served.faults.some(({ rules }) => rules?.includes(rule));
    const partly = served.faults.every(({ rules }) => rules !== undefined);
    const opensNone = !earlier.closed || earlier.closedRules?.every(isClosed);
    return (partly && opensNone) || deferred ? { ...partlyClosed, faults: served.faults } : unserved('close', input);
  }
  return (earlier.closed ? undefined : substitute(input, served)) ?? unserved('close', input);
}

function retainOrClose<K extends Kind, T extends Draft>(
  deps: FallbackDeps,
  input: FallbackInput<K, T>,
  earlier: InEffect | undefined,
  timeOver: boolean,
): Decision<T> {
  const { policy, wanted } = input;
  if (!earlier || earlier.closed || policy.retention === 'never') return unserved('close', input);
  const object = earlier.snapshot.object as ObjectOf<K>;
  const always = isAlwaysRetained(policy, object);
  const sameObject = object.uid === wanted?.snapshot.object.uid;
  // A version that could not be drafted may ask for any guard.
  const guardsKnown = wanted?.draft !== undefined;
  if (!always && !(deps.retain && sameObject && guardsKnown && !timeOver)) return unserved('close', input);

  // Today's Secrets come first: the earlier ones stand in only when it is their edit that is broken.
  const stillThere = secretsOf(
    earlier.snapshot,
    (secret) => always || deps.store.get(keyOf(secret))?.uid === secret.uid,
  );
  for (const readSecret of [deps.readSecret, stillThere]) {
    const served = input.tryVersion(object, readSecret);
    const fits = served.faults.length === 0 && served.draft && keepsGuards(served.draft, wanted?.draft);
    const decision = fits && substitute(input, served);
    if (decision) return decision;
  }
  return unserved('close', input);
}

function retainedDraft<K extends Kind, T extends Draft>(
  { policy, wanted, faults, exposed }: FallbackInput<K, T>,
  { draft, faults: own }: Attempt<T>,
): T | undefined {
  // Only a sound version that waits for something missing may go on without a guard that is now asked for, as only that
  // wait ends when another route stops guarding those requests. A wait for a trial or for a Secret to be read does not.
  const onlyGuarded = own.length > 0 || faults.some(({ kind }) => kind === 'deferred' || kind === 'unread');
  if (!draft || !wanted?.draft || !policy.retain) return draft;
  const kept = exposed && policy.inCommon ? policy.inCommon(draft, wanted.draft) : draft;
  return kept && policy.retain(kept, wanted.draft, onlyGuarded);
}

function substitute<K extends Kind, T extends Draft>(
  input: FallbackInput<K, T>,
  served: Attempt<T>,
): Decision<T> | undefined {
  const draft = retainedDraft(input, served);
  return (
    draft && {
      mode: 'substitute',
      served: draft,
      snapshot: served.snapshot,
      wanted: input.wanted?.draft,
      faults: input.faults,
    }
  );
}

function unserved<K extends Kind, T extends Draft>(
  mode: 'close' | 'omit',
  { wanted, faults }: FallbackInput<K, T>,
): Decision<T> {
  return { mode, wanted: wanted?.draft, snapshot: wanted?.snapshot, faults };
}
