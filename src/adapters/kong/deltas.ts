import { hash as hashOf } from 'node:crypto';
import { COMPANION_PATHS, type Delta, type EntityChange } from '../../model/companion.ts';
import { failure, type Failure, type Outcome } from '../../model/failure.ts';
import type { Plan } from '../../model/plan.ts';
import type { DeltaOptions, PostResult } from '../../model/ports/kong.ts';
import type { Unsealer } from '../../model/sealed.ts';
import { changesFrom, changesSince } from './changes.ts';
import { deltaErrors } from './errors.ts';
import type { Reply } from './http-client.ts';
import { fieldsOf, textOf } from './loose-json.ts';
import { markerEntities } from './marker.ts';
import { entitiesOf, HASH_LENGTH, markerOf, NOT_RENDERED, type Fill, type Renderer } from './render.ts';
import { failureOf } from './replies.ts';

/** One call to a node's Admin API. With a body it is a POST. */
export type Call = (path: string, body?: string) => Promise<Outcome<{ readonly reply: Reply }>>;

/** Its changes are worked out as they are sent. */
interface Draft extends Pick<Delta, 'base' | 'hash'> {
  readonly changes: Iterable<EntityChange>;
}

/** Far below nginx's limit on a body, and quick for a worker to parse. */
const PART_LENGTH = 256 * 1024;

function failureOfPlugin(reply: Reply): Failure {
  if (reply.status === 409) return failure('conflict', 'the node has another configuration than the delta is based on');
  if (reply.status === 404 || reply.status === 501) return failure('absent', 'the node takes no deltas any more');
  return failureOf(reply);
}

/** Brings nodes to a plan through the companion plugin. */
export class DeltaSender {
  readonly #renderer: Renderer;
  readonly #unsealer: Unsealer;
  readonly #fill: Fill;

  constructor(renderer: Renderer, unsealer: Unsealer) {
    this.#renderer = renderer;
    this.#unsealer = unsealer;
    this.#fill = (sealed) => unsealer.open(sealed);
  }

  async send(call: Call, plan: Plan, options: DeltaOptions): Promise<PostResult> {
    const drafted = await this.#draft(call, plan, options);
    if (!drafted.ok) return { ...drafted, rendering: NOT_RENDERED };
    const { hash } = drafted.draft;
    let bytes = 0;
    const answer = await upload(drafted.draft, (path, body = '') => {
      bytes += Buffer.byteLength(body);
      return call(path, body);
    });
    const rendering = { hash, marker: markerOf(hash), bytes };
    if (!answer.ok) return { ...answer, rendering };

    const { status, json } = answer.reply;
    if (status === 200) return { ok: true, verdict: 'loaded', serving: true, rendering };
    if (status === 202) return { ok: true, verdict: 'loaded', rendering };
    if (status === 400 && 'errors' in fieldsOf(json)) {
      const objections = deltaErrors(json, entitiesOf(plan), this.#unsealer);
      return { ok: true, verdict: 'rejected', status, objections, rendering };
    }
    // A node that gave up halfway has the hash without serving it, and must not be taken to have the plan.
    return { ...failureOfPlugin(answer.reply), rendering: status === 501 ? NOT_RENDERED : rendering };
  }

  async #draft(call: Call, plan: Plan, { base, targetsOnly }: DeltaOptions): Promise<Outcome<{ draft: Draft }>> {
    const digest = this.#renderer.digestOf(plan);
    if (base && !targetsOnly && base.hash === this.#renderer.digestOf(base.plan)) {
      const from = { plan: base.plan, marker: markerOf(base.hash) };
      const changes = changesSince(from, { plan, marker: markerOf(digest) }, this.#fill);
      return { ok: true, draft: { base: base.hash, hash: digest, changes } };
    }

    const answer = await call(COMPANION_PATHS.inventory);
    if (!answer.ok) return answer;
    if (answer.reply.status !== 200) return failureOfPlugin(answer.reply);
    const inventory = fieldsOf(answer.reply.json);
    const held = textOf(inventory['hash']) ?? '';
    // With only its targets changed, the node does not have the plan, and must not be recognised as if it had.
    const hash = targetsOnly ? hashOf('sha256', held + digest).slice(0, HASH_LENGTH) : digest;
    const digests = targetsOnly ? { targets: fieldsOf(inventory['digests'])['targets'] } : inventory['digests'];
    const wanted = [
      ...entitiesOf(targetsOnly ? { ...plan, config: [] } : plan),
      ...markerEntities(plan.profile, markerOf(hash)),
    ];
    return { ok: true, draft: { base: held, hash, changes: changesFrom(digests, wanted, this.#fill) } };
  }
}

/** Sends a long list of changes ahead in parts. Returns the first answer that ends the delta. */
async function upload({ base, hash, changes }: Draft, call: Call): ReturnType<Call> {
  const parts: string[] = [];
  let list = '';
  const withList = (fields: object): string => `${JSON.stringify(fields).slice(0, -1)},"changes":[${list.slice(1)}]}`;
  for (const change of changes) {
    if (list.length > PART_LENGTH) {
      const name = `${base}-${hash}-${parts.length}`;
      const answer = await call(COMPANION_PATHS.part, withList({ name }));
      if (!answer.ok || answer.reply.status !== 200) return answer;
      parts.push(name);
      list = '';
    }
    list += `,${JSON.stringify(change)}`;
  }
  return call(COMPANION_PATHS.delta, withList({ base, hash, parts }));
}
