import { changedPrefixes, overlap } from '../fallback/exposure.ts';
import { Ledger } from '../fallback/ledger.ts';
import { FallbackOverlay } from '../fallback/overlay.ts';
import { Derivations } from '../model/derive/index.ts';
import type { Source } from '../model/derive/index.ts';
import { GATEWAY_LABEL } from '../model/fleets.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ClusterObject, Service } from '../model/objects/index.ts';
import { sameInEffect } from '../model/revision.ts';
import type { Compiled, InEffect } from '../model/revision.ts';
import type { CompileSettings } from '../model/settings.ts';
import { Store } from '../model/store.ts';
import { EMPTY_TABLE, withChanges } from '../model/table.ts';
import type { Table } from '../model/table.ts';
import type { Dedication, FleetFacts, Translation, Translator } from '../model/translation.ts';
import type { Finding } from '../model/verdict.ts';
import { translate } from '../translate/index.ts';
import { PlanTables } from './plan-tables.ts';

function servicesOf(graph: Derivations, store: Store, gateway: Dedication | undefined): () => readonly Service[] {
  if (!gateway) return () => [];
  const labelled = graph.index('gateway.services', store.all('Service'), (service) =>
    service.namespace === gateway.namespace && service.labels[GATEWAY_LABEL] === gateway.name ? [['', service]] : [],
  );
  return () => labelled.get('') ?? [];
}

function hasRules(object: ClusterObject): boolean {
  return 'rules' in object && object.rules.length > 0;
}

/** Objects in, plans and findings out: the store, fallback's overlay and translation on one dependency graph. */
export class Compiler {
  readonly graph = new Derivations();
  readonly store = new Store(this.graph);
  readonly ledger = new Ledger(this.graph);
  readonly overlay: FallbackOverlay;
  readonly translation: Translation;
  readonly #settings: CompileSettings;
  readonly #fleet: Source<FleetFacts[keyof FleetFacts]>;
  readonly #tables: PlanTables;
  readonly #unreported = new Set<ObjectKey>();
  #plans: Compiled['plans'] | undefined;
  #editions: Table<InEffect> = EMPTY_TABLE;

  constructor(settings: CompileSettings, translator: Translator = translate) {
    const { graph, store } = this;
    this.#settings = settings;
    this.#fleet = graph.source('fleet');
    this.overlay = new FallbackOverlay(graph, store, this.ledger, settings.fallback === 'retain');
    const fleet = <F extends keyof FleetFacts>(field: F): FleetFacts[F] => this.fleetFact(field);
    const gatewayServices = servicesOf(graph, store, settings.dedicated);
    this.translation = translator({ graph, store, overlay: this.overlay, settings, fleet, gatewayServices });
    this.#tables = new PlanTables(this.translation);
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

  /** On a `fresh` start nobody knows what was served before, so what lacks a plugin is closed at once. */
  compile(now: number, { fresh = false } = {}): Compiled {
    const decided = new Set<ObjectKey>();
    this.overlay.alarms.advanceTo(now);
    do {
      this.graph.settle();
      for (const key of this.overlay.takeChanged()) {
        decided.add(key);
        this.#unreported.add(key);
        const until = this.ledger.settling.get(key) ?? now + (fresh ? 0 : this.#settings.settleMs);
        this.ledger.settling.set(key, this.overlay.isSettling(key) ? until : undefined);
      }
      this.#rememberGlobals();
    } while (!this.graph.settled);

    const changes = [...decided, ...this.#tables.takeUseChanges()].map((key) => [key, this.#inEffect(key)] as const);
    this.#editions = withChanges(this.#editions, changes, sameInEffect);
    const plans = this.#tables.plans(this.fleetFact('profiles'));
    // The first compilation that is not fresh restores a checkpoint, and changes nothing.
    const exposed = this.#exposedBy(fresh ? {} : (this.#plans ?? plans), plans);
    this.#plans = plans;
    for (const key of exposed) this.ledger.settling.set(key, now);
    return exposed.length > 0 ? this.compile(now, { fresh }) : { plans, editions: this.#editions };
  }

  finding(key: ObjectKey): Finding {
    const verdict = this.translation.verdicts.map((all) => all.get(key)).find((found) => found !== undefined);
    return { key, verdict, hold: this.overlay.hold(key) };
  }

  /** The findings that may have changed since this was last asked. */
  takeFindings(): Finding[] {
    const findings = [...this.#unreported].sort().map((key) => this.finding(key));
    this.#unreported.clear();
    return findings;
  }

  /**
   * A new route may wait for its guard only while its requests are answered as before it came. Otherwise a rename, or an
   * open route that comes with it, would leave them open. So such a change ends its settle time.
   */
  #exposedBy(before: Compiled['plans'], after: Compiled['plans']): string[] {
    const waiting = [...this.translation.waitingPrefixes.entries()];
    if (waiting.length === 0) return [];
    const changed = Object.entries(after).flatMap(([id, plan]) => changedPrefixes(before[id], plan));
    return waiting.flatMap(([key, own]) =>
      own.some((one) => changed.some((other) => overlap(one, other))) ? key : [],
    );
  }

  #inEffect(key: ObjectKey): InEffect | undefined {
    const row = this.#tables.uses(key) ? this.overlay.inEffect(key) : undefined;
    if (!row || !this.#tables.isEmpty(key) || !hasRules(row.edition.object)) return row;
    return row.closed && !row.inPart ? row : { key, edition: row.edition, closed: true, hidden: true };
  }

  /** From the moment it is compiled, as a push may be under way when the plugin loses its class. */
  #rememberGlobals(): void {
    const [now, before] = [this.translation.globals, this.ledger.globals];
    for (const [key] of [...before.entries(), ...now.entries()]) before.set(key, now.get(key) && true);
  }
}
