import { dequal } from 'dequal';
import {
  concatMap,
  defer,
  filter,
  firstValueFrom,
  map,
  merge,
  NEVER,
  Observable,
  of,
  ReplaySubject,
  Subject,
} from 'rxjs';
import { interruptWith, whenAborted } from './abort.ts';
import { failure, type Failure, type Outcome } from './failure.ts';
import { apiVersionOf, RESOURCES, type Resource } from './kinds.ts';
import { compareText } from './order.ts';
import type {
  ClusterPort,
  Cursor,
  ListEvent,
  ObjectAddress,
  RawObject,
  Scope,
  WatchEvent,
  Written,
} from './ports/cluster.ts';
import { FIELD_MANAGER } from './settings.ts';

export interface ObjectChange {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
  readonly resource: Resource;
  readonly object: RawObject;
  readonly previous?: RawObject;
}

export type WriteVerb = 'create' | 'update' | 'updateStatus' | 'apply' | 'remove';

export interface ClusterCall extends Partial<Scope> {
  readonly verb: 'list' | 'watch' | 'get' | WriteVerb;
  readonly resource: Resource;
  /** A list is one call for each page, from 0. */
  readonly page?: number;
  /** What a write sends. */
  readonly object?: RawObject;
}

/** Runs before each call, which waits for it. A failure becomes the call's answer. */
export type Interceptor = (call: ClusterCall) => Failure | undefined | Promise<Failure | undefined>;

export interface MemoryOptions {
  /** For a new object: `uid` and `creationTimestamp` unless it brings them, and the generation to count on from. */
  readonly identify: (
    address: ObjectAddress,
    revision: number,
  ) => { uid: string; creationTimestamp: string; generation?: number };
  /** How many changes of each kind a watch can go back. */
  readonly historyLimit?: number;
  readonly pageSize?: number;
}

interface KindStore {
  readonly objects: Map<string, RawObject>;
  readonly history: ObjectChange[];
  /** The newest revision that has left the history. */
  forgotten: number;
}

const INTERRUPTED = failure('interrupted', 'the call was abandoned');

/** The storage of an API server: revisions, generations, conflicts and watches. Objects go in and out as copies. */
export class MemoryObjects {
  readonly #options: MemoryOptions;
  readonly #stores = new Map<Resource, KindStore>();
  readonly #listeners = new Set<(change: ObjectChange) => void>();
  readonly #watchEnds = new Subject<{ outcome: Outcome; resource?: Resource }>();
  readonly #undelivered: ObjectChange[] = [];
  #deferring = false;
  #revision = 1;

  constructor(options: MemoryOptions) {
    this.#options = options;
  }

