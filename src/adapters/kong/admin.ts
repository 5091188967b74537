import { merge, ReplaySubject } from 'rxjs';
import { whenAborted } from '../../model/abort.ts';
import { COMPANION_PATHS } from '../../model/companion.ts';
import { failure, messageOf, type Failure, type Outcome } from '../../model/failure.ts';
import type { NodeFacts } from '../../model/node.ts';
import type { Entity, Plan } from '../../model/plan.ts';
import type {
  Confirmation,
  ConfirmOptions,
  DeltaOptions,
  KongPort,
  Listing,
  NodeAddress,
  KongError,
  PostResult,
  Rendering,
} from '../../model/ports/kong.ts';
import type { Unsealer } from '../../model/sealed.ts';
import { confirm } from './confirm.ts';
import { DeltaSender, type Call } from './deltas.ts';
import { HttpClient, type AdminTls, type Reply } from './http-client.ts';
import { fieldsOf, textOf } from './loose-json.ts';
import { listsCompanion, readNodeFacts, withCompanion } from './node-facts.ts';
import { configErrors, schemaErrors } from './errors.ts';
import { KongReader } from './reader.ts';
import { entitiesOf, filled, NOT_RENDERED, Renderer } from './render.ts';
import { failureOf, isGenericError, isRejection } from './replies.ts';

export interface KongAdminOptions {
  readonly unsealer: Unsealer;
  /** A function gives the same object until the certificates change. */
  readonly tls: AdminTls | (() => AdminTls);
  /** Sent to the Admin API, and never to a proxy port. */
  readonly headers: Readonly<Record<string, string>>;
  /** For connecting, and for every call but a post or a page of a survey. */
  readonly probeTimeoutMs: number;
  readonly postTimeoutMs: number;
}

type Vetted = Outcome<{ readonly objections: readonly KongError[] }>;

const NO_CONFIGURATION = /^0+$/;
const SOUND_ROUTE = { id: '00000000-0000-4000-8000-000000000000', paths: ['/'] };
const SCHEMA_CRASHED = "Kong fails with an internal error when it validates this; the gateway's log has the cause";
const VETS_AT_ONCE = 4;

export class KongAdmin implements KongPort {
  readonly #options: KongAdminOptions;
  readonly #client: HttpClient;
  readonly #renderer: Renderer;
  readonly #deltas: DeltaSender;
  readonly #reader: KongReader;
  readonly #closed = new ReplaySubject<void>(1);

  constructor(options: KongAdminOptions) {
    this.#options = options;
    this.#client = new HttpClient(options.tls, options.headers, options.probeTimeoutMs);
    this.#reader = new KongReader(options, this.#client);
    this.#renderer = new Renderer(options.unsealer);
    this.#deltas = new DeltaSender(this.#renderer, options.unsealer);
  }

  async status(node: NodeAddress, signal: AbortSignal): Promise<Outcome<{ readonly hash?: string }>> {
    const answer = await this.#run(signal, (own) => this.#get(node, '/status', own));
    if (!answer.ok) return answer;
    const hash = textOf(fieldsOf(answer.json)['configuration_hash']);
    return hash && !NO_CONFIGURATION.test(hash) ? { ok: true, hash } : { ok: true };
  }

