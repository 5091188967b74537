import { Agent } from 'node:https';
import { text } from 'node:stream/consumers';
import { open, request, type RequestOptions } from './http.ts';
import { mapConcurrently, sleep, waitFor, type WaitOptions } from './wait.ts';

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; [field: string]: any };
  [field: string]: any;
}

export interface Selector {
  /** All namespaces when left out. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export type WatchEvent = 'ADDED' | 'MODIFIED' | 'DELETED';

export interface Watch {
  /** The current objects, by UID. */
  objects: Map<string, KubeObject>;
  stop(): void;
}

export class ApiError extends Error {
  readonly status: number;

  constructor(call: string, status: number, body: string) {
    super(`${call}: ${status} ${body}`);
    this.status = status;
  }
}

interface Resource {
  apiVersion: string;
  plural: string;
  namespaced: boolean;
}

const BULK_CONCURRENCY = 16;
const DISCOVERY = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

/** A keep-alive client on raw JSON. An object is named by its kind and `namespace/name`, or `name` in `default`. */
export class Api {
  readonly #url: string;
  readonly #token: string;
  readonly #ca: string;
  readonly #agent = new Agent({ keepAlive: true });
  readonly #resources = new Map<string, Resource>();
  readonly #closed = new AbortController();

  constructor(url: string, ca: string, token: string) {
    this.#url = url;
    this.#ca = ca;
    this.#token = token;
  }

