import { uuid5 } from '../../model/digest.ts';
import { failure, type Failure, type Outcome } from '../../model/failure.ts';
import type { Resource } from '../../model/kinds.ts';
import {
  MemoryObjects,
  resourceOf,
  type ClusterCall,
  type ObjectChange,
  type WriteVerb,
} from '../../model/memory-objects.ts';
import type { ClusterPort, ObjectAddress, RawObject, Written } from '../../model/ports/cluster.ts';

export type { ObjectChange };

export interface MemoryClusterOptions {
  /** Milliseconds since 1970, for `creationTimestamp`. Unless given, each change moves a made-up clock by a second. */
  readonly now?: () => number;
  /** Kinds whose CRD is missing until `install`. */
  readonly absent?: readonly Resource[];
  /** How many changes of each kind a watch can go back: 1,000 unless given. */
  readonly historyLimit?: number;
  /** 500 unless given. */
  readonly pageSize?: number;
}

export interface InterceptedCall extends ClusterCall {
  /** The name given to `port`. */
  readonly client: string;
}

export interface LoggedWrite extends ObjectAddress {
  readonly client: string;
  readonly verb: WriteVerb;
  readonly result: Written;
}

const UID_NAMESPACE = '6f0c1f0e-6d0b-4a53-9b0e-3c5a1d7e2b41';
const EPOCH = Date.UTC(2025, 0, 1);

/** A fake API server. It has no timers or randomness, so a simulator can drive it. */
export class MemoryCluster {
  /** Every write tried through a port, refused ones too, oldest first. */
  readonly writes: LoggedWrite[] = [];
  /** Runs before each call through a port. The call waits for it, and fails if it returns a failure. */
  intercept: ((call: InterceptedCall) => Failure | void | Promise<Failure | void>) | undefined;

  readonly #objects: MemoryObjects;
  readonly #absent: Set<Resource>;

  constructor({ now, absent, historyLimit, pageSize }: MemoryClusterOptions = {}) {
    this.#absent = new Set(absent);
    this.#objects = new MemoryObjects({
      historyLimit,
      pageSize,
      identify: (_, revision) => ({
        uid: uuid5(UID_NAMESPACE, String(revision)),
        creationTimestamp: `${new Date(now?.() ?? EPOCH + revision * 1000).toISOString().slice(0, 19)}Z`,
      }),
    });
  }

  /** One for each controller. Closing it ends its own calls only. */
  port(client = 'controller'): ClusterPort {
    return this.#objects.port(
      async (call) => (await this.intercept?.({ ...call, client })) ?? this.#refuseIfAbsent(call),
      (verb, address, result) => this.writes.push({ client, verb, ...address, result }),
    );
  }

  /**
   * Creates or replaces, whatever the `resourceVersion`; watches hear of it before this returns. A `status`, `uid` or
   * `creationTimestamp` that is given is taken, and is otherwise kept.
   */
  apply(objects: RawObject | readonly RawObject[]): void {
    const checked = [objects].flat().map((object) => ({ resource: this.#resourceOf(object), object }));
    this.#objects.together(() => {
      for (const { resource, object } of checked) this.#objects.put(resource, object);
    });
  }

  /** Says whether the object was there. */
  remove(resource: Resource, namespace: string, name: string): boolean {
    return this.#objects.remove({ resource, namespace, name });
  }

  read(resource: Resource, namespace: string, name: string): RawObject | undefined {
    return this.#objects.read({ resource, namespace, name });
  }

  /** By namespace and name. */
  all(resource: Resource): RawObject[] {
    return this.#objects.all(resource);
  }

  /** Returns the way to stop listening. A listener may make changes of its own. */
  onChange(listener: (change: ObjectChange) => void): () => void {
    return this.#objects.onChange((change) => listener(structuredClone(change)));
  }

  install(resource: Resource): void {
    this.#absent.delete(resource);
  }

  /** As deleting a CRD does: its objects go, then its watches end. */
  uninstall(resource: Resource): void {
    for (const { metadata } of this.all(resource)) this.remove(resource, metadata.namespace ?? '', metadata.name);
    this.#absent.add(resource);
    this.cutWatches(resource, { ok: true });
  }

  /** Ends the open watches, of one kind or of all. */
  cutWatches(resource?: Resource, outcome: Outcome = failure('interrupted', 'watch: the connection was cut')): void {
    this.#objects.endWatches(outcome, resource);
  }

  /** As a restart does: a watch from any earlier revision now fails as `expired`. */
  forgetHistory(): void {
    this.#objects.forgetHistory();
  }

  #refuseIfAbsent({ verb, resource }: ClusterCall): Failure | undefined {
    if (!this.#absent.has(resource)) return undefined;
    const reason = verb === 'list' ? 'absent' : verb === 'watch' ? 'expired' : 'not-found';
    return failure(reason, `${verb} ${resource}: the kind is not installed`);
  }

  #resourceOf(object: RawObject): Resource {
    const resource = resourceOf(object);
    if (resource && !this.#absent.has(resource)) return resource;
    throw new Error(`cannot apply ${object.metadata.name}: this cluster has no ${object.kind} in ${object.apiVersion}`);
  }
}
