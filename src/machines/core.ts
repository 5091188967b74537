import type { AnyMachineSnapshot } from 'xstate';
import type { Command } from '../model/commands.ts';
import type { Input } from '../model/inputs.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { SavedLedger } from '../model/ledger.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import type { Weakness } from '../model/notes.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { Plan } from '../model/plan.ts';
import type { Objection } from '../model/ports/kong.ts';
import { forEachSealed } from '../model/sealed.ts';
import type { Settings } from '../model/settings.ts';
import type { CoreView } from '../model/view.ts';
import { Fleet } from './fleet.ts';
import type { FleetState } from './fleet.ts';
import { activeName } from './gateway/standing.ts';
import { Host } from './host.ts';
import type { HostState } from './host.ts';
import { leadershipMachine } from './leadership.ts';
import { Switchboard } from './switchboard.ts';
import type { SwitchboardState, Transition } from './switchboard.ts';
import { fleetView, isLedgerDenied, readiness, watchView } from './view.ts';
import { watchSpecs } from './watch-specs.ts';
import { watchMachine } from './watch.ts';
import { weaknessesOf } from './weaknesses.ts';

export interface Diagnostics {
  readonly successful?: Plan;
  readonly failed?: Plan;
  readonly objections: readonly Objection[];
}

/** Plain data that shares the core's immutable objects, so taking one copies little. */
export interface Checkpoint {
  readonly at: number;
  readonly board: SwitchboardState;
  readonly leadership: HostState;
  readonly watches: readonly HostState[];
  readonly fleet: FleetState;
  readonly heardAt: readonly (readonly [string, number])[];
  readonly toldWeaknesses: readonly string[];
  readonly stopping: boolean;
}

/** All of Lockstep's decisions: inputs in, commands out, with no I/O and no clock. The same inputs give the same commands. */
export class Core {
  readonly #settings: Settings;
  readonly #board = new Switchboard();
  readonly #leadership: Host<typeof leadershipMachine>;
  readonly #watches: readonly Host<typeof watchMachine>[];
  readonly #fleet: Fleet;
  readonly #heardAt = new Map<string, number>();
  #toldWeaknesses: readonly string[] = [];
  #stopping = false;
  #now = 0;

