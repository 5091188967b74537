import type { Resource } from '../../src/model/kinds.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { KeyPair } from '../support/certificates.ts';
import * as make from './manifests.ts';
import { ANCHOR, BACKENDS, CATCH_ALL, CONSUMER_GUARD, CONSUMERS, FLAWS, GLOBAL_PLUGIN } from './manifests.ts';
import {
  GRANT,
  NAMESPACE,
  OTHER_NAMESPACE,
  PLUGINS,
  SERVICE_GUARD,
  STRANGER,
  type Flaw,
  type RouteSpec,
  type Stamp,
} from './manifests.ts';
import type { Scene } from './scene.ts';

/** The teams that write, break, mend and delete objects. Each name is used once in a kind, whatever the namespace. */
export class Tenants {
  readonly #scene: Scene;
  readonly #backends: readonly string[];
  /** Those that are edited, apart from the global one. */
  readonly #plugins: readonly string[];
  readonly #consumers: readonly string[];
  readonly #guardedServices = new Set<string>();
  /** How to mend each object that is broken or missing. */
  readonly #mends = new Map<string, () => void>();
  #edits = 0;

  constructor(scene: Scene) {
    const { cluster, setup, keyPairs } = scene;
    const inUse = (namespace = NAMESPACE): boolean => namespace === NAMESPACE || setup.namespaces > 1;
    this.#scene = scene;
    this.#backends = Object.keys(BACKENDS).filter((name) => inUse(BACKENDS[name]));
    this.#consumers = setup.consumers ? Object.keys(CONSUMERS) : [];
    this.#plugins = [
      'keys',
      'office',
      'quota',
      'pass',
      SERVICE_GUARD,
      ...(setup.consumers ? [CONSUMER_GUARD] : []),
    ].filter((name) => inUse(PLUGINS[name]?.namespace));
    const stamp = { edit: 0 };
    const lobby = { hosts: [], plugins: [], rules: [{ path: '/', backend: CATCH_ALL }] };
    const limits = this.#consumers.flatMap((name) => CONSUMERS[name] ?? []);
    cluster.apply([
      ...make.gateway(setup.tls),
      ...keyPairs.slice(0, 1).map((pair) => make.certificate(pair, stamp)),
      ...this.#backends.flatMap((name) => [make.service(name, [], stamp), make.endpoints(name, stamp)]),
      ...[...this.#plugins, ...limits, 'lock'].map((name) => make.plugin(name, stamp)),
      ...['office', 'lock'].map((name) => make.pluginSecret(name, stamp)),
      make.route(ANCHOR, { plugins: [], rules: [{ path: '/a', backend: CATCH_ALL, plugin: 'lock' }] }, stamp),
      ...(setup.catchAll ? [make.route(CATCH_ALL, lobby, stamp)] : []),
    ]);
    for (const name of this.#consumers) {
      this.#putConsumer(name, false);
      this.#putCredential(name);
    }
  }

  putRoute(name: string, spec: RouteSpec, flaw?: Flaw): void {
    this.#put((stamp) => make.route(name, spec, stamp), flaw);
    // These make an Ingress invalid, so that an earlier version may stand in.
    const rules = spec.rules.map((rule) =>
      rule.narrowing === 'look-ahead' ? { ...rule, narrowing: undefined } : rule,
    );
    const valid = { ...spec, methods: spec.methods?.replace(' ', ','), rules };
    if (JSON.stringify(valid) !== JSON.stringify(spec))
      this.#mends.set(`Ingress ${name}`, () => this.putRoute(name, valid));
  }

  deleteRoute(name: string, { kind = 'HTTPRoute', namespace = NAMESPACE }: RouteSpec): void {
    this.#delete(kind, namespace, name);
  }

  isGuarded(backend: string): boolean {
    return this.#guardedServices.has(backend);
  }

  putService(name: string, guarded: boolean): void {
    if (guarded) this.#guardedServices.add(name);
    else this.#guardedServices.delete(name);
    this.#put((stamp) => make.service(name, guarded ? [SERVICE_GUARD] : [], stamp));
  }

  editService(): void {
    const name = this.#scene.dice.pick(['green', 'red']);
    this.putService(name, !this.isGuarded(name));
  }

