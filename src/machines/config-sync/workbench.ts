import { nextTrial, suspectsIn } from '../../fallback/bisect.ts';
import type { Bisection } from '../../fallback/bisect.ts';
import { fingerprintOf } from '../../fallback/attempt.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { LedgerRecord, Quarantined, SavedLedger } from '../../model/ledger.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import { sameInEffect } from '../../model/revision.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Table } from '../../model/table.ts';
import type { FleetFacts } from '../../model/translation.ts';
import type { RevisionsState } from '../revisions.ts';
import type { Build, Compiled, InEffect, Revision } from '../../model/revision.ts';
import type { CompileSettings } from '../../model/settings.ts';
import { differences, EMPTY_TABLE, lookUp, withChanges } from '../../model/table.ts';
import type { Finding, Hold } from '../../model/verdict.ts';
import { Compiler } from '../compiler.ts';
import { Revisions } from '../revisions.ts';
import { compileTrial } from './trial.ts';

/** What was put in. All that was derived from it is worked out again. */
export interface WorkbenchState {
  readonly objects: readonly ClusterObject[];
  readonly fleet: FleetFacts;
  readonly accepted: Table<InEffect>;
  readonly quarantine: readonly Quarantined[];
  readonly settling: readonly (readonly [string, number])[];
  readonly revisions: RevisionsState;
  readonly globals: readonly ObjectKey[] | undefined;
  /** Checkpoints of earlier releases lack these three. */
  readonly wereGlobal?: readonly string[];
  readonly retained?: readonly ObjectKey[];
  readonly localAddresses?: readonly (readonly [string, string])[];
  readonly shared: readonly Quarantined[];
  readonly signatures: readonly string[];
}

/** The state that is too large for config sync's context, and the work that the statechart has done on it. */
export class Workbench {
  readonly compiler: Compiler;
  readonly revisions = new Revisions();
  readonly #holds = new Map<ObjectKey, Hold>();
  #compiled: Compiled = { plans: {}, editions: EMPTY_TABLE };
  #findings = new Map<ObjectKey, Finding>();
  /** The global plugins in effect. Unknown until a ledger or a node says. */
  #globals: readonly ObjectKey[] | undefined;
  /** The objects whose accepted version is saved: each is retained, or was and Kong has yet to accept its successor. */
  #retained = new Set<ObjectKey>();
  /** The leader's quarantine, which may name versions that this replica has yet to see. */
  #shared: readonly Quarantined[] = [];
  #signatures: readonly string[] = [];
  /** Only while loading: the two halves of the ledger come in either order. */
  #settlingRead: LedgerRecord['settling'] = [];

  constructor(settings: CompileSettings) {
    this.compiler = new Compiler(settings);
  }

