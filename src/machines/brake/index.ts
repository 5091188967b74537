import { dequal } from 'dequal/lite';
import type { Order, SavedPause } from '../../model/brake.ts';
import type { Change } from '../../model/changes.ts';
import type { HistoryUpdate } from '../../model/history.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Settings } from '../../model/settings.ts';
import type { PauseView } from '../../model/view.ts';
import { ActorRunner } from '../actor-runner.ts';
import type { ActorState } from '../actor-runner.ts';
import type { EffectDispatcher } from '../effect-dispatcher.ts';
import type { Fleets } from '../fleets/index.ts';
import type { Versions } from '../preview.ts';
import { isListed } from '../watches.ts';
import type { Watches } from '../watches.ts';
import { alwaysFlows, whilePaused } from './flowing.ts';
import { HeldEdits } from './held-edits.ts';
import type { HeldEdit } from './held-edits.ts';
import { History } from './history.ts';
import type { HistoryState } from './history.ts';
import { brakeMachine } from './machine.ts';
import type { BrakeMachine } from './machine.ts';
import { isNewerThan, Recorder } from './recorder.ts';
import type { RecorderState } from './recorder.ts';
import { editedSince, noticeOf, versionsUnder, withUndone } from './versions.ts';

export interface BrakeState {
  readonly actor: ActorState;
  readonly edits: readonly HeldEdit[];
  readonly history: HistoryState;
  readonly recorder: RecorderState;
  readonly rewound: boolean;
}

/** Stands between the watches and the fleets, and does what the brake's statechart says. */
export class Brake {
  readonly actor: ActorRunner<BrakeMachine>;
  readonly history = new History();
  readonly edits: HeldEdits;
  readonly fleets: Fleets;
  readonly #watches: Watches;
  readonly #recorder = new Recorder(this.history);
  #savedPause: SavedPause | undefined;
  /** Some edits cannot be judged until the fleets have loaded. */
  #rewound = false;

  constructor(settings: Settings, dispatcher: EffectDispatcher, fleets: Fleets, watches: Watches) {
    this.fleets = fleets;
    this.#watches = watches;
    this.edits = new HeldEdits(
      (key) => fleets.object(key),
      (key) => fleets.shared.reporter.stored(key),
    );
    this.actor = new ActorRunner(brakeMachine(this.history.pages), {
      name: 'brake',
      dispatcher,
      input: { place: settings.brake },
      onStep: (tasks, at) => {
        for (const { type } of tasks) {
          if (type === 'rewind') this.#rewind(at);
          if (type === 'reread') watches.relist('history', at);
          if (type === 'catch-up') this.#catchUp(at);
          if (type === 'obey') this.#obey(at);
        }
      },
    });
  }

  get loaded(): boolean {
    return this.actor.snapshot.matches('loaded');
  }

  /** It leads, and has loaded everything. */
  get recording(): boolean {
    return this.actor.snapshot.matches({ loaded: { history: 'recording' } });
  }

  get orders(): readonly Order[] {
    return this.actor.context.orders;
  }

  /** Why a restart would lose some of the history. */
  get trouble(): string | undefined {
    const { saveError, unsaved } = this.actor.context;
    if (saveError && (saveError.reason === 'forbidden' || this.orders.length > 0)) return saveError.message;
    const keys = Object.values(unsaved).flat();
    return keys.length > 0 ? `there is no room for ${keys.slice(0, 3).map(describeKey).join(', ')}` : undefined;
  }

  applyChanges(changes: readonly Change[], at: number): void {
    if (!this.loaded) return this.fleets.applyChanges(changes, at);
    const [held, passing]: [ObjectKey[], Change[]] = [[], []];
    for (const change of changes) {
      const { key } = change;
      const object = change.deleted ? undefined : change.object;
      const isEdit = change.deleted ?? object !== undefined;
      this.history.share(key, object);
      if (this.edits.has(key) || (isEdit && this.orders.length > 0 && !alwaysFlows(key))) {
        this.edits.hold(change);
        held.push(key);
      } else {
        passing.push(change);
        if (isEdit) this.#record({ key, served: object, latest: object }, at);
      }
    }
    this.fleets.applyChanges(passing, at);
    if (held.length > 0) this.#serve(versionsUnder(this, this.orders, held, at), at);
    this.#save(at);
  }

  setOrders(orders: readonly Order[], at: number): void {
    if (!dequal(orders, this.orders)) this.actor.send({ type: 'ordered', orders }, at);
  }

  /** A standby may have let an edit through that the leader paused, as they hear of an order at different times. */
  loadHistory(update: HistoryUpdate, at: number): void {
    this.history.load(update, { leading: this.recording });
    if (this.recording || !this.loaded) return;
    const keys = update.items.flatMap((item) => ('key' in item ? item.key : []));
    for (const key of keys) this.history.share(key, this.edits.of(key).latest);
    if (this.orders.length > 0) this.#serveAll(at);
  }

  loadSavedPause(saved: SavedPause | undefined): void {
    if (!this.loaded) this.#savedPause = saved;
  }

