import { concat, concatMap, defer, from, map, of, repeat, takeWhile, type Observable } from 'rxjs';
import { z } from 'zod';
import { abortable } from '../../model/abort.ts';
import { failure, type Outcome } from '../../model/failure.ts';
import { apiVersionOf, RESOURCES } from '../../model/kinds.ts';
import type { Cursor, ListEvent, Scope } from '../../model/ports/cluster.ts';
import { JsonSplitter } from './json-splitter.ts';
import { acceptFor, describeAction, objectFrom, selectionPath } from './requests.ts';
import { findServedVersion } from './served-version.ts';
import { collectGarbageAfter } from './minor-gc.ts';
import type { Transport } from './transport.ts';

const PAGE_SIZE = 500;
/** The server loads a page of Secrets whole, at up to 1 MiB each, even to send only their metadata. */
const SECRET_PAGE_SIZE = 100;

const envelopeSchema = z.object({
  metadata: z.object({ resourceVersion: z.string().min(1), continue: z.string().optional() }),
  items: z.array(z.literal(0)).nullable(),
});

const listed = (result: Outcome<Cursor>): ListEvent => ({ type: 'listed', result });
const failureIn = (event: ListEvent) => (event.type === 'listed' && !event.result.ok ? event.result : undefined);

/** Lists the preferred version of a kind, or else the one that the cluster serves. `timeoutMs` is for each page. */
export function list(transport: Transport, scope: Scope, timeoutMs: number): Observable<ListEvent> {
  const preferred = apiVersionOf(scope.resource);
  return listPages(transport, scope, preferred, timeoutMs).pipe(
    concatMap((event, index) => {
      // Charts grant no rights on a kind whose CRD is missing, so 403 may mean the same as 404.
      const mayBeAbsent = ['not-found', 'forbidden'].includes(failureIn(event)?.reason ?? '');
      if (!mayBeAbsent || index > 0 || !RESOURCES[scope.resource].custom) return of(event);
      return abortable((signal) => findServedVersion(transport, scope.resource, { timeoutMs, signal })).pipe(
        concatMap((served) => {
          if (!served.ok) return of(listed(served));
          return served.apiVersion === preferred
            ? of(event)
            : listPages(transport, scope, served.apiVersion, timeoutMs);
        }),
      );
    }),
    map((event) => {
      const failed = failureIn(event);
      return failed?.reason === 'not-found'
        ? listed(failure('error', `${failed.message}, though the kind is installed`))
        : event;
    }),
  );
}

/** All pages are of one snapshot. Once that is too old the list fails as `expired`, since pages of two would not add up. */
function listPages(transport: Transport, scope: Scope, apiVersion: string, timeoutMs: number): Observable<ListEvent> {
  const action = describeAction('list', scope);
  const limit = String(scope.unpaged ? 0 : scope.resource === 'Secret' ? SECRET_PAGE_SIZE : PAGE_SIZE);
  const headers = { accept: acceptFor(scope, 'PartialObjectMetadataList'), 'accept-encoding': 'gzip' };
  return defer(() => {
    const splitter = new JsonSplitter('{[');
    let token = '';

    /** Items are passed on chunk by chunk, so that a page of large objects is never in memory as a whole. */
    function itemsIn(chunk: Buffer): ListEvent {
      collectGarbageAfter(chunk.length);
      const items = Array.from(splitter.push(chunk), (text) => objectFrom(JSON.parse(text), apiVersion, scope));
      return { type: 'page', items };
    }

    /** Ends the list, unless the server has another page. */
    function endOfPage(): ListEvent[] {
      const metadata = envelopeSchema.safeParse(JSON.parse(splitter.rest())).data?.metadata;
      if (!metadata) return [listed(failure('error', `${action}: the answer is not a list`))];
      if (!metadata.continue) return [listed({ ok: true, apiVersion, resourceVersion: metadata.resourceVersion })];
      if (metadata.continue === token) return [listed(failure('error', `${action}: the server repeats a page`))];
      token = metadata.continue;
      return [];
    }

    return defer(() => {
      const path = selectionPath(apiVersion, scope, token ? { limit, continue: token } : { limit });
      const read = (body: AsyncIterable<Buffer>) => concat(from(body).pipe(map(itemsIn)), defer(endOfPage));
      return transport.stream({ action, path, headers, timeoutMs }, read, listed);
    }).pipe(
      repeat(),
      takeWhile(({ type }) => type === 'page', true),
    );
  });
}
