import { editedSince, versionsUnder } from '../../../src/machines/brake/versions.ts';
import { orderOn, withOrder, type Order } from '../../../src/model/brake.ts';
import { keyOf as keyOfObject, parseKey, type ObjectKey } from '../../../src/model/keys.ts';
import type { ClusterObject } from '../../../src/model/objects/index.ts';
import { PLUGINS, TAGS_ANNOTATION } from '../manifests.ts';
import type { Probe } from '../probes.ts';
import type { Replica, Step } from '../replica.ts';
import type { Scene } from '../scene.ts';
import { keyOf, lineage, tagged, type History, type Version } from './history.ts';
import { Reading, type Demand } from './reading.ts';
import type { Views } from './views.ts';

type Objects = Iterable<readonly [ObjectKey, ClusterObject | undefined]>;

const editOf = (object: ClusterObject | undefined): string | undefined =>
  tagged(object?.annotations[TAGS_ANNOTATION]?.split(','), 'edit-');

/**
 * Under an order, a replica serves a mixture of versions. This checks each mixture against the manifests, and then lets
 * it count as a view, so that the nodes are checked against it in turn.
 */
export class OrderWatch {
  readonly #scene: Scene;
  readonly #history: History;
  readonly #views: Views;
  /** By the number of a saved change, the routes that the leader served then. */
  readonly #points = new Map<number, ReadonlyMap<ObjectKey, string | undefined>>();
  /** Each replica's name with the reason of a rollback that it has followed. */
  readonly #obeyed = new Set<string>();
  readonly #mixtures = new Map<Replica, { readonly id: string; readonly reading: Reading }>();

  constructor(scene: Scene, history: History, views: Views) {
    this.#scene = scene;
    this.#history = history;
    this.#views = views;
  }

