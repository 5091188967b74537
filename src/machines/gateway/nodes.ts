import { dequal } from 'dequal/lite';
import type { Member, NodeFacts } from '../../model/node.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import type { FleetFacts } from '../../model/translation.ts';
import { ActorRunner } from '../actor-runner.ts';
import type { SyncEvents } from '../config-sync/events.ts';
import type { EffectDispatcher } from '../effect-dispatcher.ts';
import type { Vetter } from '../rollout/context.ts';
import type { GatewayReport } from './context.ts';
import { addressOf } from './context.ts';
import { gatewayMachine } from './machine.ts';
import type { GatewayMachine } from './machine.ts';
import { isInService } from './policy.ts';
import type { FleetAccess } from './policy.ts';
import { activityOf, isEstablished, lifecycleOf, progressOf, takesTraffic } from './summary.ts';
import type { GatewaySnapshot } from './summary.ts';

export type GatewayRunner = ActorRunner<GatewayMachine>;

type Summary = Pick<FleetFacts, 'profiles' | 'listeners'>;

export interface NodesOptions {
  readonly fleet: string;
  readonly dispatcher: EffectDispatcher;
  readonly access: Omit<FleetAccess, 'hasRoom'>;
  /** How many nodes may reload at once while they take traffic. */
  readonly maxReloading: number;
  readonly probeIntervalMs: number;
  readonly onJoin: (node: GatewayRunner, at: number) => void;
  readonly onStep: (node: GatewayRunner, reports: readonly GatewayReport[], at: number) => void;
}

/** A fleet's gateway actors. They are roots in a map, as XState's spawn and stop cost as much as there are children. */
export class Nodes {
  readonly #options: NodesOptions;
  readonly #machine: GatewayMachine;
  readonly #actors = new Map<string, GatewayRunner>();
  /** Only a cache: it is asked for at every step, and hardly ever changes. */
  #summary: { readonly of: readonly NodeFacts[]; readonly facts?: Summary | undefined } = { of: [] };

  constructor(options: NodesOptions) {
    this.#options = options;
    this.#machine = gatewayMachine({ ...options.access, hasRoom: (id) => this.#hasRoom(id) });
  }

  get(id: string): GatewayRunner | undefined {
    return this.#actors.get(id);
  }

  get all(): GatewayRunner[] {
    return [...this.#actors.values()];
  }

  get snapshots(): GatewaySnapshot[] {
    return this.all.map(({ snapshot }) => snapshot);
  }

  setMembers(members: readonly Member[], at: number): void {
    const { onJoin } = this.#options;
    const ids = new Set(members.map(({ id }) => id));
    for (const [id, actor] of this.#actors) {
      if (ids.has(id)) continue;
      this.#actors.delete(id);
      actor.send({ type: 'removed' }, at);
      actor.close();
    }
    for (const member of members) {
      const known = this.#actors.get(member.id);
      if (known && !dequal(known.context.member, member)) known.send({ type: 'member', member }, at);
      if (known) continue;
      const actor = this.add(member);
      onJoin(actor, at);
      actor.send({ type: 'start' }, at);
    }
  }

  add(member: Member): GatewayRunner {
    const { fleet, dispatcher, probeIntervalMs, onStep } = this.#options;
    const actor: GatewayRunner = new ActorRunner(this.#machine, {
      name: `${fleet}/gateway/${member.id}`,
      dispatcher,
      input: { fleet, member, probeIntervalMs },
      onStep: (reports, at) => onStep(actor, reports, at),
    });
    this.#actors.set(member.id, actor);
    return actor;
  }

  /** Lets queued nodes push while there is room, starting with the one that has gone longest without. */
  giveTurns(at: number): void {
    const lastPush = ({ context }: GatewayRunner): number => context.attempt?.startedAt ?? 0;
    const queued = this.all.filter(({ snapshot }) => snapshot.hasTag('queued'));
    for (const actor of queued.sort((a, b) => lastPush(a) - lastPush(b))) {
      if (this.#hasRoom(actor.context.member.id)) actor.send({ type: 'turn' }, at);
    }
  }

  progress(): SyncEvents['nodes.progressed'] {
    const { snapshots } = this;
    return {
      progress: snapshots.filter(takesTraffic).map(progressOf),
      describing: snapshots.some(
        ({ context }) => !context.member.terminating && (!!context.facts || !context.lastError),
      ),
    };
  }

  /** The incompatible nodes, if no other node has a configuration. */
  stranded(): string[] {
    const { snapshots } = this;
    return snapshots.some(isEstablished)
      ? []
      : snapshots.flatMap(({ context }) => (context.mismatch ? context.member.id : []));
  }

  /** An idle node answers soonest. An empty one is used only if no node has a configuration. */
  vetter(): Vetter | undefined {
    const { snapshots } = this;
    const established = snapshots.filter(isEstablished);
    const able = (established.length > 0 ? established : snapshots).filter(
      (snapshot) =>
        lifecycleOf(snapshot) === 'ready' && activityOf(snapshot) !== 'incompatible' && !snapshot.context.leftAlone,
    );
    const { context } = able.find((snapshot) => activityOf(snapshot) === 'serving') ?? able[0] ?? {};
    return context?.facts && { node: addressOf(context), facts: context.facts };
  }

  /** Nothing while no node has described itself. */
  facts(): Summary | undefined {
    const described = this.#described();
    const { of } = this.#summary;
    if (described.length !== of.length || described.some((facts, place) => facts !== of[place]))
      this.#summary = { of: described, facts: described.length > 0 ? summarise(described) : undefined };
    return this.#summary.facts;
  }

  /** Empty until every Ready node has reported its signature, since a partial list would lift quarantines. */
  signatures(): string[] {
    const undescribed = this.snapshots.some(
      ({ context: { member, facts } }) => !member.terminating && member.serving && !facts,
    );
    return undescribed ? [] : sortedUnique(this.#described().map(({ signature }) => signature));
  }

  #hasRoom(id: string): boolean {
    const { maxReloading } = this.#options;
    if (maxReloading >= this.#actors.size) return true;
    const reloading = this.snapshots.filter(
      (snapshot) => snapshot.context.member.id !== id && snapshot.hasTag('reloading') && isInService(snapshot.context),
    );
    return reloading.length < maxReloading;
  }

  #described(): NodeFacts[] {
    return this.snapshots.flatMap((snapshot) =>
      lifecycleOf(snapshot) === 'terminating' ? [] : (snapshot.context.facts ?? []),
    );
  }
}

function summarise(described: readonly NodeFacts[]): Summary {
  const profiles = described.map(({ profile }) => profile);
  const listeners = described.flatMap((facts) => facts.listeners.map(({ ip: _, ...listener }) => listener));
  return {
    profiles: distinct(profiles, ({ id }) => id),
    listeners: distinct(listeners, (listener) => JSON.stringify(listener)),
  };
}

function distinct<T>(values: readonly T[], keyOf: (value: T) => string): T[] {
  const byKey = new Map(values.map((value) => [keyOf(value), value]));
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, value]) => value);
}
