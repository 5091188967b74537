import { dequal } from 'dequal/lite';
import type { Member, NodeFacts } from '../../model/node.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import type { FleetFacts } from '../../model/translation.ts';
import { Host } from '../host.ts';
import type { Switchboard } from '../switchboard.ts';
import type { GatewayReport } from './context.ts';
import { gatewayMachine } from './machine.ts';
import type { GatewayMachine } from './machine.ts';
import { isInService } from './policy.ts';
import type { FleetAccess } from './policy.ts';
import { lifecycleOf } from './standing.ts';
import type { GatewaySnapshot } from './standing.ts';

export type GatewayHost = Host<GatewayMachine>;

type Summary = Pick<FleetFacts, 'profiles' | 'listeners'>;

export interface NodesOptions {
  readonly fleet: string;
  readonly board: Switchboard;
  readonly access: Omit<FleetAccess, 'hasRoom'>;
  /** How many nodes may reload at once while they take traffic. */
  readonly maxReloading: number;
  readonly probeIntervalMs: number;
  readonly onJoin: (node: GatewayHost, at: number) => void;
  readonly onStep: (node: GatewayHost, reports: readonly GatewayReport[], at: number) => void;
}

/** A fleet's gateway actors. They are roots in a map, as XState's spawn and stop cost as much as there are children. */
export class Nodes {
  readonly #options: NodesOptions;
  readonly #machine: GatewayMachine;
  readonly #hosts = new Map<string, GatewayHost>();
  /** Only a cache: it is asked for at every step, and hardly ever changes. */
  #summary: { readonly of: readonly NodeFacts[]; readonly facts?: Summary | undefined } = { of: [] };

  constructor(options: NodesOptions) {
    this.#options = options;
    this.#machine = gatewayMachine({ ...options.access, hasRoom: (id) => this.#hasRoom(id) });
  }

  get(id: string): GatewayHost | undefined {
    return this.#hosts.get(id);
  }

  get all(): GatewayHost[] {
    return [...this.#hosts.values()];
  }

  get snapshots(): GatewaySnapshot[] {
    return this.all.map(({ snapshot }) => snapshot);
  }

  setMembers(members: readonly Member[], at: number): void {
    const { board, onJoin } = this.#options;
    const ids = new Set(members.map(({ id }) => id));
    for (const [id, host] of this.#hosts) {
      if (ids.has(id)) continue;
      this.#hosts.delete(id);
      host.send({ type: 'removed' }, at);
      board.disconnect(host.name);
    }
    for (const member of members) {
      const known = this.#hosts.get(member.id);
      if (known && !dequal(known.context.member, member)) known.send({ type: 'member', member }, at);
      if (known) continue;
      const host = this.add(member);
      onJoin(host, at);
      host.send({ type: 'start' }, at);
    }
  }

  add(member: Member): GatewayHost {
    const { fleet, board, probeIntervalMs, onStep } = this.#options;
    const host: GatewayHost = new Host(this.#machine, {
      name: `${fleet}/gateway/${member.id}`,
      board,
      input: { fleet, member, probeIntervalMs },
      onStep: (reports, at) => onStep(host, reports, at),
    });
    this.#hosts.set(member.id, host);
    return host;
  }

  /** Lets queued nodes push while there is room, starting with the one that has gone longest without. */
  giveTurns(at: number): void {
    const lastPush = ({ context }: GatewayHost): number => context.attempt?.startedAt ?? 0;
    const queued = this.all.filter(({ snapshot }) => snapshot.hasTag('queued'));
    for (const host of queued.sort((a, b) => lastPush(a) - lastPush(b))) {
      if (this.#hasRoom(host.context.member.id)) host.send({ type: 'turn' }, at);
    }
  }

  /** Nothing while no node has described itself. */
  facts(): Summary | undefined {
    const described = this.#described();
    const { of } = this.#summary;
    if (described.length !== of.length || described.some((facts, place) => facts !== of[place]))
      this.#summary = { of: described, facts: described.length > 0 ? summarise(described) : undefined };
    return this.#summary.facts;
  }

  /** None until every Ready node has said, or a quarantine would be lifted for want of news. */
  signatures(): string[] {
    const undescribed = this.snapshots.some(
      ({ context: { member, facts } }) => !member.terminating && member.serving && !facts,
    );
    return undescribed ? [] : sortedUnique(this.#described().map(({ signature }) => signature));
  }

  #hasRoom(id: string): boolean {
    const { maxReloading } = this.#options;
    if (maxReloading >= this.#hosts.size) return true;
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
