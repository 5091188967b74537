import type { AnyMachineSnapshot } from 'xstate';
import { pauseOfAll } from '../model/brake.ts';
import type { Command } from '../model/commands.ts';
import type { LookUp } from '../model/fleets.ts';
import type { Input } from '../model/inputs.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { SavedLedger } from '../model/ledger.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { Plan } from '../model/plan.ts';
import type { KongError } from '../model/ports/kong.ts';
import { forEachSealed } from '../model/sealed.ts';
import type { Settings } from '../model/settings.ts';
import type { CoreView } from '../model/view.ts';
import { Brake } from './brake/index.ts';
import type { BrakeState } from './brake/index.ts';
import type { Fleet } from './fleet.ts';
import { Fleets } from './fleets/index.ts';
import type { FleetsState } from './fleets/index.ts';
import { ActorRunner } from './actor-runner.ts';
import type { ActorState } from './actor-runner.ts';
import { leadershipMachine } from './leadership.ts';
import { EffectDispatcher } from './effect-dispatcher.ts';
import type { DispatcherState, Transition } from './effect-dispatcher.ts';
import { fleetView, leadershipView, readiness } from './view.ts';
import { watchSpecs } from './watch-specs.ts';
import { isListed, Watches } from './watches.ts';
import type { WatchesState } from './watches.ts';
import { weaknessesOf } from './weaknesses.ts';

export interface Diagnostics {
  readonly successful?: Plan;
  readonly failed?: Plan;
  readonly objections: readonly KongError[];
}

/** Plain data that shares the core's immutable objects, so taking one copies little. */
export interface Checkpoint {
  readonly at: number;
  readonly dispatcher: DispatcherState;
  readonly leadership: ActorState;
  readonly watches: WatchesState;
  readonly fleets: FleetsState;
  readonly brake: BrakeState;
  readonly toldWeaknesses: readonly string[];
  readonly stopping: boolean;
}

/** All of Lockstep's decisions: inputs in, commands out, with no I/O and no clock. The same inputs give the same commands. */
export class Core {
  readonly #settings: Settings;
  readonly #dispatcher = new EffectDispatcher();
  readonly #leadership: ActorRunner<typeof leadershipMachine>;
  readonly #watches: Watches;
  readonly #fleets: Fleets;
  readonly #brake: Brake;
  #toldWeaknesses: readonly string[] = [];
  #stopping = false;
  #now = 0;