  putPlugin(name: string, flaw?: Flaw): void {
    this.#put((stamp) => make.plugin(name, stamp), flaw);
  }

  editPlugin(broken: boolean): void {
    const { dice } = this.#scene;
    const name = dice.pick([...this.#plugins, GLOBAL_PLUGIN]);
    // Kong's schema is what names a flaw, and the model knows none for the consumers' guard.
    const flaws = FLAWS.filter((flaw) => flaw !== 'named' || !(PLUGINS[name]?.secret ?? name === CONSUMER_GUARD));
    this.putPlugin(name, broken ? dice.pick(flaws) : undefined);
  }

  deletePlugin(): void {
    const name = this.#scene.dice.pick([...this.#plugins, GLOBAL_PLUGIN]);
    if (name === GLOBAL_PLUGIN) this.#delete('KongClusterPlugin', '', name);
    else this.#delete('KongPlugin', PLUGINS[name]?.namespace ?? NAMESPACE, name, () => this.putPlugin(name));
  }

  editSecret(broken: boolean): void {
    this.#putSecret(broken ? this.#scene.dice.pick(['local', 'named']) : undefined);
  }

  deleteSecret(): void {
    this.#delete('Secret', NAMESPACE, 'office', () => this.#putSecret());
  }

  editConsumer(): void {
    const { dice } = this.#scene;
    const name = dice.pick(this.#consumers);
    const change = dice.pick(['guard', 'guard', 'rotate', 'rotate', 'revoke']);
    if (change === 'guard') this.#putConsumer(name, dice.chance(0.6));
    else if (change === 'rotate') this.#putCredential(name);
    else this.#delete('Secret', NAMESPACE, name, () => this.#putCredential(name));
  }

  editStranger(): void {
    const { dice, setup } = this.#scene;
    const change =
      setup.namespaces > 1 ? dice.pick(['join', 'join', 'join', 'revoke', 'leave', 'admit', 'dismiss']) : '';
    if (change === 'join') {
      this.#putConsumer(STRANGER, false);
      this.#putCredential(STRANGER);
    } else if (change === 'revoke') this.#delete('Secret', OTHER_NAMESPACE, STRANGER);
    else if (change === 'leave') this.#delete('KongConsumer', OTHER_NAMESPACE, STRANGER);
    else if (change === 'admit') this.#put(make.grant);
    else if (change === 'dismiss') this.#delete('ReferenceGrant', NAMESPACE, GRANT);
  }

  renewCertificate(): void {
    const pair: KeyPair = this.#scene.dice.pick(this.#scene.keyPairs);
    this.#put((stamp) => make.certificate(pair, stamp));
  }

  moveEndpoints(): void {
    const backend = this.#scene.dice.pick(this.#backends);
    const edit = ++this.#edits;
    this.#scene.tell('tenant', `moves the endpoints of ${backend}`);
    this.#scene.cluster.apply(make.endpoints(backend, { edit }));
  }

  /** Says whether anything was broken. */
  mend(howMany: number): boolean {
    const mends = [...this.#mends.values()].slice(0, howMany);
    for (const mend of mends) mend();
    return mends.length > 0;
  }

  #putSecret(flaw?: Flaw): void {
    this.#put((stamp) => make.pluginSecret('office', stamp), flaw);
  }

  #putConsumer(name: string, guarded: boolean): void {
    const plugins = [CONSUMERS[name] ?? [], guarded ? CONSUMER_GUARD : []].flat();
    this.#put((stamp) => make.consumer(name, plugins, stamp));
  }

  #putCredential(name: string): void {
    this.#put((stamp) => make.credential(name, stamp));
  }

  #put(build: (stamp: Stamp) => RawObject, flaw?: Flaw): void {
    const object = build({ edit: ++this.#edits, flaw });
    const key = `${object.kind} ${object.metadata.name}`;
    if (flaw) this.#mends.set(key, () => this.#put(build));
    else this.#mends.delete(key);
    this.#scene.cluster.apply(object);
  }

  #delete(kind: Resource, namespace: string, name: string, mend?: () => void): void {
    const key = `${kind} ${name}`;
    if (mend) this.#mends.set(key, mend);
    else this.#mends.delete(key);
    this.#scene.cluster.remove(kind, namespace, name);
  }
}
