import { dequal } from 'dequal/lite';
import { DEFAULT_ADMIN_PORT_NAMES, isProvisioned } from '../../model/fleets.ts';
import { keyOf, objectKey } from '../../model/keys.ts';
import type { Gateway } from '../../model/objects/index.ts';
import { ownerOf } from '../../model/provisioned-objects.ts';
import type { ProvisionedChange } from '../../model/provisioning.ts';
import type { Settings } from '../../model/settings.ts';
import { ActorRunner } from '../actor-runner.ts';
import type { ActorState } from '../actor-runner.ts';
import type { EffectDispatcher } from '../effect-dispatcher.ts';
import type { Fleet } from '../fleet.ts';
import { provisionerMachine } from './machine.ts';
import { adminDomainOf } from './manifests.ts';

type Runner = ActorRunner<typeof provisionerMachine>;
type Seen = Readonly<Record<string, string>>;

export interface ProvisionersState {
  readonly actors: readonly (readonly [fleet: string, state: ActorState])[];
  readonly seen: readonly (readonly [fleet: string, seen: Seen])[];
}

/** The provisioner actors: one for each fleet whose Gateway's class has asked for one. */
export class Provisioners {
  readonly #settings: Settings;
  readonly #dispatcher: EffectDispatcher;
  readonly #onStep: (fleet: string, at: number) => void;
  readonly #actors = new Map<string, Runner>();
  /** Also for fleets that are yet to start, as the lists come in any order. */
  readonly #seen = new Map<string, Seen>();

  constructor(settings: Settings, dispatcher: EffectDispatcher, onStep: (fleet: string, at: number) => void) {
    this.#settings = settings;
    this.#dispatcher = dispatcher;
    this.#onStep = onStep;
  }

  get all(): Runner[] {
    return [...this.#actors.values()];
  }

  /** Until then, a call to the fleet's nodes would fail. */
  awaitsCertificates(fleet: string): boolean {
    const { owner, certified } = this.#actors.get(fleet)?.context ?? {};
    return !!owner && !certified;
  }

  observe(changes: readonly ProvisionedChange[], at: number): void {
    for (const { fleet, key, version } of changes) {
      const { [key]: _, ...others } = this.#seen.get(fleet) ?? {};
      const seen = version ? { ...others, [key]: version } : others;
      if (Object.keys(seen).length > 0) this.#seen.set(fleet, seen);
      else this.#seen.delete(fleet);
      this.#actors.get(fleet)?.send({ type: 'changed', key, version }, at);
    }
  }

  /** Puts the provisioner's trouble where the Gateway's status is made from. */
  report({ name, compiler }: Fleet): void {
    const { failure } = this.#actors.get(name)?.context ?? {};
    compiler.setFleet({ provisioningErrors: failure ? [failure.message] : [] });
  }

  /** Tells the provisioner what the fleet's translation now asks for. */
  follow(fleet: Fleet, gateway: Gateway | undefined, leading: boolean, at: number): void {
    const { name, store, compiler } = fleet;
    const gatewayClass =
      gateway && store.all('GatewayClass').get(objectKey('GatewayClass', '', gateway.gatewayClassName));
    const owner = gatewayClass && isProvisioned(gatewayClass, this.#settings) ? ownerOf(gateway) : undefined;
    const actor = this.#actors.get(name) ?? (owner && this.#add(name));
    if (!actor) return;
    const { context } = actor;
    const isCompiled = fleet.loaded && compiler.graph.upToDate;
    const kept = owner && dequal(owner, context.owner) ? context.wanted : undefined;
    const wanted = isCompiled ? gateway && compiler.translation.provisions.get(keyOf(gateway))?.wanted : kept;
    if (!dequal([owner, wanted, leading], [context.owner, context.wanted, context.leading]))
      actor.send({ type: 'want', owner, wanted, leading }, at);
    const serverName = owner && `pod.${adminDomainOf(owner)}`;
    const serving = fleet.nodes.all.some(
      ({ context: { member } }) => member.serving && member.serverName === serverName,
    );
    if (serving !== actor.context.serving) actor.send({ type: 'serving', serving }, at);
  }

  /** The ledger lies in the controller's namespace, where the Gateway can own nothing. */
  close({ name, settings: { ledger } }: Fleet): void {
    const actor = this.#actors.get(name);
    actor?.close();
    this.#actors.delete(name);
    if (!actor?.context.leading || !ledger) return;
    for (const resource of ['ConfigMap', 'Secret'] as const)
      this.#dispatcher.request('provisioners', { type: 'remove', address: { resource, ...ledger } });
  }

  save(): ProvisionersState {
    return { actors: [...this.#actors].map(([fleet, actor]) => [fleet, actor.save()]), seen: [...this.#seen] };
  }

  restore({ actors, seen }: ProvisionersState): void {
    for (const [fleet, versions] of seen) this.#seen.set(fleet, versions);
    for (const [fleet, state] of actors) this.#add(fleet)?.restore(state);
  }

  #add(fleet: string): Runner | undefined {
    const { provisioning, adminPortNames: [adminPortName = ''] = DEFAULT_ADMIN_PORT_NAMES } = this.#settings;
    if (!provisioning) return undefined;
    const actor: Runner = new ActorRunner(provisionerMachine, {
      name: `${fleet}/provisioner`,
      dispatcher: this.#dispatcher,
      input: { fleet, settings: { ...provisioning, adminPortName }, seen: this.#seen.get(fleet) ?? {} },
      onStep: (_, at) => this.#onStep(fleet, at),
    });
    this.#actors.set(fleet, actor);
    return actor;
  }
}