  get points(): number[] {
    return [...this.#points.keys()];
  }

  stepped(replica: Replica, { input }: Step): void {
    const { brake, name } = replica;
    if (!brake.fleets.shared.loaded) return;
    if (input.type === 'history' && brake.recording) this.#notePoint(replica);
    const before = this.#mixtures.get(replica);
    if (brake.orders.length === 0) {
      if (this.#mixtures.delete(replica)) this.#views.mixed(name, undefined);
      return;
    }
    const served = this.#served(replica);
    const id = served.map(([key, object]) => key + editOf(object)).join();
    if (brake.recording) this.#checkPoints(replica);
    this.#noteRolledBack(replica);
    const rollbacks = brake.orders.filter(
      ({ verb, reason }) => verb === 'rollback' && brake.history.markOf(reason) && !this.#obeyed.has(name + reason),
    );
    for (const { reason } of rollbacks) this.#obeyed.add(name + reason);
    if (id === before?.id) return;
    const reading = this.#readingOf(served);
    this.#mixtures.set(replica, { id, reading });
    this.#views.mixed(name, reading);
    // A rollback is judged when it is given, and a standby goes back to what the leader has saved.
    const goesBack = (['history', 'brake'].includes(input.type) && !brake.recording) || rollbacks.length > 0;
    if (before && !goesBack) this.#checkMixture(replica, before.reading, reading);
  }

  /** For a rollback of which the leader has said that no request loses a guard. */
  checkKeepsGuards(leader: Replica, order: Order): void {
    const { brake } = leader;
    const orders = withOrder(brake.orders, order);
    const versions = versionsUnder(brake, orders, editedSince(brake, orders), this.#scene.clock.now());
    const [before, after] = [this.#served(leader), [...this.#served(leader), ...versions]].map((all) =>
      this.#readingOf(all),
    );
    const typesOf = ({ guards }: Demand): unknown[] => guards.map((guard) => PLUGINS[guard]?.type);
    for (const probe of this.#scene.probes) {
      const [was, is] = [before!, after!].map((reading) => this.#soundWinner(reading, probe));
      if (was && is && typesOf(was).some((type) => !typesOf(is).includes(type)))
        this.#scene.violate(
          'P4',
          `${order.reason} is not refused, and takes a guard of ${was.route.key} off ${JSON.stringify(probe)}`,
        );
    }
  }

  #served({ brake }: Replica): [ObjectKey, ClusterObject | undefined][] {
    const objects = [...brake.fleets.shared.store.objects()].filter((object) => editOf(object) !== undefined);
    return objects.map((object) => [keyOfObject(object), object]);
  }

  /** What is left out counts as deleted. */
  #readingOf(objects: Objects): Reading {
    const edits = new Map(
      [...objects].map(([key, object]) => {
        const { kind, namespace, name } = parseKey(key);
        return [keyOf(kind, namespace, name), editOf(object)];
      }),
    );
    const latest = new Map(this.#history.versions.map((version) => [version.key, version]));
    const versions = [...latest.values()].map(
      (newest): Version =>
        lineage(newest).find(({ edit }) => String(edit) === edits.get(newest.key)) ?? {
          ...newest,
          flaw: 'deleted',
          edit: -1,
          plugins: [],
          matches: [],
          previous: newest,
        },
    );
    return new Reading(this.#history, versions);
  }

  /** Fallback has its own checks, so a request that a broken route comes near is not asked about. */
  #soundWinner(reading: Reading, probe: Probe): Demand | undefined {
    const [winner, ...others] = reading.on(probe, '').winners;
    return others.length === 0 && reading.troubling(probe, '').length === 0 && !reading.global?.flaw
      ? winner
      : undefined;
  }

  #checkMixture(replica: Replica, before: Reading, mixture: Reading): void {
    const { edits } = replica.brake;
    const cluster = this.#readingOf([
      ...this.#served(replica),
      ...edits.all.map(({ key, latest }) => [key, latest] as const),
    ]);
    for (const probe of this.#scene.probes) {
      const winner = this.#soundWinner(mixture, probe);
      const allows = (reading: Reading): boolean =>
        reading.on(probe, '').allowed.some(({ guards }) => guards.every((guard) => winner?.guards.includes(guard)));
      if (winner && !allows(before) && !allows(cluster))
        this.#scene.violate(
          'P4',
          `under a pause, ${replica.name} opens ${JSON.stringify(probe)} by ${winner.route.key}`,
        );
    }
  }

  #routesOf({ brake: { fleets, edits } }: Replica): ObjectKey[] {
    const keys = [...[...fleets.shared.store.objects()].map(keyOfObject), ...edits.all.map(({ key }) => key)];
    return keys.filter((key) => /^(HTTPRoute|Ingress)\//.test(key));
  }

  #noteRolledBack(replica: Replica): void {
    const { orders, edits } = replica.brake;
    for (const key of this.#routesOf(replica).filter((each) => orderOn(orders, each)?.verb === 'rollback')) {
      const { kind, namespace, name } = parseKey(key);
      const held = this.#history.latest(keyOf(kind, namespace, name));
      if (held) this.#history.rolledBack.set(held, Number(editOf(edits.of(key).served)));
    }
  }

  #notePoint(leader: Replica): void {
    const { history, edits } = leader.brake;
    if (!history.beginning || !history.isSavedUpTo(history.last.number)) return;
    this.#points.set(
      history.last.number,
      new Map(this.#routesOf(leader).map((key) => [key, editOf(edits.of(key).served)])),
    );
  }

  #checkPoints(leader: Replica): void {
    const { orders, edits } = leader.brake;
    for (const { to } of orders) {
      const then = this.#points.get(to ?? -1);
      for (const key of then ? [...then.keys(), ...this.#routesOf(leader)] : []) {
        const served = editOf(edits.of(key).served);
        if (orderOn(orders, key)?.to === to && served !== then?.get(key))
          this.#scene.violate(
            'brake',
            `${leader.name} serves edit ${served} of ${key}, and at change ${to} it was ${then?.get(key)}`,
          );
      }
    }
  }
}