  constructor(settings: Settings) {
    const { identity, election } = settings;
    const board = this.#board;
    this.#settings = settings;
    // First on the switchboard, so that a lost Lease is seen before any other deadline of the same moment.
    this.#leadership = new Host(leadershipMachine, {
      name: 'leadership',
      board,
      input: { identity, election },
      onStep: (_, at) => this.#shareAuthority(at),
    });
    this.#watches = watchSpecs(settings).map(
      (spec) =>
        new Host(watchMachine, {
          name: `watch/${spec.id}`,
          board,
          input: { spec, seed: identity },
          onStep: (emitted, at) =>
            this.#heardFromWatch(
              spec.id,
              emitted.some(({ note }) => note.what === 'watch-recovered'),
              at,
            ),
        }),
    );
    const listed = (): boolean => this.#watches.every(({ context }) => context.loaded || isLedgerDenied(context));
    this.#fleet = new Fleet(DEFAULT_FLEET, settings, board, listed);
  }

  /** A core that goes on exactly as the one that gave the checkpoint. */
  static restore(settings: Settings, checkpoint: Checkpoint): Core {
    const core = new Core(settings);
    core.#now = checkpoint.at;
    core.#board.restore(checkpoint.board);
    core.#leadership.restore(checkpoint.leadership);
    checkpoint.watches.forEach((state, i) => core.#watches[i]?.restore(state));
    core.#fleet.restore(checkpoint.fleet, checkpoint.at);
    for (const [id, at] of checkpoint.heardAt) core.#heardAt.set(id, at);
    core.#toldWeaknesses = checkpoint.toldWeaknesses;
    core.#stopping = checkpoint.stopping;
    return core;
  }

  /** Nothing while loading, vetting or bisecting: ask again after a later step. */
  checkpoint(): Checkpoint | undefined {
    const fleet = this.#fleet.save();
    if (!fleet) return undefined;
    return {
      at: this.#now,
      board: this.#board.save(),
      leadership: this.#leadership.save(),
      watches: this.#watches.map((watch) => watch.save()),
      fleet,
      heardAt: [...this.#heardAt],
      toldWeaknesses: this.#toldWeaknesses,
      stopping: this.#stopping,
    };
  }

  onTransition(listener: (transition: Transition) => void): void {
    this.#board.onTransition = listener;
  }

  /** For reading only. */
  get fleets(): readonly Fleet[] {
    return [this.#fleet];
  }

  /** Every live actor, for reading only. */
  actors(): { readonly name: string; readonly snapshot: AnyMachineSnapshot }[] {
    const hosts = [this.#leadership, ...this.#watches, this.#fleet.sync, ...this.#fleet.nodes.all];
    return hosts.map(({ name, snapshot }) => ({ name, snapshot }));
  }

  step(input: Input): Command[] {
    this.#now = input.at;
    this.#board.fireDeadlines(input.at);
    this.#take(input);
    this.#fleet.settle(input.at);
    this.#tellWeaknesses();
    return this.#board.takeCommands();
  }

  get stopped(): boolean {
    return this.#leadership.snapshot.matches('stopped');
  }

  view(): CoreView {
    const { value, context } = this.#leadership.snapshot;
    const watches = this.#watches.map(({ snapshot }) => snapshot);
    const contexts = watches.map((watch) => watch.context);
    return {
      at: this.#now,
      leadership: { state: activeName(value), leading: this.#leading, holder: context.lease?.holder || undefined },
      readiness: readiness(this.#settings, contexts, this.#fleet),
      watches: watches.map((watch) => watchView(watch, this.#heardAt.get(watch.context.spec.id))),
      weaknesses: this.#weaknesses(),
      fleets: [fleetView(this.#fleet)],
    };
  }

  object(key: ObjectKey): ClusterObject | undefined {
    return this.#fleet.bench.compiler.store.get(key);
  }

  plan(fleet: string, build: string): Plan | undefined {
    return this.#fleetNamed(fleet).bench.revisions.build(build)?.plan;
  }

  savedLedger(fleet: string): Required<SavedLedger> {
    const saved = this.#fleetNamed(fleet).bench.ledgerToSave(this.#now);
    if (!saved) throw new Error('the ledger was asked for before there was anything to save');
    return saved;
  }

  diagnostics(fleet: string): Diagnostics {
    const { bench, sync } = this.#fleetNamed(fleet);
    const { accepted, refusal } = sync.context;
    return {
      successful: Object.values(bench.revisions.get(accepted)?.plans ?? {})[0],
      failed: bench.revisions.build(refusal?.build)?.plan,
      objections: refusal?.objections ?? [],
    };
  }

  /** Every handle that may yet be filled in. It scans all state. */
  handles(): Set<string> {
    const { compiler, revisions } = this.#fleet.bench;
    const kept = revisions.save();
    const tables = [compiler.ledger.acceptedEditions, ...kept.revisions.map(({ editions }) => editions)];
    const editions = new Set(tables.flatMap((table) => table.flat().map(({ edition }) => edition)));
    const fragments = new Set([...new Set(kept.builds.flatMap(({ plan }) => plan.config))].flat());
    const handles = new Set<string>();
    for (const holder of [...compiler.store.objects(), ...editions, ...fragments]) {
      forEachSealed(holder, ({ $sealed }) => handles.add($sealed));
    }
    return handles;
  }

  get #leading(): boolean {
    return this.#leadership.snapshot.hasTag('leading');
  }

  #take(input: Input): void {
    const { at } = input;
    switch (input.type) {
      case 'started':
        for (const actor of [this.#leadership, ...this.#watches]) actor.send({ type: 'start' }, at);
        if ('fixed' in this.#settings.fleet) this.#fleet.nodes.setMembers(this.#settings.fleet.fixed, at);
        return;
      case 'stopping':
        this.#stopping = true;
        for (const actor of [this.#leadership, ...this.#watches]) actor.send({ type: 'stop' }, at);
        return;
      case 'tick':
        return;
      case 'objects':
        for (const { key } of input.changes) this.#heardOf(key, at);
        return this.#fleet.applyChanges(input.changes, at);
      case 'members':
        return this.#fleetNamed(input.fleet).nodes.setMembers(input.members, at);
      case 'ledger':
        return this.#fleetNamed(input.fleet).loadLedger(input.saved, at);
      case 'progress':
        return this.#board.progress(input.id, at);
      case 'result':
        return this.#board.answer(input.id, input.result, at);
    }
  }

  #fleetNamed(name: string): Fleet {
    if (name !== this.#fleet.name) throw new Error(`there is no fleet "${name}"`);
    return this.#fleet;
  }

  #shareAuthority(at: number): void {
    const leading = this.#leading;
    this.#fleet.setAuthority({ leading, mayPush: !this.#stopping && (leading || 'fixed' in this.#settings.fleet) }, at);
  }

  #heardOf(key: ObjectKey, at: number): void {
    const [kind = '', namespace] = key.split('/');
    this.#heardAt.set(this.#heardAt.has(kind) ? kind : `${kind}/${namespace}`, at);
  }

  /** After an outage the kinds should catch up together, not each after a backoff of its own. */
  #heardFromWatch(id: string, recovered: boolean, at: number): void {
    const watch = this.#watches.find(({ context }) => context.spec.id === id);
    if (watch?.snapshot.matches('watching')) this.#heardAt.set(id, at);
    if (recovered) for (const other of this.#watches) if (other !== watch) other.send({ type: 'nudge' }, at);
  }

  #weaknesses(): Weakness[] {
    const denied = this.#watches.find(({ context }) => isLedgerDenied(context));
    return weaknessesOf(this.#fleet, denied?.context.error?.message);
  }

  /** Once each: a weakness comes and goes with the nodes that show it, and the metric follows that. */
  #tellWeaknesses(): void {
    for (const weakness of this.#weaknesses()) {
      if (this.#toldWeaknesses.includes(weakness.id)) continue;
      this.#toldWeaknesses = [...this.#toldWeaknesses, weakness.id];
      this.#board.note({ what: 'weakened', weakness });
    }
  }
}
