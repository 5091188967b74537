import { concat, concatMap, defer, filter, from, map, of, takeWhile, type Observable } from 'rxjs';
import { failure, type Outcome } from '../../model/failure.ts';
import type { Cursor, Scope, WatchEvent } from '../../model/ports/cluster.ts';
import { failureOfApiError } from './api-error.ts';
import { JsonSplitter } from './json-splitter.ts';
import { acceptFor, describeAction, objectFrom, selectionPath } from './requests.ts';
import type { Transport } from './transport.ts';

interface WatchLimits {
  /** The server is asked to end the watch after between two thirds of this and all of it. */
  readonly watchMs: number;
  /** How much later than that the connection counts as stalled. */
  readonly watchGraceMs: number;
}

interface WireEvent {
  readonly type?: string;
  readonly object?: { readonly code?: number; readonly metadata?: { readonly resourceVersion?: string } };
}

/** Silence is normal on a watch, and bookmarks are no heartbeat. So a stall shows only when the watch fails to end on time. */
export function watch(transport: Transport, scope: Scope, start: Cursor, limits: WatchLimits): Observable<WatchEvent> {
  const action = describeAction('watch', scope);
  const notEvents = failure('error', `${action}: the answer is not a stream of events`);
  return defer(() => {
    const splitter = new JsonSplitter('');
    let { resourceVersion } = start;

    function closed(outcome: Outcome): WatchEvent {
      // The kind or its version may be gone. A new list finds out.
      const result: Outcome =
        !outcome.ok && outcome.reason === 'not-found' ? { ...outcome, reason: 'expired' } : outcome;
      return { type: 'closed', result: { ...result, cursor: { apiVersion: start.apiVersion, resourceVersion } } };
    }

    /** A bookmark only moves the cursor. */
    function eventIn(text: string): WatchEvent | undefined {
      const { type, object } = JSON.parse(text) as WireEvent;
      if (type === 'ERROR') {
        return closed(failureOfApiError(action, { code: Number(object?.code ?? 500), body: object, reading: true }));
      }
      const isChange = type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED';
      if (!isChange && type !== 'BOOKMARK') return closed(notEvents);
      const event: WatchEvent | undefined = isChange
        ? { type, object: objectFrom(object, start.apiVersion, scope) }
        : undefined;
      resourceVersion = object?.metadata?.resourceVersion || resourceVersion;
      return event;
    }

    function endOfBody(): WatchEvent[] {
      if (splitter.midValue) return [closed(failure('interrupted', `${action}: the stream ended inside an event`))];
      return [closed(/[^\s0]/.test(splitter.rest()) ? notEvents : { ok: true })];
    }

    const read = (body: AsyncIterable<Buffer>) =>
      concat(
        of<WatchEvent>({ type: 'opened' }),
        from(body).pipe(
          concatMap((chunk) => splitter.push(chunk)),
          map(eventIn),
          filter((event) => event !== undefined),
        ),
        defer(endOfBody),
      );

    const seconds = Math.ceil((limits.watchMs / 1000) * (1 - Math.random() / 3));
    const query = { watch: 'true', resourceVersion, allowWatchBookmarks: 'true', timeoutSeconds: String(seconds) };
    const path = selectionPath(start.apiVersion, scope, query);
    const headers = { accept: acceptFor(scope, 'PartialObjectMetadata') };
    return transport
      .stream({ action, path, headers, lasting: true, timeoutMs: seconds * 1000 + limits.watchGraceMs }, read, closed)
      .pipe(takeWhile(({ type }) => type !== 'closed', true));
  });
}
