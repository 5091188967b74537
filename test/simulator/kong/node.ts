import type { Profile } from '../../../src/model/plan.ts';
import type { Holdings } from '../../../src/sandbox/gateway/config/holdings.ts';
import type { Config } from '../../../src/sandbox/gateway/config/schemas.ts';
import type { Probe } from '../probes.ts';
import type { Scene } from '../scene.ts';
import { sketch } from './sketch.ts';
import { NO_CONFIG, Worker } from './worker.ts';

/** Where the sender of a post stood when it sent it. */
export interface Sender {
  readonly name: string;
  /** The hash that it had last heard from the node. */
  readonly expects: string | undefined;
  /** Its calls to the API server had just been failing or slow. */
  readonly cutOff: boolean;
}

/** Which versions of the manifests could be in effect when a post was sent. See `InEffect`. */
export interface Basis {
  readonly moment: number;
  readonly floors: readonly number[];
}

export interface Load {
  readonly config: Config;
  readonly hash?: string;
  /** Present if it came by a delta. */
  readonly holdings?: Holdings;
  /** Absent for an empty node, and for an outsider's post. */
  readonly sender?: Sender;
  readonly basis?: Basis;
}

/** A wait stands in for a marker that cannot be read, and covers a reload of this length. */
const LONGEST_UNSEEN_RELOAD_MS = 200;

const EMPTY: Load = { config: NO_CONFIG };

/** A DB-less Kong node without sockets: what it has stored, and how its workers catch up with that. */
export class ModelNode {
  readonly name: string;
  readonly url: string;
  readonly flavor: Profile['flavor'];
  readonly takesDeltas: boolean;
  readonly markerReadable: boolean;
  readonly loadMs: number;
  readonly earlier: (Load & { readonly at: number })[] = [];
  stored = EMPTY;
  workers: Worker[] = [];
  running = false;
  /** Admin API calls wait until then. */
  hungUntil = 0;
  /** Holds up the next post by so long. */
  nextPostDelayMs = 0;
  /** When the posts so far will all have arrived, unless it hangs. */
  lastPostLandsAt = 0;
  /** Counts its starts and stops, which end whatever was under way. */
  life = 0;
  /** Hears of each change in what it would answer. `replaced` is what it held before a store. */
  onChange: (replaced?: Load) => void = () => {};
  /** Hears of each edit of a live router, with the requests that it bears on. */
  onEdit: (worker: Worker, probes: readonly Probe[]) => void = () => {};
  readonly #scene: Scene;
  readonly #reloading = new Set<Worker>();

  constructor(scene: Scene, name: string, url: string, flavor: Profile['flavor'], takesDeltas: boolean) {
    this.#scene = scene;
    this.name = name;
    this.url = url;
    this.flavor = flavor;
    this.takesDeltas = takesDeltas;
    scene.flavors.add(flavor);
    this.markerReadable = scene.dice.chance(0.9);
    this.loadMs = scene.dice.pick([20, 80, 300]);
  }

  /** The flavor whose matches it can be given. Look-ahead needs `traditional` on every node. */
  get sayable(): Profile['flavor'] {
    return this.flavor === 'traditional' && this.#scene.flavors.size > 1 ? 'traditional_compatible' : this.flavor;
  }

  get reloading(): boolean {
    return this.#reloading.size > 0;
  }

  start(): void {
    this.workers = Array.from({ length: this.#scene.setup.workers }, () => new Worker(this.flavor));
    this.#beginLife(true);
  }

  stop(): void {
    this.workers = [];
    this.#beginLife(false);
  }

  store(load: Load): void {
    const replaced = this.stored;
    const from = load.sender?.name ?? 'an outsider';
    this.#scene.tell(this.name, () => `stores ${load.hash?.slice(0, 6)} from ${from}: ${sketch(load.config)}`);
    this.stored = load;
    this.earlier.push({ ...load, at: this.#scene.clock.now() });
    for (const worker of this.workers) {
      if (load.holdings) worker.switchTo(load.config);
      else if (!this.#reloading.has(worker)) void this.#reload(worker);
    }
    this.onChange(replaced);
  }

  #beginLife(running: boolean): void {
    this.life++;
    this.running = running;
    this.stored = EMPTY;
    this.hungUntil = 0;
    this.#reloading.clear();
    this.onChange();
  }

  /** Each part of a reload reads whatever is stored by then. */
  async #reload(worker: Worker): Promise<void> {
    const { clock, dice } = this.#scene;
    const thirdMs = Math.min(this.loadMs, this.markerReadable ? Infinity : LONGEST_UNSEEN_RELOAD_MS / 3);
    const pause = async (share: number): Promise<boolean> => {
      await clock.sleep(Math.floor(dice.between(thirdMs / 3, thirdMs) * share));
      return this.#reloading.has(worker);
    };
    this.#reloading.add(worker);
    while (await pause(1)) {
      const { config } = this.stored;
      const { puts, removals } = worker.editsTowards(config);
      const edits = [...dice.shuffled(puts), ...dice.shuffled(removals)];
      const share = 1 / edits.length;
      for (const edit of this.flavor === 'traditional' ? [] : edits.splice(0)) {
        if (!(await pause(share))) return;
        this.onEdit(worker, edit());
      }
      if (!(await pause(1 / 2))) return;
      for (const edit of edits) edit();
      worker.loaded = this.stored.config;
      if (config === worker.loaded) this.#reloading.delete(worker);
      if (!this.reloading) this.#scene.tell(this.name, 'has reloaded');
      this.onChange();
      if (!this.#reloading.has(worker)) return;
    }
  }
}
