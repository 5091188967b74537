import type { AnyMachineSnapshot } from 'xstate';
import type { Core } from '../../machines/core.ts';
import type { Transition } from '../../machines/effect-dispatcher.ts';
import { redact } from '../../query/index.ts';
import type { Actor, ActorDetail, ActorEvent } from '../api.ts';
import { activePaths } from '../statecharts/definitions.ts';

const EVENTS_KEPT = 50;
const STATES_KEPT = 12;
const ENDED_ACTORS_KEPT = 20;

interface Track {
  actor: Actor;
  context: unknown;
  passed: ActorDetail['passed'];
  /** Oldest first. A repeat replaces the earlier one, so that routine probes push nothing else out. */
  readonly events: Map<string, ActorEvent>;
}

function actorOf(name: string, { machine, value, context }: AnyMachineSnapshot): Actor {
  const { member, fleet } = context as { member?: { name: string }; fleet?: string };
  return { name, label: member?.name ?? name, machine: machine.id, fleet, states: activePaths(value) };
}

const outermostOf = (paths: readonly string[]): string =>
  [...new Set(paths.map((path) => path.split('.')[0]))].join(', ');

/** The recent events of each of a core's actors, from the time it is made. */
export class ActorLog {
  readonly #core: Pick<Core, 'actors'>;
  readonly #tracks = new Map<string, Track>();

  constructor(core: Pick<Core, 'actors'>) {
    this.#core = core;
    this.#catchUp();
  }

  record({ actor: name, event, value, context, at }: Transition): void {
    const track = this.#trackOf(name);
    if (!track) return;
    const { actor, events } = track;
    const states = activePaths(value);
    const left = actor.states.filter((path) => !states.includes(path));
    const entered = states.filter((path) => !actor.states.includes(path));
    const kind = [event, ...left, ...entered].join(' ');
    const count = (events.get(kind)?.count ?? 0) + 1;
    events.delete(kind);
    events.set(kind, { at, count, event, left, entered });
    if (events.size > EVENTS_KEPT) events.delete(events.keys().next().value ?? '');
    track.actor = { ...actor, states };
    track.context = context;
    const state = outermostOf(states);
    if (state !== track.passed.at(-1)?.state) track.passed = [...track.passed, { state, at }].slice(-STATES_KEPT);
  }

  actors(): Actor[] {
    this.#catchUp();
    return [...this.#tracks.values()].map(({ actor }) => actor);
  }

  detail(name: string, at: number): ActorDetail | undefined {
    const track = this.#tracks.get(name);
    if (!track) return undefined;
    const { actor, context, passed, events } = track;
    return { ...actor, at, context: redact(context), passed, events: [...events.values()].reverse() };
  }

  /** A gateway that was gone can come back under its name, and is then a new actor. */
  #trackOf(name: string): Track | undefined {
    if (this.#tracks.get(name)?.actor.states.includes('gone')) this.#tracks.delete(name);
    if (!this.#tracks.has(name)) this.#catchUp();
    return this.#tracks.get(name);
  }

  /** Begins a track for each new actor, and forgets all but the last few that have ended. */
  #catchUp(): void {
    const ended = new Set(this.#tracks.keys());
    for (const { name, snapshot } of this.#core.actors()) {
      if (ended.delete(name)) continue;
      const actor = actorOf(name, snapshot);
      const passed = [{ state: outermostOf(actor.states) }];
      this.#tracks.set(name, { actor, context: snapshot.context, passed, events: new Map() });
    }
    for (const name of [...ended].slice(0, -ENDED_ACTORS_KEPT)) this.#tracks.delete(name);
  }
}
