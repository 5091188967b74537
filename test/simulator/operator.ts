import { PAUSED_ANNOTATION, withOrder, type Order, type Selection } from '../../src/model/brake.ts';
import { objectKey } from '../../src/model/keys.ts';
import type { Kind } from '../../src/model/kinds.ts';
import { ORDERS_KEY } from '../../src/model/questions.ts';
import { previewOrder } from '../../src/query/index.ts';
import { ordersIn } from '../../src/streams/index.ts';
import { BRAKE } from './manifests.ts';
import type { World } from './world.ts';

function drained<T>(work: Generator<void, T>): T {
  for (let step = work.next(); ; step = work.next()) if (step.done) return step.value;
}

/** Pauses, rolls back and resumes, as the commands do. */
export class Operator {
  readonly #world: World;
  #given = 0;

  constructor(world: World) {
    this.#world = world;
  }

  get orders(): Order[] {
    return ordersIn(this.#world.scene.cluster.read('ConfigMap', BRAKE.namespace, BRAKE.name));
  }

  pause(): number {
    return this.#giveForAWhile(this.#order('pause'));
  }

  /** One that would take off a guard is given half of the time, as with `--allow-unguarded`. */
  rollBack(): number {
    const { scene, replicas, orders } = this.#world;
    const leader = replicas.find(({ brake }) => brake.recording);
    const { beginning, last } = leader?.brake.history ?? {};
    const to = scene.dice.pick(
      orders.points.filter((number) => number >= (beginning?.number ?? Infinity) && number <= last!.number),
    );
    if (!leader || to === undefined) return 0;
    const order = { ...this.#order('rollback'), to };
    const isKnown = order.objects.every((key) => leader.brake.history.versionsOf(key).length > 0);
    if (!isKnown) return 0;
    const { lostGuards } = drained(
      previewOrder(leader.brake, { type: 'preview', order, when: { number: to } }, scene.clock.now()),
    );
    if (lostGuards.length === 0) orders.checkKeepsGuards(leader, order);
    return lostGuards.length === 0 || scene.dice.chance(0.5) ? this.#giveForAWhile(order) : 0;
  }

  resumeSome(): void {
    if (this.orders.length > 0) this.#give(this.#order('resume'));
  }

  #order(verb: Order['verb']): Order {
    return { verb, reason: `order ${++this.#given}`, ...this.#selection() };
  }

  #selection(): Selection {
    const { history, scene } = this.#world;
    const { dice } = scene;
    const { kind, namespace, name } = dice.pick(history.versions.slice(-8))!;
    const objects = [objectKey(kind as Kind, namespace, name)];
    const selections = [{}, { namespaces: [namespace || 'shop'] }, { objects }, { objects }];
    return { namespaces: [], objects: [], ...dice.pick(selections) };
  }

  #giveForAWhile(order: Order): number {
    const { clock, dice } = this.#world.scene;
    const ms = dice.between(100, 6000);
    this.#give(order);
    clock.after(
      ms,
      () => this.orders.length > 0 && this.#give({ verb: 'resume', reason: 'over', namespaces: [], objects: [] }),
    );
    return ms;
  }

  #give(order: Order): void {
    const { scene } = this.#world;
    const orders = withOrder(this.orders, order);
    const annotations = orders[0] ? { [PAUSED_ANNOTATION]: orders[0].reason } : {};
    scene.tell('operator', JSON.stringify(order));
    const data = { [ORDERS_KEY]: JSON.stringify(orders) };
    scene.cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...BRAKE, annotations }, data });
  }
}
