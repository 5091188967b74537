import type { Collection, Derivations, Memo, Observed } from '../model/derive/index.ts';
import { objectKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import type { Decision, Draft, Drafter, FetchedSecret, Overlay, Policy } from '../model/overlay.ts';
import type { InEffect } from '../model/revision.ts';
import type { Store } from '../model/store.ts';
import type { Hold } from '../model/verdict.ts';
import { Alarms } from './alarms.ts';
import { decide } from './decide.ts';
import type { FallbackDeps, TimedDecision } from './decide.ts';
import type { Ledger } from './ledger.ts';

const HOLD_STATES = { substitute: 'retained', close: 'closed', omit: 'waiting' } as const;

/** Decides for each object whether to use, substitute, close or omit it, and keeps account of what it decided. */
export class FallbackOverlay implements Overlay {
  readonly secrets: Memo<FetchedSecret | 'missing' | 'unread'>;
  readonly alarms: Alarms;
  readonly #graph: Derivations;
  readonly #deps: FallbackDeps;
  /** One map for each resolver. */
  readonly #decisions: Map<string, TimedDecision<unknown>>[] = [];
  #changed = new Set<ObjectKey>();

  constructor(graph: Derivations, store: Store, ledger: Ledger, retain: boolean) {
    this.#graph = graph;
    this.alarms = new Alarms(graph);
    this.secrets = graph.memo('secret', (key) => {
      const secret = store.all('Secret').get(key);
      if (!secret) return 'missing';
      return secret.content ? (secret as FetchedSecret) : 'unread';
    });
    this.#deps = {
      store,
      ledger,
      retain,
      readSecret: (namespace, name) => this.secrets.get(objectKey('Secret', namespace, name)),
      hasPassed: (time) => this.hasPassed(time),
    };
  }

  onDemand<K extends Kind, T extends Draft>(
    name: string,
    policy: Policy<K, T>,
    draft: Drafter<K, T>,
  ): Memo<Decision<T>> {
    return this.#follow(this.#graph.memo(name, (key) => decide(this.#deps, key as ObjectKey, policy, draft)));
  }

  forAll<K extends Kind, T extends Draft>(
    name: string,
    policy: Policy<K, T>,
    draft: Drafter<K, T>,
  ): Collection<Decision<T>> {
    const objects = policy.kinds.map((kind) => this.#deps.store.all(kind));
    return this.#follow(
      this.#graph.each(name, objects, (_, key) => decide(this.#deps, key as ObjectKey, policy, draft)),
    );
  }

  wasGlobal(key: ObjectKey): boolean {
    return this.#deps.ledger.globals.get(key) !== undefined;
  }

  hasPassed(time: number): boolean {
    return this.alarms.hasPassed(time);
  }

  /** The objects whose decision changed since this was last asked. */
  takeChanged(): Set<ObjectKey> {
    const changed = this.#changed;
    this.#changed = new Set();
    return changed;
  }

  isSettling(key: ObjectKey): boolean {
    return this.#decisionsOn(key).some(({ settling }) => settling);
  }

  /** The snapshot that the configuration was made from. */
  inEffect(key: ObjectKey): InEffect | undefined {
    const decisions = this.#decisionsOn(key);
    const decision =
      decisions.find(({ served }) => served !== undefined) ?? decisions.find(({ mode }) => mode === 'close');
    const closed = decision?.mode === 'close';
    const inPart = closed && decision.faults.every(({ rules }) => rules !== undefined);
    const closedRules =
      inPart && [...new Set(decision.faults.flatMap(({ rules = [] }) => rules))].sort((a, b) => a - b);
    return decision?.snapshot && { key, snapshot: decision.snapshot, closed, ...(closedRules && { closedRules }) };
  }

  hold(key: ObjectKey): Hold | undefined {
    for (const { mode, faults, snapshot } of this.#decisionsOn(key)) {
      if (mode === 'use' || faults.length === 0) continue;
      const served = mode === 'substitute' && snapshot ? { servedGeneration: snapshot.object.generation } : {};
      return { key, state: HOLD_STATES[mode], faults, ...served };
    }
    return undefined;
  }

  #decisionsOn(key: ObjectKey): TimedDecision<unknown>[] {
    return this.#decisions.flatMap((decisions) => decisions.get(key) ?? []);
  }

  #follow<F extends Observed<TimedDecision<unknown>>>(family: F): F {
    const decisions = new Map<string, TimedDecision<unknown>>();
    this.#decisions.push(decisions);
    family.onChange((key, decision) => {
      if (decision) decisions.set(key, decision);
      else decisions.delete(key);
      this.#changed.add(key as ObjectKey);
    });
    return family;
  }
}
