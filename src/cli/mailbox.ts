// The brake's ConfigMap, through which the commands reach the leader with nothing but a kubeconfig.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { brakeName, PAUSED_ANNOTATION, withOrder } from '../model/brake.ts';
import type { Order } from '../model/brake.ts';
import type { Failure } from '../model/failure.ts';
import type { ClusterPort, RawObject } from '../model/ports/cluster.ts';
import { ANSWER_PREFIX, ORDERS_KEY, QUESTION_PREFIX } from '../model/questions.ts';
import type { AnswerTo, Question, QuestionOf } from '../model/questions.ts';
import { OWN_LABELS } from '../model/settings.ts';
import { dataOf, ordersIn } from '../streams/orders.ts';

const ATTEMPTS = 10;
const CALL_TIMEOUT_MS = 30_000;
/** A command that was killed leaves its question or answer behind. The next one clears those that are this old. */
const ABANDONED_MS = 600_000;
/** The commands are not granted a watch. */
const POLL = { firstMs: 15, capMs: 500 };

export interface Installation {
  readonly namespace: string;
  readonly electionId: string;
}

interface Content {
  readonly orders: readonly Order[];
  /** The questions and answers. */
  readonly notes: Readonly<Record<string, string>>;
}

export class NoAnswer extends Error {}

export class Mailbox {
  readonly #cluster: ClusterPort;
  readonly #installation: Installation;
  readonly #patienceMs: number;

  constructor(cluster: ClusterPort, installation: Installation, patienceMs: number) {
    this.#cluster = cluster;
    this.#installation = installation;
    this.#patienceMs = patienceMs;
  }

  async orders(): Promise<Order[]> {
    return ordersIn(await this.#read());
  }

  /** It stands whether or not a replica runs. */
  async give(order: Order): Promise<void> {
    await this.#edit(({ orders, notes }) => ({ orders: withOrder(orders, order), notes }));
  }

  /** Gives the order, if any, in the same write. Throws the leader's refusal, or `NoAnswer`. */
  async ask<T extends Question['type']>(question: QuestionOf<T>, order?: Order): Promise<AnswerTo<T>> {
    const id = `${Date.now()}-${randomUUID().slice(0, 8)}`;
    const isKept = ([key]: [string, string]): boolean =>
      !key.endsWith(id) && Date.now() - Number(/\d+/.exec(key)?.[0] ?? Infinity) < ABANDONED_MS;
    const others = ({ notes }: Content): Content['notes'] => Object.fromEntries(Object.entries(notes).filter(isKept));
    await this.#edit((content) => ({
      orders: order ? withOrder(content.orders, order) : content.orders,
      notes: { ...others(content), [QUESTION_PREFIX + id]: JSON.stringify(question) },
    }));
    try {
      const answer = JSON.parse(await this.#awaitAnswer(id)) as AnswerTo<T> | { refusal: string };
      if ('refusal' in answer) throw new Error(answer.refusal);
      return answer;
    } finally {
      await this.#edit((content) => ({ ...content, notes: others(content) }));
    }
  }

  async #awaitAnswer(id: string): Promise<string> {
    const began = performance.now();
    for (let waited = 0; waited < this.#patienceMs; waited = performance.now() - began) {
      await sleep(Math.min(POLL.capMs, POLL.firstMs + waited / 10));
      const answer = dataOf(await this.#read())[ANSWER_PREFIX + id];
      if (answer !== undefined) return answer;
    }
    throw new NoAnswer(`no leader has answered in ${this.#patienceMs / 1000} s${await this.#describeLease()}`);
  }

  async #describeLease(): Promise<string> {
    const { namespace, electionId: name } = this.#installation;
    const lease = await this.#cluster.get({ resource: 'Lease', namespace, name }, AbortSignal.timeout(CALL_TIMEOUT_MS));
    const { holderIdentity, renewTime } = (lease.ok ? (lease.object['spec'] ?? {}) : {}) as Record<string, string>;
    if (!lease.ok) return '';
    return holderIdentity
      ? `: ${holderIdentity} last renewed the Lease at ${renewTime}`
      : ': no replica holds the Lease';
  }

  get #place(): { namespace: string; name: string } {
    return { namespace: this.#installation.namespace, name: brakeName(this.#installation.electionId) };
  }

  /** With a mistyped name a pause would seem to succeed, so without the ConfigMap the Lease or the ledger must exist. */
  async #read(): Promise<RawObject | undefined> {
    const { namespace, electionId } = this.#installation;
    const get = (resource: 'ConfigMap' | 'Lease', name: string) =>
      this.#cluster.get({ resource, namespace, name }, AbortSignal.timeout(CALL_TIMEOUT_MS));
    const own = await get('ConfigMap', this.#place.name);
    if (own.ok) return own.object;
    const others = await Promise.all([get('Lease', electionId), get('ConfigMap', `${electionId}-ledger`)]);
    if (own.reason === 'not-found' && others.some(({ ok }) => ok)) return undefined;
    const failed = ([own, ...others] as Failure[]).find(({ ok, reason }) => !ok && reason !== 'not-found');
    throw new Error(
      failed?.message ??
        `no installation has the Lease ${namespace}/${electionId}: give its --election-namespace and --election-id`,
    );
  }

  async #edit(change: (content: Content) => Content): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const found = await this.#read();
      const { [ORDERS_KEY]: _, ...before } = dataOf(found);
      const { orders, notes } = change({ orders: ordersIn(found), notes: before });
      const annotations = { ...(found?.metadata['annotations'] as object), [PAUSED_ANNOTATION]: orders[0]?.reason };
      const labels = { ...(found?.metadata['labels'] as object), ...OWN_LABELS };
      const edited = {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { ...found?.metadata, ...this.#place, annotations, labels },
        data: { ...notes, ...(orders.length > 0 && { [ORDERS_KEY]: JSON.stringify(orders) }) },
      };
      const signal = AbortSignal.timeout(CALL_TIMEOUT_MS);
      const written = await this.#cluster[found ? 'update' : 'create']('ConfigMap', edited, signal);
      if (written.ok) return;
      if (written.reason !== 'conflict' || attempt === ATTEMPTS) throw new Error(written.message);
    }
  }
}