  read(address: ObjectAddress): RawObject | undefined {
    return structuredClone(this.#stored(address));
  }

  all(resource: Resource): RawObject[] {
    return structuredClone(this.#select({ resource }));
  }

  /** Creates or replaces. The stored status stays unless the object brings one. */
  put(resource: Resource, given: RawObject): RawObject {
    const object = asStored(resource, given);
    const address = addressOf(resource, object);
    const previous = this.#stored(address);
    const identity = previous?.metadata ?? this.#options.identify(address, this.#revision + 1);
    const status = object['status'] ?? previous?.['status'];
    const edited = !previous || !dequal(contentOf(previous), contentOf(object));
    const metadata = {
      ...object.metadata,
      uid: object.metadata.uid ?? identity.uid,
      creationTimestamp: object.metadata['creationTimestamp'] ?? identity['creationTimestamp'],
      generation: Number(identity['generation'] ?? 0) + Number(edited),
      resourceVersion: previous?.metadata.resourceVersion,
    };
    const next = { ...object, metadata, ...(status === undefined ? {} : { status }) };
    if (dequal(next, previous)) return structuredClone(next);
    return structuredClone(this.#commit({ type: previous ? 'MODIFIED' : 'ADDED', resource, object: next, previous }));
  }

  remove(address: ObjectAddress): boolean {
    const previous = this.#stored(address);
    if (previous) this.#commit({ type: 'DELETED', resource: address.resource, object: previous, previous });
    return previous !== undefined;
  }

  /** Listeners hear of the changes once all are made, in order, even if they make further ones. */
  together(makeChanges: () => void): void {
    if (this.#deferring) return makeChanges();
    this.#deferring = true;
    try {
      makeChanges();
    } finally {
      this.#deliver();
    }
  }

  onChange(listener: (change: ObjectChange) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  endWatches(outcome: Outcome, resource?: Resource): void {
    this.#watchEnds.next({ outcome, resource });
  }

  forgetHistory(): void {
    for (const store of this.#stores.values()) {
      store.history.length = 0;
      store.forgotten = this.#revision;
    }
  }

  /** No event is emitted during subscription, as with a real server. */
  port(
    intercept: Interceptor,
    onWrite?: (verb: WriteVerb, address: ObjectAddress, result: Written) => void,
  ): ClusterPort {
    const closed = new ReplaySubject<void>(1);
    const pass = (call: ClusterCall, signal?: AbortSignal): Promise<Failure | undefined> => {
      const abandoned = merge(closed, signal ? whenAborted(signal) : NEVER).pipe(map(() => INTERRUPTED));
      return firstValueFrom(
        merge(
          abandoned,
          defer(() => Promise.resolve(intercept(call))),
        ),
      );
    };
    const write = (verb: WriteVerb) => async (resource: Resource, object: RawObject, signal: AbortSignal) => {
      const address = addressOf(resource, object);
      const failed = await pass({ verb, ...address, object }, signal);
      const result = failed ?? this.#write(verb, address, object);
      onWrite?.(verb, address, result);
      return result;
    };
    return {
      list: (scope) => defer(() => this.#list(scope, (page) => pass({ verb: 'list', ...scope, page }))),
      watch: (scope, from) =>
        defer(() => pass({ verb: 'watch', ...scope })).pipe(
          concatMap((failed) => (failed ? of(closedAt(from, failed)) : this.#watch(scope, from, closed))),
        ),
      get: async (address, signal) => {
        const failed = await pass({ verb: 'get', ...address }, signal);
        const object = this.read(address);
        return failed ?? (object ? { ok: true, object } : refuse('not-found', 'get', address, 'not found'));
      },
      create: write('create'),
      update: write('update'),
      updateStatus: write('updateStatus'),
      apply: write('apply'),
      remove: ({ resource, ...metadata }, signal) => write('remove')(resource, { metadata }, signal),
      close: () => closed.next(),
    };
  }

  async *#list(scope: Scope, pass: (page: number) => Promise<Failure | undefined>): AsyncGenerator<ListEvent> {
    const { pageSize = 500 } = this.#options;
    let failed = await pass(0);
    const cursor = { apiVersion: apiVersionOf(scope.resource), resourceVersion: String(this.#revision) };
    const objects = this.#select(scope);
    for (let page = 1; !failed; page++) {
      yield { type: 'page', items: objects.splice(0, pageSize).map((object) => viewOf(scope, object)) };
      if (objects.length === 0) break;
      failed = await pass(page);
    }
    yield { type: 'listed', result: failed ?? { ok: true, ...cursor } };
  }

  #watch(scope: Scope, from: Cursor, portClosed: Observable<void>): Observable<WatchEvent> {
    const { history, forgotten } = this.#store(scope.resource);
    let seen = Number(from.resourceVersion);
    if (!(seen >= forgotten && seen <= this.#revision)) {
      return of(closedAt(from, failure('expired', `watch ${scope.resource}: history is gone`)));
    }
    const inScope = matcherOf(scope);
    const ended = merge(
      portClosed.pipe(map(() => ({ outcome: INTERRUPTED }))),
      this.#watchEnds.pipe(filter(({ resource = scope.resource }) => resource === scope.resource)),
    ).pipe(map(({ outcome }) => closedAt({ ...from, resourceVersion: String(seen) }, outcome)));

    return new Observable<WatchEvent>((subscriber) => {
      const tell = ({ type, resource, object, previous }: ObjectChange) => {
        if (resource !== scope.resource || revisionOf(object) <= seen) return;
        seen = revisionOf(object);
        const was = previous !== undefined && inScope(previous);
        const is = type !== 'DELETED' && inScope(object);
        if (was || is)
          subscriber.next({ type: is ? (was ? 'MODIFIED' : 'ADDED') : 'DELETED', object: viewOf(scope, object) });
      };
      subscriber.add(this.onChange(tell));
      this.together(() => {
        const missed = history.slice();
        subscriber.next({ type: 'opened' });
        missed.forEach(tell);
      });
    }).pipe(interruptWith(ended));
  }

  #write(verb: WriteVerb, address: ObjectAddress, object: RawObject): Written {
    const stored = this.#stored(address);
    const { uid, resourceVersion, generateName } = object.metadata;
    const metadata = { ...object.metadata, uid: undefined, creationTimestamp: undefined };
    const put = (next: RawObject): Written => ({ ok: true, object: this.put(address.resource, next) });
    // There is one writer here, so an apply replaces the object.
    if (verb === 'apply')
      return put({
        ...object,
        metadata: { ...metadata, managedFields: [{ manager: FIELD_MANAGER }] },
        status: undefined,
      });
    if (verb === 'create') {
      if (stored) return refuse('conflict', verb, address, 'it already exists');
      const name = metadata.name || (typeof generateName === 'string' && `${generateName}${this.#revision}`);
      if (!name) return refuse('error', verb, address, 'it has no name');
      return put({ ...object, metadata: { ...metadata, name }, status: undefined });
    }
    if (!stored) return refuse('not-found', verb, address, 'not found');
    if (verb === 'remove' && this.remove(address)) return { ok: true, object: stored };
    // As on an API server, only built-in kinds can be replaced blindly.
    const blind = !resourceVersion && !RESOURCES[address.resource].custom;
    if ((!blind && resourceVersion !== stored.metadata.resourceVersion) || (uid && uid !== stored.metadata.uid)) {
      return refuse('conflict', verb, address, 'it has been modified');
    }
    return put(
      verb === 'update' ? { ...object, metadata, status: undefined } : { ...stored, status: object['status'] ?? {} },
    );
  }

  #commit(change: ObjectChange): RawObject {
    const store = this.#store(change.resource);
    const metadata = { ...change.object.metadata, resourceVersion: String(++this.#revision) };
    const object = { ...change.object, metadata };
    const slot = slotOf(addressOf(change.resource, object));
    if (change.type === 'DELETED') store.objects.delete(slot);
    else store.objects.set(slot, object);
    store.history.push({ ...change, object });
    const dropped = store.history.length > (this.#options.historyLimit ?? 1000) && store.history.shift();
    if (dropped) store.forgotten = revisionOf(dropped.object);
    this.together(() => this.#undelivered.push({ ...change, object }));
    return object;
  }

  #deliver(): void {
    try {
      for (const change of this.#undelivered) for (const listener of this.#listeners) listener(change);
    } finally {
      this.#undelivered.length = 0;
      this.#deferring = false;
    }
  }

  #select(scope: Scope): RawObject[] {
    const inScope = matcherOf(scope);
    const entries = [...this.#store(scope.resource).objects].filter(([, object]) => inScope(object));
    return entries.sort(([a], [b]) => compareText(a, b)).map(([, object]) => object);
  }

  #stored(address: ObjectAddress): RawObject | undefined {
    return this.#store(address.resource).objects.get(slotOf(address));
  }

  #store(resource: Resource): KindStore {
    const store = this.#stores.get(resource) ?? { objects: new Map(), history: [], forgotten: 0 };
    this.#stores.set(resource, store);
    return store;
  }
}

/** Undefined for a kind that Lockstep does not use, or one of the same name in another group. */
export function resourceOf({
  apiVersion = '',
  kind = '',
}: Pick<RawObject, 'apiVersion' | 'kind'>): Resource | undefined {
  if (!Object.hasOwn(RESOURCES, kind)) return undefined;
  const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
  return RESOURCES[kind as Resource].group === group ? (kind as Resource) : undefined;
}

export function addressOf(resource: Resource, { metadata }: RawObject): ObjectAddress {
  const namespace = RESOURCES[resource].namespaced ? metadata.namespace || 'default' : '';
  return { resource, namespace, name: metadata.name };
}

/** A copy, with what an API server changes on the way in, short of field defaults. */
export function asStored(resource: Resource, given: RawObject): RawObject {
  const { namespace, name } = addressOf(resource, given);
  const metadata: Record<string, unknown> = { ...given.metadata, namespace: namespace || undefined };
  const object: Record<string, unknown> = { ...given, apiVersion: apiVersionOf(resource), kind: resource, metadata };
  if (resource === 'Namespace') metadata['labels'] = { ...labelsOf(given), 'kubernetes.io/metadata.name': name };
  if (resource === 'Secret' && given['stringData']) {
    const texts = Object.entries(given['stringData'] as Record<string, string>);
    const encoded = texts.map(([key, text]) => [key, Buffer.from(text).toString('base64')]);
    object['data'] = { ...(given['data'] as object), ...Object.fromEntries(encoded) };
    delete object['stringData'];
  }
  return JSON.parse(JSON.stringify(object)) as RawObject;
}

function matcherOf({ resource, namespace, name, labelSelector = '' }: Scope): (object: RawObject) => boolean {
  const requirements = labelSelector
    .split(/,(?![^(]*\))/)
    .filter((text) => text.trim())
    .map(requirementOf);
  return (object) =>
    (!namespace || !RESOURCES[resource].namespaced || object.metadata.namespace === namespace) &&
    (!name || object.metadata.name === name) &&
    requirements.every((holds) => holds(labelsOf(object)));
}

/** One of `key`, `!key`, `key=a`, `key!=a`, `key in (a,b)` and `key notin (a,b)`. */
function requirementOf(text: string): (labels: Record<string, string>) => boolean {
  const [, not, key = '', operator, values = ''] =
    /^(!?)\s*([^\s!=]*)\s*(!=|==?|notin|in)?(.*)$/s.exec(text.trim()) ?? [];
  const allowed = values.replaceAll(/[()\s]/g, '').split(',');
  const negated = not === '!' || operator === '!=' || operator === 'notin';
  return (labels) => negated !== (Object.hasOwn(labels, key) && (!operator || allowed.includes(labels[key] ?? '')));
}

function closedAt(cursor: Cursor, outcome: Outcome): WatchEvent {
  return { type: 'closed', result: { ...outcome, cursor } };
}

function viewOf({ metadataOnly }: Scope, object: RawObject): RawObject {
  const { apiVersion, kind, metadata } = object;
  return structuredClone(metadataOnly ? { apiVersion, kind, metadata } : object);
}

function refuse(reason: Failure['reason'], verb: string, address: ObjectAddress, cause: string): Failure {
  return failure(reason, `${verb} ${address.resource} ${slotOf(address)}: ${cause}`);
}

const slotOf = ({ resource, namespace, name }: ObjectAddress): string =>
  RESOURCES[resource].namespaced ? `${namespace}/${name}` : name;
const contentOf = (object: RawObject): unknown => ({ ...object, metadata: undefined, status: undefined });
const labelsOf = (object: RawObject) => (object.metadata['labels'] ?? {}) as Record<string, string>;
const revisionOf = (object: RawObject): number => Number(object.metadata.resourceVersion);