  /** Any call at all. Throws an `ApiError` unless the answer is 2xx. */
  async call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<any> {
    const options = { ...this.#options(headers), method, body: JSON.stringify(body), timeoutMs: 70_000 };
    const reply = await request(this.#url + path, options);
    if (reply.status >= 300) throw new ApiError(`${method} ${path}`, reply.status, reply.body);
    return reply.headers['content-type']?.includes('json') ? reply.json() : reply.body;
  }

  async get(kind: string, ref: string): Promise<KubeObject> {
    return this.call('GET', await this.#path(kind, ref));
  }

  async list(kind: string, selector: Selector = {}): Promise<KubeObject[]> {
    return (await this.#list(kind, selector)).items;
  }

  async create(object: KubeObject): Promise<KubeObject> {
    const path = await this.#path(object.kind, refOf(object), object.apiVersion);
    return this.call('POST', path.slice(0, path.lastIndexOf('/')), object);
  }

  async update(object: KubeObject, subresource?: 'status'): Promise<KubeObject> {
    const path = await this.#path(object.kind, refOf(object), object.apiVersion);
    return this.call('PUT', subresource ? `${path}/${subresource}` : path, object);
  }

  /** Creates or changes an object by forced server-side apply. */
  async apply(object: KubeObject): Promise<KubeObject> {
    const path = await this.#path(object.kind, refOf(object), object.apiVersion);
    const headers = { 'content-type': 'application/apply-patch+yaml' };
    return this.call('PATCH', `${path}?fieldManager=test&force=true`, object, headers);
  }

  async patch(
    kind: string,
    ref: string,
    patch: object,
    { type = 'merge', subresource }: { type?: 'merge' | 'strategic-merge' | 'json'; subresource?: 'status' } = {},
  ): Promise<KubeObject> {
    const path = await this.#path(kind, ref);
    const headers = { 'content-type': `application/${type}-patch+json` };
    return this.call('PATCH', subresource ? `${path}/${subresource}` : path, patch, headers);
  }

  /** `options` are DeleteOptions. An object that is already gone is no error. */
  async delete(kind: string, ref: string, options: object = {}): Promise<void> {
    await this.call('DELETE', await this.#path(kind, ref), options).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
  }

  createAll(objects: KubeObject[], concurrency = BULK_CONCURRENCY): Promise<KubeObject[]> {
    return mapConcurrently(objects, concurrency, (object) => this.create(object));
  }

  applyAll(objects: KubeObject[], concurrency = BULK_CONCURRENCY): Promise<KubeObject[]> {
    return mapConcurrently(objects, concurrency, (object) => this.apply(object));
  }

  async deleteAll(objects: KubeObject[], concurrency = BULK_CONCURRENCY): Promise<void> {
    await mapConcurrently(objects, concurrency, (object) => this.delete(object.kind, refOf(object)));
  }

  /** Waits until the object exists and passes `check`, and returns it. */
  waitFor(
    kind: string,
    ref: string,
    check: (object: KubeObject) => unknown = () => true,
    options?: WaitOptions,
  ): Promise<KubeObject> {
    const attempt = async (): Promise<KubeObject> => {
      const object = await this.get(kind, ref);
      if (check(object)) return object;
      throw new Error(`Its status is ${JSON.stringify(object['status'])}`);
    };
    return waitFor(`${kind} ${ref}`, attempt, options);
  }

  /** Reports what exists and then each change, also across restarts of the API server. Resolves after the first list. */
  async watch(
    kind: string,
    selector: Selector = {},
    onEvent: (type: WatchEvent, object: KubeObject) => void = () => {},
  ): Promise<Watch> {
    const objects = new Map<string, KubeObject>();
    const stopped = new AbortController();
    const signal = AbortSignal.any([stopped.signal, this.#closed.signal]);
    const record = (object: KubeObject, deleted: boolean): void => {
      const { uid, resourceVersion } = object.metadata;
      const known = objects.get(uid);
      if (!deleted && known?.metadata['resourceVersion'] === resourceVersion) return;
      if (deleted) objects.delete(uid);
      else objects.set(uid, object);
      // Outside the retry loop, so that a throwing listener fails the run.
      queueMicrotask(() => onEvent(deleted ? 'DELETED' : known ? 'MODIFIED' : 'ADDED', object));
    };
    const relist = async (): Promise<string> => {
      const { items, resourceVersion } = await this.#list(kind, selector);
      const listed = new Set(items.map((item) => item.metadata['uid']));
      for (const [uid, object] of objects) if (!listed.has(uid)) record(object, true);
      for (const item of items) record(item, false);
      return resourceVersion;
    };
    const follow = async (resourceVersion: string): Promise<void> => {
      const path = await this.#collectionPath(kind, selector, { watch: 'true', resourceVersion });
      const response = await open(this.#url + path, { ...this.#options(), signal });
      if (response.statusCode !== 200) throw new ApiError(path, response.statusCode ?? 0, await text(response));
      let rest = '';
      for await (const chunk of response.setEncoding('utf8')) {
        const lines = (rest + chunk).split('\n');
        rest = lines.pop() ?? '';
        for (const { type, object } of lines.map((line) => JSON.parse(line))) {
          if (type === 'ERROR') return;
          record(object, type === 'DELETED');
        }
      }
    };
    const run = async (resourceVersion: string | undefined): Promise<void> => {
      for (; !signal.aborted; resourceVersion = undefined) {
        try {
          await follow(resourceVersion ?? (await relist()));
        } catch {
          // Tests stop the API server on purpose.
        }
        await sleep(200);
      }
    };
    void run(await relist());
    return { objects, stop: () => stopped.abort() };
  }

  /** Rereads which kinds are served, and returns their plural names. */
  async discover(): Promise<string[]> {
    const lists = await Promise.all(
      ['/api', '/apis'].map((path) => this.call('GET', path, undefined, { accept: DISCOVERY })),
    );
    this.#resources.clear();
    // The first mention of a kind is in the core group, or else in its preferred version.
    for (const group of lists.flatMap((list) => list.items)) {
      for (const { version, resources = [] } of group.versions) {
        const apiVersion = group.metadata.name ? `${group.metadata.name}/${version}` : version;
        for (const { resource: plural, scope, responseKind } of resources) {
          if (!responseKind || this.#resources.has(responseKind.kind)) continue;
          this.#resources.set(responseKind.kind, { apiVersion, plural, namespaced: scope === 'Namespaced' });
        }
      }
    }
    return [...this.#resources.values()].map(({ plural }) => plural);
  }

  close(): void {
    this.#closed.abort();
    this.#agent.destroy();
  }

  #options(headers: Record<string, string> = {}): RequestOptions {
    const common = { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json' };
    return { agent: this.#agent, ca: this.#ca, headers: { ...common, ...headers } };
  }

  async #list(kind: string, selector: Selector): Promise<{ items: KubeObject[]; resourceVersion: string }> {
    const { apiVersion, metadata, items } = await this.call('GET', await this.#collectionPath(kind, selector));
    return {
      items: items.map((item: object) => ({ apiVersion, kind, ...item })),
      resourceVersion: metadata.resourceVersion,
    };
  }

  async #resource(kind: string): Promise<Resource> {
    if (!this.#resources.has(kind)) await this.discover();
    const resource = this.#resources.get(kind);
    if (!resource) throw new Error(`The API server does not serve ${kind}. Is its CRD installed?`);
    return resource;
  }

  async #collectionPath(kind: string, { namespace, ...selector }: Selector, query = {}): Promise<string> {
    return `${pathOf(await this.#resource(kind), namespace)}?${new URLSearchParams({ ...selector, ...query })}`;
  }

  async #path(kind: string, ref: string, apiVersion?: string): Promise<string> {
    const [name, namespace = 'default'] = ref.split('/').reverse();
    return `${pathOf({ ...(await this.#resource(kind)), ...(apiVersion && { apiVersion }) }, namespace)}/${name}`;
  }
}

export function refOf({ metadata }: KubeObject): string {
  return `${metadata.namespace ?? 'default'}/${metadata.name}`;
}

function pathOf({ apiVersion, plural, namespaced }: Resource, namespace: string | undefined): string {
  const scope = namespaced && namespace ? `/namespaces/${namespace}` : '';
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}${scope}/${plural}`;
}
