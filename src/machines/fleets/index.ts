import { dequal } from 'dequal/lite';
import type { Change } from '../../model/changes.ts';
import { dedicatedFleetName, dedicatedGateway, tenancyOf } from '../../model/fleets.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import type { Member } from '../../model/node.ts';
import type { ClusterObject, Gateway, Secret } from '../../model/objects/index.ts';
import { compareText } from '../../model/order.ts';
import type { Settings } from '../../model/settings.ts';
import type { Dedication } from '../../model/translation.ts';
import { Fleet } from '../fleet.ts';
import type { FleetState, FleetDeps } from '../fleet.ts';
import { fleetWatches } from '../watch-specs.ts';
import { Provisioners } from '../provisioner/index.ts';
import type { ProvisionersState } from '../provisioner/index.ts';
import type { Watches } from '../watches.ts';
import { concerns, dedicatedSettings } from './dedicated.ts';

export interface FleetsOptions extends FleetDeps {
  readonly settings: Settings;
  readonly watches: Watches;
}

export interface FleetsState {
  readonly fleets: readonly { readonly gateway: Dedication | undefined; readonly state: FleetState }[];
  readonly offered: readonly (readonly [string, readonly Member[]])[];
  readonly provisioners?: ProvisionersState;
  readonly leading: boolean;
  readonly stopping: boolean;
}

/** The shared fleet, which sees every object, and a dedicated one for each Gateway whose class asks for it. */
export class Fleets {
  readonly shared: Fleet;
  readonly provisioners: Provisioners;
  readonly #options: FleetsOptions;
  readonly #dedicated = new Map<string, Fleet>();
  /** The nodes that discovery names for each fleet, before any that another fleet has are left out. */
  readonly #offered = new Map<string, readonly Member[]>();
  #leading = false;
  #stopping = false;