  async describe(node: NodeAddress, signal: AbortSignal): Promise<Outcome<{ readonly facts: NodeFacts }>> {
    const answer = await this.#run(signal, (own) => this.#get(node, '/', own));
    if (!answer.ok) return answer;
    const read = readNodeFacts(answer.json);
    if (!read.ok || !listsCompanion(answer.json)) return read;
    const call = { path: COMPANION_PATHS.about, timeoutMs: this.#options.probeTimeoutMs };
    const about = await this.#run(signal, (own) => this.#client.call(node, call, own));
    if (!about.ok) return about;
    // A passing error must not be taken for a plugin that takes no deltas, as the node would then be reloaded.
    if (about.reply.status !== 200 && about.reply.status !== 404) return failureOf(about.reply);
    return { ok: true, facts: withCompanion(read.facts, about.reply.json) };
  }

  useTls(...own: Parameters<KongPort['useTls']>): void {
    this.#client.useTls(...own);
  }

  render(plan: Plan): Rendering {
    return this.#renderer.renderingOf(plan);
  }

  async post(node: NodeAddress, plan: Plan, options: { flatten: boolean }, signal: AbortSignal): Promise<PostResult> {
    try {
      return await this.#run(signal, (own) => this.#post(node, plan, options.flatten, own));
    } catch (error) {
      return { ...cannotFill(error), rendering: NOT_RENDERED };
    }
  }

  /** A delta is safe to repeat, so unlike a post it goes over a kept connection. */
  delta(node: NodeAddress, plan: Plan, options: DeltaOptions, signal: AbortSignal): Promise<PostResult> {
    const timeoutMs = this.#options.postTimeoutMs;
    return this.#run(signal, (own) => {
      const call: Call = (path, text) => {
        const body = text === undefined ? undefined : { type: 'application/json', chunks: [Buffer.from(text)] };
        return this.#client.call(node, { path, body, timeoutMs }, own);
      };
      return this.#deltas.send(call, plan, options);
    }).catch((error: unknown) => ({ ...cannotFill(error), rendering: NOT_RENDERED }));
  }

  confirm(node: NodeAddress, options: ConfirmOptions, signal: AbortSignal): Promise<Confirmation> {
    return this.#run(signal, (own) => confirm(node.url, options, this.#options.probeTimeoutMs, own));
  }

  vet(
    node: NodeAddress,
    entities: readonly Entity[],
    signal: AbortSignal,
    { blameCrashes = false } = {},
  ): Promise<Vetted> {
    return this.#run(signal, async (own) => {
      const queue = entities.filter(({ section }) => section === 'routes' || section === 'plugins').entries();
      const objections: (readonly KongError[])[] = [];
      let failed: Failure | undefined;
      const work = async (): Promise<void> => {
        for (const [position, entity] of queue) {
          const vetted = await this.#vetOne(node, entity, own, blameCrashes).catch(cannotFill);
          if (vetted.ok) objections[position] = vetted.objections;
          else failed ??= vetted;
          if (failed) return;
        }
      };
      await Promise.all(Array.from({ length: VETS_AT_ONCE }, work));
      return failed ?? { ok: true, objections: objections.flat() };
    });
  }

  survey(
    node: NodeAddress,
    known: ReadonlySet<string>,
    signal: AbortSignal,
  ): Promise<Outcome<{ readonly listing: Listing; readonly marker?: string }>> {
    return this.#run(signal, (own) => this.#reader.survey(node, known, own));
  }

  close(): void {
    this.#closed.next();
    this.#client.close();
  }

  /** Gives the work a signal that `close` fires too. `AbortSignal.any` would leak on a signal that lives long. */
  #run<T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const call = new AbortController();
    const link = merge(this.#closed, whenAborted(signal)).subscribe(() => call.abort());
    return work(call.signal).finally(() => link.unsubscribe());
  }

  async #get(node: NodeAddress, path: string, signal: AbortSignal): Promise<Outcome<Pick<Reply, 'json'>>> {
    const answer = await this.#client.call(node, { path, timeoutMs: this.#options.probeTimeoutMs }, signal);
    if (!answer.ok) return answer;
    const { status, json } = answer.reply;
    if (status !== 200) return failureOf(answer.reply);
    return json === undefined ? failure('error', "the answer is not from Kong's Admin API") : { ok: true, json };
  }

  async #post(node: NodeAddress, plan: Plan, flatten: boolean, signal: AbortSignal): Promise<PostResult> {
    const payload = this.#renderer.payloadOf(plan);
    const answer = await this.#client.call(
      node,
      {
        path: `/config?check_hash=1${flatten ? '&flatten_errors=1' : ''}`,
        // Only under this type is Kong's hash the MD5 of the bytes.
        body: { type: 'text/yaml', chunks: payload.chunks },
        timeoutMs: this.#options.postTimeoutMs,
        changesNode: true,
        onSent: () => void payload.rendering(),
      },
      signal,
    );
    const rendering = payload.rendering();
    if (!answer.ok) return { ...answer, rendering };

    const { reply } = answer;
    if (reply.status === 201) return { ok: true, verdict: 'loaded', rendering };
    if (reply.status === 304) return { ok: true, verdict: 'unchanged', rendering };
    const rejected = { ok: true, verdict: 'rejected', status: reply.status, rendering } as const;
    if (isRejection(reply)) {
      return { ...rejected, objections: configErrors(reply.json, entitiesOf(plan), this.#options.unsealer) };
    }
    if (isGenericError(reply) && (await this.status(node, signal)).ok) return { ...rejected, objections: [] };
    return { ...failureOf(reply), rendering };
  }

  async #vetOne(node: NodeAddress, entity: Entity, signal: AbortSignal, blameCrash: boolean): Promise<Vetted> {
    const { unsealer, probeTimeoutMs: timeoutMs } = this.#options;
    const alone = { ...entity.body, service: undefined, route: undefined, consumer: undefined };
    const text = JSON.stringify(filled(alone, (sealed) => unsealer.open(sealed)));
    const body = { type: 'application/json', chunks: [Buffer.from(text)] };
    const path = `/schemas/${entity.section}/validate`;
    const answer = await this.#client.call(node, { path, body, timeoutMs }, signal);
    if (!answer.ok) return answer;
    const { status, json } = answer.reply;
    if (status === 200) return { ok: true, objections: [] };
    if (status === 500 && blameCrash) {
      // The entity is at fault only if the node can judge a sound one.
      const control = await this.#vetOne(node, { ...entity, section: 'routes', body: SOUND_ROUTE }, signal, false);
      const objection = { entity: { section: entity.section, id: entity.body.id }, message: SCHEMA_CRASHED };
      return control.ok ? { ok: true, objections: [objection] } : control;
    }
    if (status !== 400 || typeof fieldsOf(json)['code'] !== 'number') return failureOf(answer.reply);
    return { ok: true, objections: schemaErrors(json, entity, unsealer) };
  }
}

function cannotFill(error: unknown): Failure {
  return failure('error', `cannot fill in the configuration: ${messageOf(error)}`);
}
