import { dequal } from 'dequal/lite';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Quarantined } from '../../model/ledger.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { UpstreamBackends } from '../../model/plan.ts';
import { sameInEffect } from '../../model/revision.ts';
import type { Compiled, InEffect } from '../../model/revision.ts';
import type { CompileSettings } from '../../model/settings.ts';
import { differences, EMPTY_TABLE, lookUp, withChanges } from '../../model/table.ts';
import type { Table } from '../../model/table.ts';
import type { FleetFacts } from '../../model/translation.ts';
import type { Finding } from '../../model/verdict.ts';
import { Compiler } from '../compiler.ts';
import type { Revisions } from '../revisions.ts';
import { LedgerSync } from './ledger-sync.ts';
import type { LedgerSyncSnapshot } from './ledger-sync.ts';

/** What was put in. All that was derived from it is worked out again. */
export interface CompileSnapshot {
  readonly objects: readonly ClusterObject[];
  readonly fleet: FleetFacts;
  readonly accepted: Table<InEffect>;
  readonly acceptedRevisions: readonly number[];
  readonly retired: readonly UpstreamBackends[];
  readonly quarantine: readonly Quarantined[];
  readonly settling: readonly (readonly [string, number])[];
  readonly localAddresses: readonly (readonly [string, string])[];
  readonly saved: LedgerSyncSnapshot;
}

/** What the compile actor works on, which is too large for its context. */
export class CompileState {
  readonly compiler: Compiler;
  readonly saved: LedgerSync;
  readonly #revisions: Revisions;
  readonly #inFallback = new Set<ObjectKey>();
  readonly #findings = new Map<ObjectKey, Finding>();
  #snapshots: Table<InEffect> = EMPTY_TABLE;
  /** The last that a node accepted in full, and after it the last trial that passed, if any. */
  #acceptedRevisions: readonly number[] = [];

  constructor(settings: CompileSettings, revisions: Revisions) {
    this.compiler = new Compiler(settings);
    this.saved = new LedgerSync(this.compiler);
    this.#revisions = revisions;
  }

  get inFallback(): boolean {
    return this.#inFallback.size > 0;
  }