  constructor(settings: Settings) {
    const { identity, election } = settings;
    const dispatcher = this.#dispatcher;
    this.#settings = settings;
    // First on the dispatcher, so that a lost Lease is seen before any other deadline of the same moment.
    this.#leadership = new ActorRunner(leadershipMachine, {
      name: 'leadership',
      dispatcher,
      input: { identity, election },
      onStep: (_, at) => this.#shareAuthority(at),
    });
    const watches = (this.#watches = new Watches(dispatcher, identity));
    for (const spec of watchSpecs(settings)) watches.add(spec);
    const everythingListed = (fleet: string): boolean =>
      this.#brake.loaded &&
      watches.neededBy(fleet).every(isListed) &&
      !this.#fleets.provisioners.awaitsCertificates(fleet);
    const beforePause: LookUp = (key) => (this.#brake.edits.has(key) ? this.#brake.edits.of(key).served : undefined);
    this.#fleets = new Fleets({ settings, dispatcher, watches, everythingListed, beforePause });
    this.#brake = new Brake(settings, dispatcher, this.#fleets, watches);
  }

  /** A core that goes on exactly as the one that gave the checkpoint. */
  static restore(settings: Settings, checkpoint: Checkpoint): Core {
    const core = new Core(settings);
    core.#now = checkpoint.at;
    core.#leadership.restore(checkpoint.leadership);
    core.#watches.restore(checkpoint.watches);
    core.#fleets.restore(checkpoint.fleets, checkpoint.at);
    core.#brake.restore(checkpoint.brake);
    core.#dispatcher.restore(checkpoint.dispatcher);
    core.#toldWeaknesses = checkpoint.toldWeaknesses;
    core.#stopping = checkpoint.stopping;
    return core;
  }

  /** Nothing while a fleet is loading, vetting or bisecting: ask again after a later step. */
  checkpoint(): Checkpoint | undefined {
    const fleets = this.#fleets.save();
    if (!fleets) return undefined;
    return {
      at: this.#now,
      dispatcher: this.#dispatcher.save(),
      leadership: this.#leadership.save(),
      watches: this.#watches.save(),
      fleets,
      brake: this.#brake.save(),
      toldWeaknesses: this.#toldWeaknesses,
      stopping: this.#stopping,
    };
  }

  onTransition(listener: (transition: Transition) => void): void {
    this.#dispatcher.onTransition = listener;
  }

  /** For reading only. The shared fleet comes first. */
  get fleets(): readonly Fleet[] {
    return this.#fleets.all;
  }

  /** The fleet with the most to say of an object: one that holds it back, else one that has judged or serves it. */
  fleetOf(key: ObjectKey): Fleet {
    const { all, shared } = this.#fleets;
    const holds = ({ compiler }: Fleet): unknown => compiler.finding(key).hold;
    const serves = ({ compiler }: Fleet): unknown => compiler.finding(key).verdict?.status ?? compiler.uses(key);
    return all.find(holds) ?? all.find(serves) ?? shared;
  }

  /** Every live actor, for reading only. */
  actors(): { readonly name: string; readonly snapshot: AnyMachineSnapshot }[] {
    const ofFleets = this.fleets.flatMap(({ sync, nodes }) => [sync, ...nodes.all]);
    const runners = [
      this.#leadership,
      this.#brake.actor,
      ...this.#watches.all,
      ...ofFleets,
      ...this.#fleets.provisioners.all,
    ];
    return runners.flatMap(({ actors }) => actors.map(({ name, snapshot }) => ({ name, snapshot })));
  }

  step(input: Input): Command[] {
    const { at } = input;
    this.#now = at;
    this.#dispatcher.fireDeadlines(at);
    this.#take(input);
    this.#brake.endStep(at);
    // So that the probes of many fleets do not each cost a pass over all of them.
    const isForCallers = input.type === 'tick' || input.type === 'result' || input.type === 'progress';
    const affected = isForCallers ? this.#fleets.affectedBy(this.#dispatcher.woken) : this.fleets;
    this.#fleets.endStep(at, affected);
    if (this.#brake.followFleets(at)) this.#fleets.endStep(at);
    if (this.#fleets.shared.loaded && !this.#leadership.context.loaded) this.#leadership.send({ type: 'loaded' }, at);
    this.#tellWeaknesses(affected);
    return this.#dispatcher.takeCommands();
  }

  get stopped(): boolean {
    return this.#leadership.snapshot.matches('stopped');
  }

  view(): CoreView {
    return {
      at: this.#now,
      leadership: leadershipView(this.#leadership.snapshot, this.#now),
      readiness: readiness(this.#watches.neededBy(DEFAULT_FLEET), this.#fleets.shared),
      watches: this.#watches.view(),
      weaknesses: weaknessesOf(this.fleets, this.#watches, this.#brake),
      pause: this.#brake.view(),
      savingHistory: this.#brake.actor.snapshot.hasTag('saving'),
      fleets: this.fleets.map(fleetView),
    };
  }

  /** As the fleets have it, which during a pause may not be as the cluster does. */
  object(key: ObjectKey): ClusterObject | undefined {
    return this.#fleets.object(key);
  }

  plan(fleet: string, build: string): Plan | undefined {
    return this.#fleets.get(fleet)?.revisions.build(build)?.plan;
  }

  savedLedger(fleet: string): Required<SavedLedger> {
    const saved = this.#fleets.get(fleet)?.state.saved.toSave(this.#now);
    if (!saved) throw new Error('the ledger was asked for before there was anything to save');
    return saved;
  }

  /** For reading only. */
  get brake(): Brake {
    return this.#brake;
  }

  diagnostics(fleet: string): Diagnostics {
    const found = this.#fleets.get(fleet);
    if (!found) throw new Error(`there is no fleet "${fleet}"`);
    const { revisions } = found;
    const { accepted, rejection } = found.rollout.context;
    return {
      successful: Object.values(revisions.get(accepted)?.plans ?? {})[0],
      failed: revisions.build(rejection?.build)?.plan,
      objections: rejection?.objections ?? [],
    };
  }

  /** Every handle that may yet be filled in. It scans all state. */
  handles(): Set<string> {
    const handles = new Set<string>();
    for (const holder of new Set([...this.fleets.flatMap((fleet) => fleet.holders()), ...this.#brake.holders()])) {
      forEachSealed(holder, ({ $sealed }) => handles.add($sealed));
    }
    return handles;
  }

  get #leading(): boolean {
    return this.#leadership.snapshot.hasTag('leading');
  }

  /** An input for a dedicated fleet that no longer exists is ignored. */
  #take(input: Input): void {
    const { at } = input;
    switch (input.type) {
      case 'started':
        for (const actor of [this.#leadership, ...this.#watches.all]) actor.send({ type: 'start' }, at);
        if ('fixed' in this.#settings.fleet) this.#fleets.setMembers(DEFAULT_FLEET, this.#settings.fleet.fixed, at);
        return;
      case 'stopping':
        this.#stopping = true;
        for (const actor of [this.#leadership, ...this.#watches.all]) actor.send({ type: 'stop' }, at);
        return;
      case 'tick':
        return;
      case 'objects':
        for (const { key } of input.changes) this.#watches.heardOf(key, at);
        return this.#brake.applyChanges(input.changes, at);
      case 'members':
        return this.#fleets.setMembers(input.fleet, input.members, at);
      case 'left-alone':
        return this.#fleets.get(input.fleet)?.leaveAlone(input.pods, at);
      case 'provisioned':
        return this.#fleets.provisioners.observe(input.changes, at);
      case 'ledger':
        return this.#fleets.get(input.fleet)?.loadLedger(input.saved, at);
      case 'brake':
        return this.#brake.setOrders(
          input.reason === undefined ? [] : (input.orders ?? [pauseOfAll(input.reason)]),
          at,
        );
      case 'history':
        return this.#brake.loadHistory(input, at);
      case 'saved-pause':
        return this.#brake.loadSavedPause(input.saved);
      case 'progress':
        return this.#dispatcher.progress(input.id, at);
      case 'result':
        return this.#dispatcher.answer(input.id, input.result, at);
    }
  }

  #shareAuthority(at: number): void {
    const leading = this.#leading;
    this.#fleets.setAuthority({ leading, stopping: this.#stopping }, at);
    if (leading !== this.#brake.actor.context.leading) this.#brake.actor.send({ type: 'leadership', leading }, at);
  }

  /** Once each: a weakness comes and goes with the nodes that show it, and the metric follows that. */
  #tellWeaknesses(fleets: readonly Fleet[]): void {
    for (const weakness of weaknessesOf(fleets, this.#watches, this.#brake)) {
      if (this.#toldWeaknesses.includes(weakness.id)) continue;
      this.#toldWeaknesses = [...this.#toldWeaknesses, weakness.id];
      this.#dispatcher.note({ what: 'weakened', weakness });
    }
  }
}