  compile(at: number, { fresh = false } = {}): void {
    const { ledger } = this.compiler;
    ledger.defer(ledger.deferred, false);
    for (const entry of this.#shared) ledger.quarantine(entry);
    ledger.release((entry) => this.#outlived(entry));
    this.#derive(at, fresh);
  }

  save(): WorkbenchState {
    const { compiler } = this;
    const { ledger, store } = compiler;
    return {
      objects: [...store.objects()],
      fleet: {
        profiles: compiler.fleetFact('profiles'),
        listeners: compiler.fleetFact('listeners'),
        dedicatedProfiles: compiler.fleetFact('dedicatedProfiles'),
      },
      accepted: ledger.acceptedEditions,
      quarantine: ledger.quarantined(),
      settling: [...ledger.settling.entries()],
      revisions: this.revisions.save(),
      globals: this.#globals,
      wereGlobal: [...ledger.globals.entries()].map(([key]) => key).sort(compareText),
      retained: sortedUnique(this.#retained),
      localAddresses: [...compiler.localAddresses.entries()],
      shared: this.#shared,
      signatures: this.#signatures,
    };
  }

  restore(state: WorkbenchState, at: number): void {
    const { ledger, store } = this.compiler;
    for (const object of state.objects) store.set(keyOf(object), object);
    this.compiler.setFleet(state.fleet);
    ledger.accept(state.accepted);
    for (const entry of state.quarantine) ledger.quarantine(entry);
    for (const [key, until] of state.settling) ledger.settling.set(key, until);
    this.revisions.restore(state.revisions);
    this.#globals = state.globals;
    for (const key of state.wereGlobal ?? []) ledger.globals.set(key, true);
    this.#retained = new Set(state.retained);
    for (const [name, address] of state.localAddresses ?? []) this.compiler.localAddresses.set(name, address);
    this.#shared = state.shared;
    this.#signatures = state.signatures;
    this.#derive(at, false);
    this.#findings.clear();
  }

  /** Everything here that may hold a handle. */
  holders(): unknown[] {
    const { store, ledger } = this.compiler;
    const { revisions, builds } = this.revisions.save();
    const tables = new Set([ledger.acceptedEditions, ...revisions.map(({ editions }) => editions)]);
    return [
      ...store.objects(),
      ...[...tables].flatMap((table) => table.flat().map(({ edition }) => edition)),
      ...[...new Set(builds.flatMap(({ plan }) => plan.config))].flat(),
    ];
  }

  /** Numbers what was compiled last. */
  revise(at: number, distinct: boolean): Revision {
    return this.revisions.add(this.#compiled, { at, fallback: this.inFallback }, distinct);
  }

  get inFallback(): boolean {
    return this.#holds.size > 0;
  }

  takeFindings(): Finding[] {
    const findings = [...this.#findings.values()];
    this.#findings = new Map();
    return findings;
  }

  /** Leaving out a global guard that may be in effect would open every route, so then nothing is pushed. */
  whyPushesAreHeld(): string | undefined {
    const lost = [...this.compiler.translation.globals.entries()]
      .filter(([key, { guard, broken }]) => guard && broken && (this.#globals?.includes(key as ObjectKey) ?? true))
      .map(([key]) => describeKey(key as ObjectKey));
    if (lost.length === 0) return undefined;
    return `the global guard ${lost.sort().join(', ')} is broken and may be in effect: mend or delete it`;
  }

  /** The next trial in the search for what made Kong refuse revision `refused`. */
  trial(bisection: Bisection, refused: number, trialOf: number, at: number): Revision {
    const next = nextTrial(bisection);
    const changes = new Set(bisection.changes.map(({ key }) => key));
    // What only a suspect uses leaves the accepted state with a trial that lacks the suspect, and must come back with it.
    const lapsed = suspectsIn(this.#editionsOf(refused), this.compiler.ledger.acceptedEditions).filter(
      ({ key }) => !changes.has(key) && !this.isOvertaken(refused, key),
    );
    const trial = { ...next, allowed: [...next.allowed, ...lapsed] };
    // A retained version has been accepted before, and a specimen would be made of the broken one.
    const unproven = next.allowed.filter(({ key }) => this.#holds.get(key)?.state !== 'retained');
    return this.revisions.add(compileTrial(this.compiler, trial, unproven, at), { at, fallback: true, trialOf }, true);
  }

  /** Whether an object can no longer be tried as that revision had it: it or a Secret was edited, or the leader blamed it. */
  isOvertaken(revision: number, key: ObjectKey): boolean {
    const row = lookUp(this.#editionsOf(revision), key);
    if (!row) return false;
    const { object, secrets, fingerprint } = row.edition;
    const { ledger, store } = this.compiler;
    if (!row.closed && ledger.restraint(key).quarantine.some((entry) => entry.fingerprint === fingerprint)) return true;
    // A retained version is out of date on purpose.
    const retained = this.#holds.get(key)?.state === 'retained' && lookUp(this.#compiled.editions, key);
    if (retained) return retained.edition.fingerprint !== fingerprint;
    return [object, ...secrets].some((then) => {
      const now = store.get(keyOf(then));
      return now?.uid !== then.uid || now.version !== then.version;
    });
  }

  /** Whether `revision` changes endpoints that the accepted state has too. */
  movesEndpoints(revision: Revision): boolean {
    return differences(this.compiler.ledger.acceptedEditions, revision.editions, sameInEffect).some(
      ({ before }) => before?.edition.object.kind === 'EndpointSlice',
    );
  }

  accept({ editions }: Revision): void {
    this.compiler.ledger.accept(editions);
    this.#releaseSucceeded();
    const globals = [...this.compiler.translation.globals.entries()].map(([key]) => key as ObjectKey);
    this.#globals = sortedUnique(globals.filter((key) => lookUp(editions, key)?.closed === false));
  }

  /** What a staged push does not withhold is live, and fallback must not treat it as never served. */
  acceptInPart(build: Build): void {
    const { ledger } = this.compiler;
    const revision = this.revisions.get(build.revision);
    if (!revision || revision.trialOf !== undefined) return;
    const withheld = new Set(build.withheld);
    const live = new Set(
      build.plan.config.flat().flatMap(({ key, uses }) => (withheld.has(key) ? [] : [key, ...uses])),
    );
    const rows = differences(ledger.acceptedEditions, revision.editions, sameInEffect).flatMap(({ key, after }) =>
      after && live.has(key) && !withheld.has(key) ? [[key, after] as const] : [],
    );
    if (rows.length > 0) ledger.accept(withChanges(ledger.acceptedEditions, rows));
  }

  /** The signatures of the fleet's nodes; empty while some node that takes traffic has not said. Says whether they changed. */
  setSignatures(signatures: readonly string[]): boolean {
    const changed = signatures.join() !== this.#signatures.join();
    this.#signatures = signatures;
    return changed;
  }

  load({ record, retained }: SavedLedger, { starting, sharing }: { starting: boolean; sharing: boolean }): void {
    const { ledger } = this.compiler;
    ledger.adopt(retained?.map((edition) => ({ key: edition.key, edition, closed: false })) ?? []);
    for (const { key } of retained ?? []) this.#retained.add(key);
    if (starting) this.#resumeSettling(record);
    if (!record) return;
    this.#shared = sharing ? record.quarantine : [];
    for (const entry of record.quarantine) ledger.quarantine(entry);
    this.#globals = record.globals;
    for (const key of record.globals) ledger.globals.set(key, true);
  }

  /** From now on this replica writes the ledger, and its own word counts. */
  takeOver(): void {
    this.#shared = [];
  }

  /** Nothing is saved while the global plugins are unknown: an empty list would claim that there are none. */
  ledgerToSave(at: number): Required<SavedLedger> | undefined {
    const globals = this.#globals;
    if (!globals) return undefined;
    const { ledger } = this.compiler;
    const isWaiting = (key: string): boolean => this.#holds.get(key as ObjectKey)?.state === 'waiting';
    const settling: LedgerRecord['settling'] = [...ledger.settling.entries()]
      .filter(([, until]) => until > at)
      .map(([key, until]) => ({ key: key as ObjectKey, until, ...(isWaiting(key) && { waiting: true as const }) }))
      .sort((a, b) => compareText(a.key, b.key));
    const retained = [...this.#retained]
      .flatMap((key) => ledger.accepted.get(key)?.edition ?? [])
      .sort((a, b) => Number(globals.includes(b.key)) - Number(globals.includes(a.key)) || compareText(a.key, b.key));
    return { record: { quarantine: ledger.quarantined(), globals, settling }, retained };
  }

  #editionsOf(revision: number): Table<InEffect> {
    return this.revisions.get(revision)?.editions ?? EMPTY_TABLE;
  }

  /** An object that was served, in a version that was not saved, gets no more time: left out, it would be open. */
  #resumeSettling(record: LedgerRecord | undefined): void {
    const { accepted, settling } = this.compiler.ledger;
    this.#settlingRead = record?.settling ?? this.#settlingRead;
    for (const { key, until, waiting } of this.#settlingRead)
      if (waiting ?? accepted.get(key)) settling.set(key, until);
  }

  #derive(at: number, fresh: boolean): void {
    this.#compiled = this.compiler.compile(at, { fresh });
    for (const finding of this.compiler.takeFindings()) {
      this.#findings.set(finding.key, finding);
      if (finding.hold) this.#holds.set(finding.key, finding.hold);
      else this.#holds.delete(finding.key);
      if (finding.hold?.state === 'retained') this.#retained.add(finding.key);
    }
    this.#releaseSucceeded();
  }

  #releaseSucceeded(): void {
    for (const key of this.#retained) {
      const accepted = this.compiler.ledger.accepted.get(key);
      const awaitsVerdict = accepted?.edition.fingerprint !== lookUp(this.#compiled.editions, key)?.edition.fingerprint;
      const needed = accepted && !accepted.closed && (awaitsVerdict || this.#holds.get(key)?.state === 'retained');
      if (!needed) this.#retained.delete(key);
    }
  }

  #outlived({ key, fingerprint, signature }: Quarantined): boolean {
    if (this.#signatures.length > 0 && !this.#signatures.includes(signature)) return true;
    const versions = [this.compiler.store.get(key), this.compiler.ledger.accepted.get(key)?.edition.object];
    return !versions.some((object) => object && `${fingerprint}+`.startsWith(`${fingerprintOf(object, [])}+`));
  }
}
