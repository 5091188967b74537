import type { Change } from '../model/changes.ts';
import { digestOf } from '../model/digest.ts';
import { objectKey, parseKey, type ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import type { Compiler } from './compiler.ts';
import type { Caller } from './effect-dispatcher.ts';

/** These matter to a fleet through what refers to them. Every dedicated fleet hears of all, and most use none. */
const REFERRED_TO: readonly Kind[] = ['KongPlugin', 'Service', 'EndpointSlice', 'Secret', 'ConfigMap'];
const PERIOD_MS = 500;

export interface InboxOptions {
  readonly fleet: string;
  /** Absent for the shared fleet, whose changes never wait. */
  readonly gateway: { readonly namespace: string } | undefined;
  readonly compiler: Compiler;
  readonly isLoaded: () => boolean;
  readonly deliver: (changes: readonly Change[], at: number) => void;
}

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
  readonly #options: InboxOptions;

  constructor(options: InboxOptions) {
    this.#offsetMs = Number.parseInt(digestOf(options.fleet).slice(0, 4), 16) % PERIOD_MS;
    this.#options = options;
  }

  /** One change that cannot wait brings all the earlier ones with it, so the fleet sees them in order. */
  add(changes: readonly Change[], at: number): void {
    this.#keep(changes);
    if (!changes.every((change) => this.#mayWait(change))) this.due(at);
    else if (changes.length > 0) this.dueAt ??= at + PERIOD_MS - ((at + this.#offsetMs) % PERIOD_MS);
  }

  due(at: number): void {
    const changes = this.#changes;
    this.#changes = [];
    this.#keys.clear();
    this.dueAt = undefined;
    if (changes.length > 0) this.#options.deliver(changes, at);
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

  #mayWait(change: Change): boolean {
    const { gateway, compiler, isLoaded } = this.#options;
    const { store, graph } = compiler;
    // Until a compilation has ended, nobody knows what it will read.
    if (!gateway || !isLoaded() || !graph.upToDate) return false;
    const { kind, namespace } = parseKey(change.key);
    // The Gateway's own Services and CA certificates are found by label, and endpoints by their Service.
    if (!REFERRED_TO.includes(kind) || namespace === gateway.namespace) return false;
    const services = [store.get(change.key), change.deleted ? undefined : change.object].flatMap((object) =>
      object?.kind === 'EndpointSlice' ? objectKey('Service', namespace, object.serviceName ?? '') : [],
    );
    return [change.key, ...services].every((key) => !graph.isRead({ family: parseKey(key).kind, key }));
  }
}