  /** The version of an object that the last compilation used. */
  inEffect(key: ObjectKey): InEffect | undefined {
    return lookUp(this.#snapshots, key);
  }

  compile(at: number, { fresh }: { fresh: boolean }): Compiled {
    this.saved.reviewQuarantine();
    const compiled = this.compiler.compile(at, { fresh });
    this.#retireUpstreams(compiled);
    return this.#record(this.compiler.graph.upToDate ? compiled : this.compiler.compile(at, { fresh }));
  }

  takeFindings(): Finding[] {
    const findings = [...this.#findings.values()];
    this.#findings.clear();
    return findings;
  }

  accept(number: number): void {
    const { snapshots, trialOf } = this.#revisions.get(number) ?? {};
    if (!snapshots) return;
    this.#acceptedRevisions = trialOf === undefined ? [number] : [trialOf, number];
    const { ledger, store } = this.compiler;
    // What a trial had no use for is still accepted, and a version that is retained later may need it.
    const isOnlyUnused = ({ key, snapshot }: InEffect): boolean =>
      trialOf !== undefined && store.get(key)?.uid === snapshot.object.uid;
    // Another version may have been accepted since one was retained. Going back would make the two take turns for ever.
    const kept = differences(ledger.acceptedSnapshots, snapshots, sameInEffect).filter(({ before, after }) =>
      after ? after.retained : before && isOnlyUnused(before),
    );
    ledger.accept(
      withChanges(
        snapshots,
        kept.map(({ key, before }) => [key, before]),
      ),
    );
    this.#retireUpstreams(this.#revisions.desired);
    this.saved.noteGlobals(snapshots);
    this.saved.dropSucceeded(this.#snapshots);
  }

  /** What a staged push does not withhold is live, and fallback must not treat it as never served. */
  acceptInPart(id: string): void {
    const { ledger } = this.compiler;
    const build = this.#revisions.build(id);
    const revision = this.#revisions.get(build?.revision);
    if (!build || !revision || revision.trialOf !== undefined) return;
    const withheld = new Set(build.withheld);
    const live = new Set(
      build.plan.config.flat().flatMap(({ key, uses }) => (withheld.has(key) ? [] : [key, ...uses])),
    );
    const rows = differences(ledger.acceptedSnapshots, revision.snapshots, sameInEffect).flatMap(({ key, after }) =>
      after && !after.retained && live.has(key) && !withheld.has(key) ? [[key, after] as const] : [],
    );
    if (rows.length > 0) ledger.accept(withChanges(ledger.acceptedSnapshots, rows));
  }

  /** Everything here that may hold a handle. */
  holders(): unknown[] {
    const { store, ledger } = this.compiler;
    const { revisions, builds } = this.#revisions.save();
    const tables = new Set([ledger.acceptedSnapshots, ...revisions.map(({ snapshots }) => snapshots)]);
    return [
      ...store.objects(),
      ...[...tables].flatMap((table) => table.flat().map(({ snapshot }) => snapshot)),
      ...[...new Set(builds.flatMap(({ plan }) => plan.config))].flat(),
    ];
  }

  save(): CompileSnapshot {
    const { compiler } = this;
    const { ledger, store } = compiler;
    return {
      objects: [...store.objects()],
      fleet: {
        profiles: compiler.fleetFact('profiles'),
        listeners: compiler.fleetFact('listeners'),
        dedicatedProfiles: compiler.fleetFact('dedicatedProfiles'),
        provisioningErrors: compiler.fleetFact('provisioningErrors'),
      },
      accepted: ledger.acceptedSnapshots,
      acceptedRevisions: this.#acceptedRevisions,
      retired: compiler.retired,
      quarantine: ledger.quarantined(),
      settling: [...ledger.settling.entries()],
      localAddresses: [...compiler.localAddresses.entries()],
      saved: this.saved.save(),
    };
  }

  /** Call it once the revisions are restored. */
  restore(snapshot: CompileSnapshot, at: number): void {
    const { ledger, store, localAddresses } = this.compiler;
    for (const object of snapshot.objects) store.set(keyOf(object), object);
    this.compiler.setFleet(snapshot.fleet);
    ledger.accept(snapshot.accepted);
    this.#acceptedRevisions = snapshot.acceptedRevisions;
    for (const entry of snapshot.quarantine) ledger.quarantine(entry);
    for (const [key, until] of snapshot.settling) ledger.settling.set(key, until);
    for (const [name, address] of snapshot.localAddresses) localAddresses.set(name, address);
    this.saved.restore(snapshot.saved);
    this.compiler.retired = snapshot.retired;
    this.#record(this.compiler.compile(at));
    this.#findings.clear();
  }

  #record(compiled: Compiled): Compiled {
    this.#snapshots = compiled.snapshots;
    for (const finding of this.compiler.takeFindings()) {
      this.#findings.set(finding.key, finding);
      if (finding.hold) this.#inFallback.add(finding.key);
      else this.#inFallback.delete(finding.key);
      if (finding.hold?.state === 'retained') this.saved.retain(finding.key);
    }
    this.saved.dropSucceeded(this.#snapshots);
    return compiled;
  }

  /**
   * Until a node accepts `compiled`, traffic goes to the upstreams of the accepted revision, whose pods may roll meanwhile.
   * With no such revision, it goes to those that the nodes were found to have. A staged push may have added more.
   */
  #retireUpstreams(compiled: Compiled | undefined): void {
    const accepted = this.#acceptedRevisions.flatMap((number) =>
      Object.values(this.#revisions.get(number)?.plans ?? {}),
    );
    const found = accepted.length > 0 ? accepted : this.#revisions.surveyed.map(({ plan }) => plan);
    const steps = this.#revisions.stepsAfter(this.#acceptedRevisions[0] ?? 0);
    const serving = [...found, ...steps.map(({ plan }) => plan)];
    const [desired] = Object.values(compiled?.plans ?? {});
    const removed = serving.flatMap(({ targets }) =>
      differences(targets, desired?.targets ?? targets, (a, b) => dequal(a.upstream, b.upstream)),
    );
    this.compiler.retired = removed.flatMap(({ before }) => before?.upstream ?? []);
  }
}
