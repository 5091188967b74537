import { json } from 'node:stream/consumers';
import { firstValueFrom, map, takeUntil, timer } from 'rxjs';
import { failure, type Failure, type Outcome } from '../../model/failure.ts';
import { apiVersionOf, type Resource } from '../../model/kinds.ts';
import type { ObjectAddress, RawObject, Written } from '../../model/ports/cluster.ts';
import { FIELD_MANAGER } from '../../model/settings.ts';
import { collectionPath, describeAction, objectFrom } from './requests.ts';
import type { TokenBucket } from './token-bucket.ts';
import type { Transport } from './transport.ts';

type Verb = 'get' | 'create' | 'update' | 'update status of' | 'apply';

const METHODS = { get: undefined, create: 'POST', update: 'PUT', 'update status of': 'PUT', apply: 'PATCH' } as const;
const SUFFIXES: Partial<Record<Verb, string>> = {
  'update status of': '/status',
  apply: `?fieldManager=${FIELD_MANAGER}&force=true`,
};
/** JSON is YAML too. */
const APPLY_HEADERS = { 'content-type': 'application/apply-patch+yaml' };

/** Calls on one object. Each has one deadline, which includes its wait for the rate limit. */
export class ObjectCalls {
  readonly #transport: Transport;
  readonly #bucket: TokenBucket;
  readonly #timeoutMs: number;

  constructor(transport: Transport, bucket: TokenBucket, timeoutMs: number) {
    this.#transport = transport;
    this.#bucket = bucket;
    this.#timeoutMs = timeoutMs;
  }

  get(address: ObjectAddress, apiVersion: string, signal: AbortSignal): Promise<Written> {
    return this.#send('get', address, apiVersion, undefined, performance.now() + this.#timeoutMs, signal);
  }

  async write(verb: Exclude<Verb, 'get'>, resource: Resource, given: RawObject, signal: AbortSignal): Promise<Written> {
    const deadline = performance.now() + this.#timeoutMs;
    const apiVersion = given.apiVersion ?? apiVersionOf(resource);
    const address = { resource, namespace: given.metadata.namespace ?? '', name: given.metadata.name };
    // A Lease skips the rate limit. Waiting behind status writes could lose the leadership.
    const failed = resource === 'Lease' ? undefined : await this.#waitForTurn(describeAction(verb, address), signal);
    if (failed) return failed;

    let object: RawObject = { ...given, apiVersion, kind: resource };
    if (verb === 'update status of') {
      // Labels and annotations that a status write leaves out are erased from a built-in kind. A custom kind keeps
      // them but forgets their owner, after which server-side apply can no longer prune them.
      const current = await this.#send('get', address, apiVersion, undefined, deadline, signal);
      if (!current.ok) return current;
      const stored = current.object.metadata;
      const { uid, resourceVersion } = given.metadata;
      const metadata = {
        ...stored,
        managedFields: undefined,
        uid: uid || stored.uid,
        resourceVersion: resourceVersion || stored.resourceVersion,
      };
      object = { ...current.object, metadata, status: given['status'] };
    }
    return this.#send(verb, address, apiVersion, object, deadline, signal);
  }

  async remove(address: ObjectAddress, signal: AbortSignal): Promise<Outcome> {
    const action = describeAction('delete', address);
    const path = `${collectionPath(apiVersionOf(address.resource), address)}/${encodeURIComponent(address.name)}`;
    const call = {
      action,
      path,
      method: 'DELETE',
      body: {},
      timeoutMs: this.#timeoutMs,
      signal,
      single: true,
    } as const;
    const answer = (await this.#waitForTurn(action, signal)) ?? (await this.#transport.json(call));
    return answer.ok ? { ok: true } : answer;
  }

  async #send(
    verb: Verb,
    address: ObjectAddress,
    apiVersion: string,
    body: RawObject | undefined,
    deadline: number,
    signal: AbortSignal,
  ): Promise<Written> {
    const name = verb === 'create' ? '' : `/${encodeURIComponent(address.name)}`;
    const path = `${collectionPath(apiVersion, address)}${name}${SUFFIXES[verb] ?? ''}`;
    const timeoutMs = Math.max(1, Math.round(deadline - performance.now()));
    const call = { action: describeAction(verb, address), path, method: METHODS[verb], body, timeoutMs, signal };
    return this.#transport.send(
      { ...call, single: true, ...(verb === 'apply' && { headers: APPLY_HEADERS }) },
      async (answer) => ({
        ok: true,
        object: objectFrom(await json(answer), apiVersion, address),
      }),
    );
  }

  async #waitForTurn(action: string, signal: AbortSignal): Promise<Failure | undefined> {
    const waitMs = this.#bucket.reserve(performance.now());
    if (waitMs === 0) return undefined;
    // Half the deadline is kept for the request itself.
    const tooLong = waitMs > this.#timeoutMs / 2;
    const waited = timer(waitMs).pipe(
      map(() => true),
      takeUntil(this.#transport.abandonment(signal)),
    );
    if (!tooLong && (await firstValueFrom(waited, { defaultValue: false }))) return undefined;
    this.#bucket.refund();
    if (!tooLong) return failure('interrupted', `${action}: abandoned`);
    return { ...failure('throttled', `${action}: over the limit set by --apiserver-qps`), retryAfterMs: waitMs };
  }
}
