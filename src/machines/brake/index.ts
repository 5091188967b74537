import type { SavedPause } from '../../model/brake.ts';
import type { Change } from '../../model/changes.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Settings } from '../../model/settings.ts';
import type { PauseView } from '../../model/view.ts';
import type { Fleets } from '../fleets/index.ts';
import { ActorRunner } from '../actor-runner.ts';
import type { ActorState } from '../actor-runner.ts';
import type { EffectDispatcher } from '../effect-dispatcher.ts';
import { HeldEdits } from './held-edits.ts';
import type { HeldEdit } from './held-edits.ts';
import { brakeMachine } from './machine.ts';

export interface BrakeState {
  readonly actor: ActorState;
  readonly edits: readonly HeldEdit[];
  readonly version: number;
  readonly found: SavedPause | undefined;
}

/** Stands between the watches and the fleets, and does what the brake's statechart says. */
export class Brake {
  readonly actor: ActorRunner<typeof brakeMachine>;
  readonly #settings: Settings;
  readonly #fleets: Fleets;
  readonly #edits: HeldEdits;
  /** What the brake's Secret holds. */
  #found: SavedPause | undefined;

  constructor(settings: Settings, dispatcher: EffectDispatcher, fleets: Fleets) {
    this.#settings = settings;
    this.#fleets = fleets;
    this.#edits = new HeldEdits((key) => fleets.object(key));
    this.actor = new ActorRunner(brakeMachine, {
      name: 'brake',
      dispatcher,
      input: { place: settings.brake },
      onStep: (orders, at) => {
        for (const { type } of orders) {
          if (type === 'rewind') this.#rewind(at);
          if (type === 'release') fleets.applyChanges(this.#edits.release(), at);
        }
      },
    });
  }

  get loaded(): boolean {
    return this.actor.snapshot.matches('loaded');
  }

  /** Why a restart would let some held edits through. */
  get trouble(): string | undefined {
    const { saveError, unsaved } = this.actor.context;
    if (!this.#paused) return undefined;
    if (saveError) return saveError.message;
    return unsaved.length > 0 ? `there is no room for ${unsaved.slice(0, 3).map(describeKey).join(', ')}` : undefined;
  }

  /** An object as it was, if an edit to it is held. */
  original(key: ObjectKey): ClusterObject | undefined {
    return this.#edits.original(key);
  }

  applyChanges(changes: readonly Change[], at: number): void {
    const pass = (change: Change): Change[] => (this.#isEdit(change) ? this.#edits.hold(change) : [change]);
    this.#fleets.applyChanges(this.#paused ? changes.flatMap(pass) : changes, at);
  }

  /** A standby may have let an edit through that the leader held, as they hear of the pause at different times. */
  load(found: SavedPause | undefined, at: number): void {
    this.#found = found;
    if (found) this.actor.send({ type: 'found' }, at);
    if (this.#paused && !this.actor.context.leading) this.#rewind(at);
  }

  endStep(everythingListed: () => boolean, at: number): void {
    if (!this.loaded && everythingListed()) this.actor.send({ type: 'listed' }, at);
    const { reason, toSave } = this.actor.context;
    const wanted = this.#paused && this.#edits.size > 0 ? `${this.#edits.version} ${reason}` : '';
    if (wanted !== toSave) this.actor.send({ type: 'held', toSave: wanted }, at);
  }

  toSave(): SavedPause | undefined {
    const { reason } = this.actor.context;
    return reason !== undefined && this.#edits.size > 0 ? { reason, originals: this.#edits.originals } : undefined;
  }

  /** Every object here whose handles may yet be filled in. */
  objects(): unknown[] {
    return [...this.#edits.all, this.#found];
  }

  view(): PauseView | undefined {
    const { reason, since } = this.actor.context;
    if (reason === undefined || since === undefined) return undefined;
    return { reason, since, heldEdits: this.#edits.all.map(({ key }) => key) };
  }

  save(): BrakeState {
    return { actor: this.actor.save(), edits: this.#edits.all, version: this.#edits.version, found: this.#found };
  }

  restore({ actor, edits, version, found }: BrakeState): void {
    this.actor.restore(actor);
    this.#edits.restore(edits, version);
    this.#found = found;
  }

  get #paused(): boolean {
    return this.actor.context.since !== undefined;
  }

  /** Changes to EndpointSlices, the ledgers and the pause's own objects are not edits. A dedicated fleet's ledger ends in a digest. */
  #isEdit({ key }: Change): boolean {
    const { kind, namespace, name } = parseKey(key);
    const { ledger, brake } = this.#settings;
    const names = [name, name.replace(/-[\da-f]{12}$/, '')];
    const isOwn = [ledger, brake].some((own) => own?.namespace === namespace && names.includes(own.name));
    return kind !== 'EndpointSlice' && !(isOwn && (kind === 'Secret' || kind === 'ConfigMap'));
  }

  #rewind(at: number): void {
    if (!this.#found || this.#found.reason !== this.actor.context.reason) return;
    const { reporter } = this.#fleets.shared;
    this.#fleets.applyChanges(
      this.#edits.rewind(this.#found.originals, (key) => reporter.stored(key)),
      at,
    );
  }
}
