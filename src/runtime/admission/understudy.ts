import type { Fleet } from '../../machines/fleet.ts';
import { concerns } from '../../machines/fleets/dedicated.ts';
import { messageOf } from '../../model/failure.ts';
import type { Input } from '../../model/inputs.ts';
import { keyOf, parseKey, type ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Dedication } from '../../model/translation.ts';
import type { Cancel } from '../clock.ts';
import { Rehearsal, type Roster } from '../dry-run/index.ts';
import type { ShellDeps } from '../deps.ts';

/** Few enough that the live core never waits long for its turn. */
const SLICE_SIZE = 100;
/** The live core has done with a change, and begun its push, before this repeats the work. */
const LAG_MS = 250;

const isRoute = (key: ObjectKey): boolean => /Route$|^Ingress$/.test(parseKey(key).kind);

/** Keeps a rehearsal in step with one fleet's objects, which it shares and never changes. */
export class Understudy {
  readonly #surroundings: ShellDeps;
  readonly #roster: Roster;
  readonly #rehearsal: Rehearsal;
  readonly #dedicated: Dedication | undefined;
  /** Routes go last, or each would be drafted again for every Service and plugin that follows it. */
  readonly #behind = [new Set<ObjectKey>(), new Set<ObjectKey>()] as const;
  #loaded = false;
  #cancel: Cancel | undefined;

  constructor(surroundings: ShellDeps, roster: Roster, { settings, store }: Fleet) {
    const { core } = surroundings;
    this.#surroundings = surroundings;
    this.#roster = roster;
    this.#dedicated = settings.dedicated;
    // Where a namespace has a fleet of its own, its plugins are for that one until a route elsewhere names them.
    this.#rehearsal = new Rehearsal(settings, ({ namespace }) =>
      settings.dedicated
        ? settings.dedicated.namespace === namespace
        : !core.fleets.some((fleet) => fleet.settings.dedicated?.namespace === namespace),
    );
    for (const object of store.objects()) this.#fallBehind(keyOf(object));
  }

  /** False for what surely has no bearing on its fleet. */
  concerns(object: ClusterObject): boolean {
    return !this.#dedicated || concerns(this.#dedicated, object);
  }

  observe(input: Input): void {
    for (const { key } of input.type === 'objects' ? input.changes : []) this.#fallBehind(key);
    const { clock } = this.#surroundings;
    if (this.#backlog > 0) this.#cancel ??= clock.at(clock.now() + LAG_MS, () => this.#work());
  }

  /** Undefined while not everything is loaded, or while catching up would hold up the live core. */
  current(): Rehearsal | undefined {
    if (!this.#isLoaded() || this.#backlog > SLICE_SIZE) return undefined;
    // The core lets go of a Secret's content without an input, and the vault then forgets it.
    for (const key of this.#rehearsal.fetchedSecrets()) {
      const secret = this.#surroundings.core.object(key);
      if (!secret || !('content' in secret)) this.#behind[0].add(key);
    }
    while (this.#takeSlice());
    return this.#rehearsal;
  }

  close(): void {
    this.#cancel?.();
  }

  get #backlog(): number {
    return this.#behind[0].size + this.#behind[1].size;
  }

  #fallBehind(key: ObjectKey): void {
    // Endpoints change all the time, and no verdict rests on them.
    if (!key.startsWith('EndpointSlice/')) this.#behind[isRoute(key) ? 1 : 0].add(key);
  }

  #isLoaded(): boolean {
    return (this.#loaded ||= this.#surroundings.core.view().fleets.every(({ compiling }) => compiling !== 'loading'));
  }

  #work(): void {
    const { clock, log } = this.#surroundings;
    this.#cancel = undefined;
    try {
      if (this.#isLoaded() && this.#takeSlice()) this.#cancel = clock.soon(() => this.#work());
    } catch (error) {
      log.error({ logger: 'webhook' }, `Falling behind because of a bug in Lockstep: ${messageOf(error)}`);
    }
  }

  /** Says whether more is left. */
  #takeSlice(): boolean {
    const { core, clock } = this.#surroundings;
    const slice: ObjectKey[] = [];
    for (const keys of this.#behind) {
      for (const key of keys) {
        if (slice.length === SLICE_SIZE) break;
        slice.push(key);
        keys.delete(key);
      }
    }
    const profile = this.#roster.spokesman()?.plan?.profile;
    if (profile) this.#rehearsal.setProfile(profile);
    this.#rehearsal.update(
      slice.map((key) => {
        const object = core.object(key);
        return [key, object && this.concerns(object) ? object : undefined];
      }),
      clock.now(),
    );
    return this.#backlog > 0;
  }
}
