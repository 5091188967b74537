import type { Observable } from 'rxjs';
import type { Outcome } from '../failure.ts';
import type { Resource } from '../kinds.ts';

/** An object as the API server sends it. Nothing in it is trusted until the streams have read it. */
export interface RawObject {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid?: string;
    readonly resourceVersion?: string;
    readonly [field: string]: unknown;
  };
  readonly [field: string]: unknown;
}

/** Which objects to list or watch. */
export interface Scope {
  readonly resource: Resource;
  /** All namespaces when absent. */
  readonly namespace?: string;
  readonly name?: string;
  readonly labelSelector?: string;
  readonly metadataOnly?: boolean;
  /** List all in one answer. */
  readonly unpaged?: boolean;
}

/** Where a watch resumes from. */
export interface Cursor {
  /** The served version of the kind that the list found, with its group. */
  readonly apiVersion: string;
  readonly resourceVersion: string;
}

/** Any number of pages, and then `listed`. The pages count only if the list succeeded. */
export type ListEvent =
  | { readonly type: 'page'; readonly items: readonly RawObject[] }
  | { readonly type: 'listed'; readonly result: Outcome<Cursor> };

/** `opened` once the server has accepted the watch, then its changes. `closed` is always last, and says where to resume. */
export type WatchEvent =
  | { readonly type: 'opened' }
  | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED'; readonly object: RawObject }
  | { readonly type: 'closed'; readonly result: Outcome & { readonly cursor: Cursor } };

export interface ObjectAddress {
  readonly resource: Resource;
  /** Empty for a cluster-scoped kind. */
  readonly namespace: string;
  readonly name: string;
}

export type Written = Outcome<{ readonly object: RawObject }>;

/**
 * Where objects come from: an API server, a folder, or memory. Each call is one attempt under a deadline; the core
 * decides about retries. Objects handed out have `kind` and `apiVersion` set. A list or watch starts on subscription,
 * stops on unsubscription, and reports a failure in its last event.
 */
export interface ClusterPort {
  /** Fails as `absent` only when the kind is surely not installed. */
  list(scope: Scope): Observable<ListEvent>;
  /** One connection. */
  watch(scope: Scope, from: Cursor): Observable<WatchEvent>;
  get(address: ObjectAddress, signal: AbortSignal): Promise<Written>;
  create(resource: Resource, object: RawObject, signal: AbortSignal): Promise<Written>;
  /** Replaces the object, at its own `apiVersion` and provided that its `resourceVersion` is the newest. */
  update(resource: Resource, object: RawObject, signal: AbortSignal): Promise<Written>;
  /** The same for `status`. Only `apiVersion`, `kind`, `metadata` and `status` need be given. */
  updateStatus(resource: Resource, object: RawObject, signal: AbortSignal): Promise<Written>;
  /** Server-side apply: sets these fields, whoever has changed them, and drops those that an earlier call set. */
  apply(resource: Resource, object: RawObject, signal: AbortSignal): Promise<Written>;
  remove(address: ObjectAddress, signal: AbortSignal): Promise<Outcome>;
  close(): void;
}
