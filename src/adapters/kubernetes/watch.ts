import { failure, type Outcome } from '../../model/failure.ts';
import type { Cursor, Scope, WatchHandlers } from '../../model/ports/cluster.ts';
import { JsonSplitter } from './json-splitter.ts';
import { failureOfApiError } from './api-error.ts';
import { acceptFor, describeAction, objectFrom, selectionPath } from './requests.ts';
import type { Transport } from './transport.ts';

export interface WatchRequest {
  readonly scope: Scope;
  readonly from: Cursor;
  readonly handlers: WatchHandlers;
  /** The server is asked to end the watch after between two thirds of this and all of it. */
  readonly watchMs: number;
  /** How much later than that the connection counts as stalled. */
  readonly watchGraceMs: number;
  readonly signal: AbortSignal;
}

interface WatchEvent {
  readonly type?: string;
  readonly object?: { readonly code?: number; readonly metadata?: { readonly resourceVersion?: string } };
}

/** Silence is normal on a watch, and bookmarks are no heartbeat. Its end on time is the only sign of life. */
export async function watch(transport: Transport, request: WatchRequest): Promise<Outcome & { cursor: Cursor }> {
  const { scope, from, handlers, watchMs, watchGraceMs, signal } = request;
  const action = describeAction('watch', scope);
  const seconds = Math.ceil((watchMs / 1000) * (1 - Math.random() / 3));
  let { resourceVersion } = from;
  const query = { watch: 'true', resourceVersion, allowWatchBookmarks: 'true', timeoutSeconds: String(seconds) };
  const path = selectionPath(from.apiVersion, scope, query);
  const headers = { accept: acceptFor(scope, 'PartialObjectMetadata') };
  const timeoutMs = seconds * 1000 + watchGraceMs;

  const outcome = await transport.send<unknown>({ action, path, headers, timeoutMs, signal }, async (body, ended) => {
    const splitter = new JsonSplitter('');
    ended.throwIfAborted();
    handlers.opened();
    for await (const chunk of body) {
      for (const text of splitter.push(chunk)) {
        ended.throwIfAborted();
        const { type, object } = JSON.parse(text) as WatchEvent;
        if (type === 'ERROR')
          return failureOfApiError(action, { code: Number(object?.code ?? 500), body: object, reading: true });
        if (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED') {
          handlers.event(type, objectFrom(object, from.apiVersion, scope));
        } else if (type !== 'BOOKMARK') return failure('error', `${action}: the answer is not a stream of events`);
        resourceVersion = object?.metadata?.resourceVersion || resourceVersion;
      }
    }
    if (splitter.midValue) return failure('interrupted', `${action}: the stream ended inside an event`);
    return /[^\s0]/.test(splitter.rest())
      ? failure('error', `${action}: the answer is not a stream of events`)
      : { ok: true };
  });

  const cursor = { apiVersion: from.apiVersion, resourceVersion };
  // The kind or its version may be gone. A new list finds out.
  return !outcome.ok && outcome.reason === 'not-found'
    ? { ...outcome, reason: 'expired', cursor }
    : { ...outcome, cursor };
}
