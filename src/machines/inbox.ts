import type { Change } from '../model/changes.ts';
import { digestOf } from '../model/digest.ts';
import { objectKey, parseKey, type ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import type { Compiler } from './compiler.ts';
import type { Caller } from './effect-dispatcher.ts';

/** These matter to a fleet through what refers to them. Every dedicated fleet hears of all, and most use none. */
const REFERRED_TO: readonly Kind[] = ['KongPlugin', 'Service', 'EndpointSlice', 'Secret', 'ConfigMap'];
const PERIOD_MS = 500;

export interface InboxState {
  readonly changes: readonly Change[];
  readonly dueAt: number | undefined;
}

/**
 * Keeps a dedicated fleet's changes for a moment, if they are to objects that it does not read. Each fleet takes them
 * at its own point in the period, so one tenant's edit does not make all fleets compile in one step.
 */
export class Inbox implements Caller {
  dueAt: number | undefined;
  #changes: Change[] = [];
  readonly #keys = new Set<ObjectKey>();
  readonly #offsetMs: number;
  readonly #compiler: Compiler;
  readonly #deliver: (changes: readonly Change[], at: number) => void;

  constructor(fleet: string, compiler: Compiler, deliver: (changes: readonly Change[], at: number) => void) {
    this.#offsetMs = Number.parseInt(digestOf(fleet).slice(0, 4), 16) % PERIOD_MS;
    this.#compiler = compiler;
    this.#deliver = deliver;
  }

  /** One change that cannot wait brings all the earlier ones with it, so the fleet sees them in order. */
  add(changes: readonly Change[], mayWait: boolean, at: number): void {
    this.#keep(changes);
    if (!mayWait || changes.some((change) => this.#isNeeded(change))) this.due(at);
    else if (changes.length > 0) this.dueAt ??= at + PERIOD_MS - ((at + this.#offsetMs) % PERIOD_MS);
  }

  due(at: number): void {
    const changes = this.#changes;
    this.#changes = [];
    this.#keys.clear();
    this.dueAt = undefined;
    if (changes.length > 0) this.#deliver(changes, at);
  }

  answered(): void {}

  has(key: ObjectKey): boolean {
    return this.#keys.has(key);
  }

  save(): InboxState {
    return { changes: [...this.#changes], dueAt: this.dueAt };
  }

  restore({ changes, dueAt }: InboxState): void {
    this.#keep(changes);
    this.dueAt = dueAt;
  }

  #keep(changes: readonly Change[]): void {
    for (const change of changes) {
      this.#changes.push(change);
      this.#keys.add(change.key);
    }
  }

  #isNeeded(change: Change): boolean {
    const { store, graph } = this.#compiler;
    const isRead = (key: ObjectKey): boolean =>
      graph.neighbours({ family: parseKey(key).kind, key }, 'readers').length > 0;
    // Endpoints are read through an index by Service.
    const services = [store.get(change.key), change.deleted ? undefined : change.object].flatMap((object) =>
      object?.kind === 'EndpointSlice' ? objectKey('Service', object.namespace, object.serviceName ?? '') : [],
    );
    return !REFERRED_TO.includes(parseKey(change.key).kind) || [change.key, ...services].some(isRead);
  }
}
