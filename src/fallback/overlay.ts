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
import type { Court, Ruling } from './decide.ts';
import type { Ledger } from './ledger.ts';

const HOLD_STATES = { substitute: 'retained', close: 'closed', omit: 'waiting' } as const;

/** Decides for each object whether to use, substitute, close or omit it, and keeps account of what it decided. */
export class FallbackOverlay implements Overlay {
  readonly secrets: Memo<FetchedSecret | 'missing' | 'unread'>;
  readonly alarms: Alarms;
  readonly #graph: Derivations;
  readonly #court: Court;
  /** One map for each resolver. */
  readonly #rulings: Map<string, Ruling<unknown>>[] = [];
  #changed = new Set<ObjectKey>();

  constructor(graph: Derivations, store: Store, ledger: Ledger, retain: boolean) {
    this.#graph = graph;
    this.alarms = new Alarms(graph);
    this.secrets = graph.memo('secret', (key) => {
      const secret = store.all('Secret').get(key);
      if (!secret) return 'missing';
      return secret.content ? (secret as FetchedSecret) : 'unread';
    });
    this.#court = {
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
    return this.#follow(this.#graph.memo(name, (key) => decide(this.#court, key as ObjectKey, policy, draft)));
  }

  forAll<K extends Kind, T extends Draft>(
    name: string,
    policy: Policy<K, T>,
    draft: Drafter<K, T>,
  ): Collection<Decision<T>> {
    const objects = policy.kinds.map((kind) => this.#court.store.all(kind));
    return this.#follow(
      this.#graph.each(name, objects, (_, key) => decide(this.#court, key as ObjectKey, policy, draft)),
    );
  }

  wasGlobal(key: ObjectKey): boolean {
    return this.#court.ledger.globals.get(key) !== undefined;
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
    return this.#rulingsOn(key).some(({ settling }) => settling);
  }

  /** The edition that the configuration was made from. */
  inEffect(key: ObjectKey): InEffect | undefined {
    const rulings = this.#rulingsOn(key);
    const ruling = rulings.find(({ served }) => served !== undefined) ?? rulings.find(({ mode }) => mode === 'close');
    const closed = ruling?.mode === 'close';
    const inPart = closed && ruling.faults.every(({ rules }) => rules !== undefined);
    return ruling?.edition && { key, edition: ruling.edition, closed, ...(inPart && { inPart }) };
  }

  hold(key: ObjectKey): Hold | undefined {
    for (const { mode, faults, edition } of this.#rulingsOn(key)) {
      if (mode === 'use' || faults.length === 0) continue;
      const served = mode === 'substitute' && edition ? { servedGeneration: edition.object.generation } : {};
      return { key, state: HOLD_STATES[mode], faults, ...served };
    }
    return undefined;
  }

  #rulingsOn(key: ObjectKey): Ruling<unknown>[] {
    return this.#rulings.flatMap((rulings) => rulings.get(key) ?? []);
  }

  #follow<F extends Observed<Ruling<unknown>>>(family: F): F {
    const rulings = new Map<string, Ruling<unknown>>();
    this.#rulings.push(rulings);
    family.onChange((key, ruling) => {
      if (ruling) rulings.set(key, ruling);
      else rulings.delete(key);
      this.#changed.add(key as ObjectKey);
    });
    return family;
  }
}