  constructor(options: FleetsOptions) {
    this.#options = options;
    this.shared = new Fleet(DEFAULT_FLEET, options.settings, options);
    this.provisioners = new Provisioners(options.settings, options.dispatcher, (name, at) =>
      this.setMembers(name, this.#offered.get(name) ?? [], at),
    );
  }

  /** The shared one comes first. */
  get all(): Fleet[] {
    return [this.shared, ...this.#dedicated.values()];
  }

  get(name: string): Fleet | undefined {
    return name === DEFAULT_FLEET ? this.shared : this.#dedicated.get(name);
  }

  /** A Secret comes with its content if any fleet has fetched it. */
  object(key: ObjectKey): ClusterObject | undefined {
    const object = this.shared.store.get(key);
    if (object?.kind !== 'Secret' || object.content) return object;
    return this.all.map(({ store }) => store.all('Secret').get(key)).find((secret) => secret?.content) ?? object;
  }

  applyChanges(changes: readonly Change[], at: number): void {
    this.shared.applyChanges(changes, at);
    for (const fleet of this.#dedicated.values()) this.#feed(fleet, changes, at);
    if (changes.some((change) => change.key.startsWith('Gateway') && !change.deleted && change.object))
      this.#startDedicated(at);
  }

  /** A node obeys one fleet: the shared one if it is among its members, so that no tenant can redirect a push to it. */
  setMembers(name: string, members: readonly Member[], at: number): void {
    if (!this.get(name)) return;
    this.#offered.set(name, members);
    const shared = this.#offered.get(DEFAULT_FLEET) ?? [];
    if (name === DEFAULT_FLEET) this.shared.nodes.setMembers(members, at);
    const taken = new Set(shared.flatMap(({ id, url }) => [id, url]));
    for (const fleet of [...this.#dedicated.values()].sort((a, b) => compareText(a.name, b.name))) {
      // A tenant writes its own EndpointSlices, so its claim to a pod counts only within its namespace.
      const claimOf = ({ id }: Member): string => `${fleet.settings.dedicated?.namespace} ${id}`;
      const own = (this.#offered.get(fleet.name) ?? []).filter((member) =>
        [member.id, member.url, claimOf(member)].every((claim) => !taken.has(claim)),
      );
      for (const member of own) taken.add(claimOf(member));
      fleet.nodes.setMembers(this.provisioners.awaitsCertificates(fleet.name) ? [] : own, at);
    }
  }

  setAuthority({ leading, stopping }: Pick<FleetsState, 'leading' | 'stopping'>, at: number): void {
    this.#leading = leading;
    this.#stopping = stopping;
    for (const fleet of this.all) this.#authorise(fleet, at);
  }

  /** The fleets that these callers are part of. Any other caller, such as a watch, may bear on all. */
  affectedBy(callers: readonly string[]): Fleet[] {
    const owners = new Set(callers.map((caller) => this.get(caller.split('/')[0] ?? '')));
    return this.all.filter((fleet) => owners.has(undefined) || owners.has(fleet));
  }

  /** A fleet whose Gateway has gone stays until its nodes have dropped that Gateway's routes. */
  endStep(at: number, affected: readonly Fleet[] = this.all): void {
    const dedicated = affected.filter((fleet) => fleet !== this.shared);
    const profilesOf = (): unknown => dedicated.map(({ compiler }) => compiler.fleetFact('profiles'));
    const before = profilesOf();
    for (const fleet of dedicated) {
      const gateway = this.#gatewayOf(fleet);
      this.provisioners.report(fleet);
      fleet.endStep(at);
      this.provisioners.follow(fleet, gateway, this.#leading && !this.#stopping, at);
      if (!gateway && (fleet.atRest || !fleet.loaded)) this.#retire(fleet, at);
    }
    // A Gateway changes only in a step that affects the shared fleet too.
    if (affected.includes(this.shared) || !dequal(before, profilesOf())) this.#shareProfiles();
    this.shared.endStep(at);
  }

  save(): FleetsState | undefined {
    const fleets = [];
    for (const fleet of this.all) {
      const state = fleet.save();
      if (!state) return undefined;
      fleets.push({ gateway: fleet.settings.dedicated, state });
    }
    const provisioners = this.provisioners.save();
    return { fleets, offered: [...this.#offered], provisioners, leading: this.#leading, stopping: this.#stopping };
  }

  restore({ fleets, offered, provisioners, leading, stopping }: FleetsState, at: number): void {
    fleets.forEach(({ gateway, state }, place) =>
      (gateway && place > 0 ? this.#add(gateway) : this.shared).restore(state, at),
    );
    if (provisioners) this.provisioners.restore(provisioners);
    for (const [name, members] of offered) this.#offered.set(name, members);
    this.#leading = leading;
    this.#stopping = stopping;
  }

  #add(gateway: Omit<Dedication, 'adminPortNames'>): Fleet {
    const fleet = new Fleet(
      dedicatedFleetName(gateway),
      dedicatedSettings(this.#options.settings, gateway),
      this.#options,
    );
    this.#dedicated.set(fleet.name, fleet);
    return fleet;
  }

  #isDedicated(gateway: Gateway): boolean {
    return tenancyOf(gateway, (key) => this.shared.store.get(key), this.#options.settings) === 'dedicated';
  }

  /** Nothing once it is deleted, or is no longer for a dedicated fleet to serve. */
  #gatewayOf({ settings }: Fleet): Gateway | undefined {
    const key = dedicatedGateway(settings);
    const gateway = key && this.shared.store.all('Gateway').get(key);
    return gateway && this.#isDedicated(gateway) ? gateway : undefined;
  }

  /** Starts a fleet for each Gateway that wants one and has none. */
  #startDedicated(at: number): void {
    const { settings, watches, dispatcher } = this.#options;
    if (this.#stopping || settings.dedicated) return;
    const { store, reporter } = this.shared;
    const gateways = [...store.all('Gateway').entries()].sort(([a], [b]) => compareText(a, b));
    for (const [, gateway] of gateways) {
      if (this.#dedicated.has(dedicatedFleetName(gateway)) || !this.#isDedicated(gateway)) continue;
      const fleet = this.#add(gateway);
      const known = [...store.objects()].map((object): Change => {
        const key = keyOf(object);
        // Another fleet's copy of a Secret may be out of date, so each fetches what it needs.
        return { key, object: withoutContent(object), stored: reporter.stored(key) };
      });
      dispatcher.note({ what: 'fleet', fleet: fleet.name, state: 'started' });
      this.#feed(
        fleet,
        known.sort((a, b) => compareText(a.key, b.key)),
        at,
      );
      this.#authorise(fleet, at);
      watches.open(fleetWatches(fleet.name, fleet.settings), at);
    }
  }

  #retire(fleet: Fleet, at: number): void {
    this.setMembers(fleet.name, [], at);
    this.#dedicated.delete(fleet.name);
    this.#offered.delete(fleet.name);
    fleet.close();
    this.provisioners.close(fleet);
    this.#options.watches.close(fleet.name);
    this.#options.dispatcher.note({ what: 'fleet', fleet: fleet.name, state: 'ended' });
  }

  /** To a dedicated fleet, an object that no longer concerns it is deleted. */
  #feed(fleet: Fleet, changes: readonly Change[], at: number): void {
    const gateway = fleet.settings.dedicated;
    if (!gateway) return;
    const own = changes.map((change): Change => {
      const foreign = !change.deleted && change.object && !concerns(gateway, change.object);
      return foreign ? { key: change.key, deleted: true } : change;
    });
    fleet.applyChanges(own, at);
  }

  #authorise(fleet: Fleet, at: number): void {
    const leading = this.#leading;
    fleet.setAuthority({ leading, mayPush: !this.#stopping && (leading || 'fixed' in fleet.settings.fleet) }, at);
  }

  /** A class has one status, so the shared fleet writes it, from what all of its Gateways' nodes can do. */
  #shareProfiles(): void {
    const profiles = [...this.#dedicated.values()].flatMap((fleet) => {
      const className = this.#gatewayOf(fleet)?.gatewayClassName;
      return className ? fleet.compiler.fleetFact('profiles').map((profile) => ({ className, profile })) : [];
    });
    this.shared.compiler.setFleet({ dedicatedProfiles: profiles });
  }
}

export function withoutContent(object: ClusterObject): ClusterObject {
  if (object.kind !== 'Secret') return object;
  const { content: _, ...metadata }: Secret = object;
  return metadata;
}