  /** Call it before the fleets end their step. */
  endStep(at: number): void {
    if (!this.loaded && this.#watches.neededBy(undefined).every(isListed)) this.#start(at);
    if (this.actor.snapshot.hasTag('rereading') && !this.#watches.relisting) this.actor.send({ type: 'reread' }, at);
  }

  /** Call it after they have. Returns whether it gave them more changes. */
  followFleets(at: number): boolean {
    if (this.recording) this.#recorder.noteServed(this.fleets.all, at);
    const mayJudge = this.#rewound && this.fleets.shared.loaded;
    if (mayJudge) {
      this.#rewound = false;
      this.#serveAll(at);
    }
    this.#save(at);
    return mayJudge;
  }

  /** Everything here whose handles may yet be filled in. */
  holders(): unknown[] {
    return [...this.edits.all, ...this.history.items.map((item) => 'key' in item && item.object), this.#savedPause];
  }

  view(): PauseView | undefined {
    const { orders, since } = this.actor.context;
    const [first] = orders;
    if (!first || since === undefined) return undefined;
    const { reason } = first;
    return {
      reason,
      since: this.history.markOf(reason)?.at ?? since,
      heldEdits: this.edits.all.map(({ key }) => key),
      orders,
    };
  }

  save(): BrakeState {
    const { actor, edits, history } = this;
    return {
      actor: actor.save(),
      edits: edits.all,
      history: history.save(),
      recorder: this.#recorder.save(),
      rewound: this.#rewound,
    };
  }

  restore({ actor, edits, history, recorder, rewound }: BrakeState): void {
    this.history.restore(history);
    this.actor.restore(actor);
    this.edits.restore(edits);
    this.#recorder.restore(recorder);
    this.#rewound = rewound;
  }

  /** Of every object that the cluster, the fleets or the history has. Sorted, so that a replay numbers them alike. */
  #allKeys(): ObjectKey[] {
    const { store } = this.fleets.shared;
    return sortedUnique([
      ...[...store.objects()].map(keyOf),
      ...this.edits.all.map(({ key }) => key),
      ...this.history.keys,
    ]);
  }

  /** A Secret is first heard of when it comes into use, which may be long after it was made. */
  #record(edit: Omit<HeldEdit, 'stored'>, at: number): void {
    if (this.recording)
      this.#recorder.record(edit, at, (object) => object.kind !== 'Secret' || isNewerThan(at, object));
  }

  #start(at: number): void {
    for (const key of this.history.keys) this.history.share(key, this.fleets.object(key));
    this.history.unmarkAllBut(this.orders.map(({ reason }) => reason));
    this.actor.send({ type: 'listed' }, at);
    this.#savedPause = undefined;
  }

  #rewind(at: number): void {
    const { history } = this;
    const saved = this.#savedPause?.reason === this.orders[0]?.reason ? this.#savedPause?.originals : undefined;
    const originals = new Map(saved?.map((original) => [original.key, original]));
    const versions = [...this.#allKeys(), ...originals.keys()].map((key) => {
      const { latest } = this.edits.of(key);
      const isNew = latest && history.versionsOf(key).length === 0 && this.#isUnrecorded(latest, history.last.at);
      const before = originals.get(key) ?? history.asOf(key) ?? { object: isNew ? undefined : latest };
      return [key, whilePaused(before.object, latest)] as const;
    });
    this.#serve(new Map(versions), at);
    this.#serveAll(at);
    this.#rewound = true;
  }

  /** Whether an object that the history lacks was made after the last change that a leader recorded. */
  #isUnrecorded(object: ClusterObject, lastAt: number): boolean {
    return this.history.beginning !== undefined && isNewerThan(lastAt, object);
  }

  #catchUp(at: number): void {
    const { history } = this;
    const { last } = history;
    for (const key of this.#allKeys())
      this.#recorder.record(this.edits.of(key), at, (object) => this.#isUnrecorded(object, last.at));
    if (!history.beginning) history.begin(at);
    this.#obey(at);
  }

  #obey(at: number): void {
    const { history, orders } = this;
    const unmarked = this.recording ? orders.filter(({ reason }) => !history.markOf(reason)) : [];
    for (const { reason } of unmarked) history.mark(reason, at);
    history.unmarkAllBut(orders.map(({ reason }) => reason));
    this.#serveAll(at);
    if (unmarked.length > 0) this.actor.send({ type: 'marked' }, at);
  }

  #serveAll(at: number): void {
    this.#serve(versionsUnder(this, this.orders, editedSince(this, this.orders), at), at);
  }

  #serve(versions: Versions, at: number): void {
    const changes = [...versions].flatMap(([key, version]) => {
      this.#record({ ...this.edits.of(key), served: version }, at);
      return this.edits.serve(key, version, () => noticeOf(this, key)).map((change) => withUndone(this, change));
    });
    this.fleets.applyChanges(changes, at);
  }

  #save(at: number): void {
    if (!this.recording) return;
    const { history } = this;
    history.prune(
      at,
      this.orders.flatMap(({ reason, to }) => to ?? history.markOf(reason)?.number ?? []),
    );
    if (history.pages.takeNews()) this.actor.send({ type: 'recorded' }, at);
  }
}
