import type { Fleet } from '../../machines/fleet.ts';
import { concerns } from '../../machines/fleets/dedicated.ts';
import { messageOf } from '../../model/failure.ts';
import type { Input } from '../../model/inputs.ts';
import { keyOf, type ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { isRoute, pickNode, Preview } from '../../query/index.ts';
import type { Cancel } from '../clock.ts';
import type { ShellDeps } from '../deps.ts';

/** Few enough that the live core never waits long for its turn. */
const SLICE_SIZE = 100;
/** Lets the live core compile a change and begin its push before the work is repeated here. */
const LAG_MS = 250;

type AdmissionCacheDeps = Pick<ShellDeps, 'core' | 'clock' | 'log'>;

/** Keeps a preview up to date with one fleet's objects as the cluster has them, paused edits included. */
export class AdmissionCache {
  readonly fleet: Fleet;
  readonly #deps: AdmissionCacheDeps;
  readonly #preview: Preview;
  readonly #staleOthers = new Set<ObjectKey>();
  /** Updated last, or each would be translated again for every Service and plugin that follows it. */
  readonly #staleRoutes = new Set<ObjectKey>();
  #loaded = false;
  #cancel: Cancel | undefined;

  constructor(deps: AdmissionCacheDeps, fleet: Fleet) {
    this.fleet = fleet;
    this.#deps = deps;
    this.#preview = new Preview(fleet.settings);
    for (const object of fleet.store.objects()) this.#markStale(keyOf(object));
  }

  /** False for an object that cannot affect this fleet. */
  concerns(object: ClusterObject): boolean {
    const { dedicated } = this.fleet.settings;
    return !dedicated || concerns(dedicated, object);
  }

  observe(input: Input): void {
    for (const { key } of input.type === 'objects' ? input.changes : []) this.#markStale(key);
    const { clock } = this.#deps;
    if (this.#backlog > 0) this.#cancel ??= clock.at(clock.now() + LAG_MS, () => this.#catchUp());
  }

  /** Undefined while not everything is loaded, or while catching up would delay the live core. */
  current(): Preview | undefined {
    if (!this.#isLoaded() || this.#backlog > SLICE_SIZE) return undefined;
    // The core drops an unused Secret's content without any input, and the vault then forgets it.
    for (const key of this.#preview.fetchedSecrets()) {
      const secret = this.#deps.core.brake.edits.of(key).latest;
      if (!secret || !('content' in secret)) this.#markStale(key);
    }
    while (this.#updateSlice());
    return this.#preview;
  }

  close(): void {
    this.#cancel?.();
  }

  get #backlog(): number {
    return this.#staleOthers.size + this.#staleRoutes.size;
  }

  #markStale(key: ObjectKey): void {
    // Endpoints change all the time, and no verdict depends on them.
    if (!key.startsWith('EndpointSlice/')) (isRoute(key) ? this.#staleRoutes : this.#staleOthers).add(key);
  }

  #isLoaded(): boolean {
    return (this.#loaded ||= this.#deps.core.view().fleets.every(({ compiling }) => compiling !== 'loading'));
  }

  #catchUp(): void {
    const { clock, log } = this.#deps;
    this.#cancel = undefined;
    try {
      if (this.#isLoaded() && this.#updateSlice()) this.#cancel = clock.soon(() => this.#catchUp());
    } catch (error) {
      log.error({ logger: 'webhook' }, `Falling behind because of a bug in Lockstep: ${messageOf(error)}`);
    }
  }

  /** Returns whether more is left. */
  #updateSlice(): boolean {
    const { core, clock } = this.#deps;
    const slice = new Map<ObjectKey, ClusterObject | undefined>();
    for (const stale of [this.#staleOthers, this.#staleRoutes]) {
      for (const key of stale) {
        if (slice.size === SLICE_SIZE) break;
        const object = core.brake.edits.of(key).latest;
        slice.set(key, object && this.concerns(object) ? object : undefined);
        stale.delete(key);
      }
    }
    const profile = pickNode(this.fleet)?.plan?.profile;
    if (profile) this.#preview.setProfile(profile);
    this.#preview.update(slice, clock.now());
    return this.#backlog > 0;
  }
}
