import { exposedBy } from '../fallback/exposure.ts';
import { Ledger } from '../fallback/ledger.ts';
import { FallbackOverlay } from '../fallback/overlay.ts';
import { Derivations } from '../model/derive/index.ts';
import type { Collection, Source } from '../model/derive/index.ts';
import { GATEWAY_LABEL } from '../model/fleets.ts';
import { describeKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ClusterObject, Service } from '../model/objects/index.ts';
import { compareText } from '../model/order.ts';
import type { Fragment, UpstreamBackends } from '../model/plan.ts';
import { sameInEffect } from '../model/revision.ts';
import type { Compiled, InEffect } from '../model/revision.ts';
import type { CompileSettings } from '../model/settings.ts';
import { Store } from '../model/store.ts';
import { EMPTY_TABLE, withChanges } from '../model/table.ts';
import type { Table } from '../model/table.ts';
import type { Dedication, FleetFacts, Translation, Translator } from '../model/translation.ts';
import type { Finding } from '../model/verdict.ts';
import { invalidField } from '../translate/faults.ts';
import { translate } from '../translate/index.ts';
import { PlanTables } from './plan-tables.ts';
import { retiredKey } from './revisions.ts';

/** About a tenth of a second's worth, between which probes are answered and the Lease is renewed. */
const SLICE_EFFORT = 5000;
/** Of one object. What is told of it must not grow with its mistakes. */
const MOST_FAULTS = 64;

function servicesOf(graph: Derivations, store: Store, gateway: Dedication | undefined): () => readonly Service[] {
  if (!gateway) return () => [];
  const labelled = graph.index('gateway.services', store.all('Service'), (service) =>
    service.namespace === gateway.namespace && service.labels[GATEWAY_LABEL] === gateway.name ? [['', service]] : [],
  );
  return () => labelled.get('') ?? [];
}

/** A route takes work for each of its matches, and a list for each of its items, though either is one read. */
function extraEffort(member: unknown): number {
  if (Array.isArray(member)) return member.length;
  const { rules = [] } = member as { rules?: readonly { matches?: readonly unknown[]; paths?: readonly unknown[] }[] };
  return rules.reduce((sum, { matches, paths }) => sum + ((matches ?? paths)?.length ?? 1), 0);
}

function hasRules(object: ClusterObject): boolean {
  return 'rules' in object && object.rules.length > 0;
}

/** Objects in, plans and findings out: the store, fallback's overlay and translation on one dependency graph. */
export class Compiler {
  readonly graph = new Derivations(extraEffort);
  // An object that is made anew needs a finding of its own, even if that says the same as before.
  readonly store = new Store(this.graph, (key) => this.#unreported.add(key));
  readonly ledger = new Ledger(this.graph);
  /** By name, the loopback or link-local address that it resolves to. */
  readonly localAddresses = this.graph.source<string>('name.local-address');
  /** The names that translation asks about. */
  readonly externalNames = this.graph.memo('name.in-use', (name) => this.localAddresses.get(name) ?? '');
  readonly overlay: FallbackOverlay;
  readonly translation: Translation;
  readonly #settings: CompileSettings;
  readonly #fleet: Source<FleetFacts[keyof FleetFacts]>;
  readonly #tables: PlanTables;
  readonly #retired = this.graph.source<UpstreamBackends>('upstream.retired');
  readonly #retiredTargets: Collection<Fragment>;
  readonly #unreported = new Set<ObjectKey>();
  #plans: Compiled['plans'] | undefined;
  #supposing = false;
  #snapshots: Table<InEffect> = EMPTY_TABLE;

  constructor(settings: CompileSettings, translator: Translator = translate) {
    const { graph, store } = this;
    this.#settings = settings;
    this.#fleet = graph.source('fleet');
    this.overlay = new FallbackOverlay(graph, store, this.ledger, settings.fallback === 'retain');
    const fleet = <F extends keyof FleetFacts>(field: F): FleetFacts[F] => this.fleetFact(field);
    const gatewayServices = servicesOf(graph, store, settings.dedicated);
    const localAddressOf = (name: string): string | undefined => this.externalNames.get(name) || undefined;
    const { overlay } = this;
    this.translation = translator({ graph, store, overlay, settings, fleet, gatewayServices, localAddressOf });
    this.#tables = new PlanTables(this.translation);
    this.#retiredTargets = graph.each('upstream.retired-targets', this.#retired, (upstream, key) => ({
      ...this.translation.targetsOf(upstream),
      key,
    }));
    for (const verdicts of this.translation.verdicts)
      verdicts.onChange((key) => this.#unreported.add(key as ObjectKey));
  }

  fleetFact<F extends keyof FleetFacts>(field: F): FleetFacts[F] {
    return (this.#fleet.get(field) ?? []) as FleetFacts[F];
  }

  setFleet(facts: Partial<FleetFacts>): void {
    for (const [field, values] of Object.entries(facts)) this.#fleet.set(field, values.length > 0 ? values : undefined);
  }

  /** Whether some fragment was made from this object. */
  uses(key: ObjectKey): boolean {
    return this.#tables.uses(key);
  }

  /** The upstreams that a node may still have, though no route names them any more. Their targets are kept current. */
  get retired(): UpstreamBackends[] {
    return [...this.#retired.entries()].sort(([a], [b]) => compareText(a, b)).map(([, upstream]) => upstream);
  }

  set retired(upstreams: readonly UpstreamBackends[]) {
    const byKey = new Map(upstreams.map((upstream) => [retiredKey(upstream), upstream]));
    for (const [key] of [...this.#retired.entries(), ...byKey]) this.#retired.set(key, byKey.get(key));
  }

  /** Does a bounded part of the work that `compile` has ahead of it. */
  deriveSlice(now: number): void {
    this.overlay.alarms.advanceTo(now);
    this.graph.recompute(SLICE_EFFORT);
  }

  /** On a `fresh` start nobody knows what was served before, so what lacks a plugin is closed at once. */
  compile(now: number, { fresh = false } = {}): Compiled {
    const decided = new Set<ObjectKey>();
    this.overlay.alarms.advanceTo(now);
    do {
      this.graph.recompute();
      for (const key of this.overlay.takeChanged()) {
        decided.add(key);
        this.#unreported.add(key);
        const until = this.ledger.settling.get(key) ?? now + (fresh ? 0 : this.#settings.settleMs);
        this.ledger.settling.set(key, this.overlay.isSettling(key) ? until : undefined);
      }
      this.#rememberGlobals();
    } while (!this.graph.upToDate);

    const changes = [...decided, ...this.#tables.takeUseChanges()].map((key) => [key, this.#inEffect(key)] as const);
    this.#snapshots = withChanges(
      this.#snapshots,
      changes,
      (a, b) => sameInEffect(a, b) && a?.retained === b?.retained,
    );
    const plans = this.#tables.plans(this.fleetFact('profiles'));
    // The first compilation that is not fresh restores a checkpoint, and changes nothing.
    const exposed = this.#exposedBy(fresh ? {} : (this.#plans ?? plans), plans);
    if (!this.#supposing) this.#plans = plans;
    for (const key of exposed) this.ledger.settling.set(key, now);
    if (exposed.length > 0) return this.compile(now, { fresh });
    const endpoints = withChanges(this.#tables.targets, this.#retiredTargets.entries());
    return { plans, snapshots: this.#snapshots, endpoints };
  }

  /**
   * Lets `work` change, quarantine or defer objects, and compile them as successors of the plans `served`. Then all is put
   * back, settle times included, and the next compilation goes on from the last real one.
   */
  whatIf<T>(work: () => T, served = this.#plans): T {
    const plans = this.#plans;
    [this.#plans, this.#supposing] = [served, true];
    try {
      return this.graph.temporarily(work);
    } finally {
      [this.#plans, this.#supposing] = [plans, false];
    }
  }

  /** Without a global guard that is `inEffect`, or may be, every route would be open. This names any that is broken. */
  lostGlobalGuard(inEffect: readonly ObjectKey[] | undefined): string | undefined {
    const lost = [...this.translation.globals.entries()]
      .filter(([key, { guard, broken }]) => guard && broken && (inEffect?.includes(key as ObjectKey) ?? true))
      .map(([key]) => describeKey(key as ObjectKey));
    if (lost.length === 0) return undefined;
    return `the global guard ${lost.sort().join(', ')} is broken and may be in effect: fix or delete it`;
  }

  finding(key: ObjectKey): Finding {
    const verdict = this.translation.verdicts.map((all) => all.get(key)).find((found) => found !== undefined);
    const hold = this.overlay.hold(key);
    const { uid, unread = [] } = this.store.get(key) ?? {};
    const ofUnread = unread.map(({ field, reason }) => invalidField(key, field, `it has no effect; ${reason}`));
    return {
      key,
      uid,
      verdict: verdict && { ...verdict, warnings: [...verdict.warnings, ...ofUnread].slice(0, MOST_FAULTS) },
      hold: hold && { ...hold, faults: hold.faults.slice(0, MOST_FAULTS) },
    };
  }

  /** The findings that may have changed since this was last asked. */
  takeFindings(): Finding[] {
    const findings = [...this.#unreported].sort().map((key) => this.finding(key));
    this.#unreported.clear();
    return findings;
  }

  /** The routes whose settle time this change ends. */
  #exposedBy(before: Compiled['plans'], after: Compiled['plans']): string[] {
    const waiting = [...this.translation.waiting.entries()];
    if (waiting.length === 0) return [];
    const tests = Object.entries(after).map(([id, plan]) => exposedBy(before[id], plan));
    return waiting.flatMap(([key, one]) => (tests.some((isExposed) => isExposed(one)) ? key : []));
  }

  #inEffect(key: ObjectKey): InEffect | undefined {
    const row = this.#tables.uses(key) ? this.overlay.inEffect(key) : undefined;
    if (!row || (row.closed && !row.closedRules)) return row;
    const hidden = !this.#tables.usesInEveryPlan(key) || (this.#tables.isEmpty(key) && hasRules(row.snapshot.object));
    if (hidden) return { key, snapshot: row.snapshot, closed: true, hidden };
    const isAccepted = this.ledger.accepted.get(key)?.snapshot.fingerprint === row.snapshot.fingerprint;
    return isAccepted && this.overlay.hold(key)?.state === 'retained' ? { ...row, retained: true } : row;
  }

  /** From the moment it is compiled, as a push may be under way when the plugin loses its class. */
  #rememberGlobals(): void {
    const [now, before] = [this.translation.globals, this.ledger.globals];
    for (const [key] of [...before.entries(), ...now.entries()]) before.set(key, now.get(key) && true);
  }
}

/** A compiler, for those who only read what it last made. */
export type Translated = Pick<Compiler, 'store' | 'translation' | 'finding'>;
