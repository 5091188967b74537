import { z } from 'zod';
import { failure, type Outcome } from '../../model/failure.ts';
import { apiVersionOf, RESOURCES } from '../../model/kinds.ts';
import type { Cursor, RawObject, Scope } from '../../model/ports/cluster.ts';
import { JsonSplitter } from './json-splitter.ts';
import { acceptFor, describeAction, objectFrom, selectionPath } from './requests.ts';
import { findServedVersion } from './served-version.ts';
import { collectGarbageAfter } from './minor-gc.ts';
import type { Transport } from './transport.ts';

export interface ListRequest {
  readonly scope: Scope;
  readonly onPage: (items: readonly RawObject[]) => void;
  /** For each page. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

const PAGE_SIZE = 500;
/** The server loads a page of Secrets whole, at up to 1 MiB each, even to send only their metadata. */
const SECRET_PAGE_SIZE = 100;
/** A page of large objects is handed on in parts of about this many characters. */
const PART_SIZE = 2 ** 20;

const envelopeSchema = z.object({
  metadata: z.object({ resourceVersion: z.string().min(1), continue: z.string().optional() }),
  items: z.array(z.literal(0)).nullable(),
});

export async function list(transport: Transport, request: ListRequest): Promise<Outcome<Cursor>> {
  const { scope, timeoutMs, signal } = request;
  const preferred = apiVersionOf(scope.resource);
  let begun = false;
  const onPage = (items: readonly RawObject[]) => {
    begun = true;
    request.onPage(items);
  };
  let outcome = await listPages(transport, preferred, { ...request, onPage });

  // Charts grant no rights on a kind whose CRD is missing, so 403 may mean the same as 404.
  const refused = !outcome.ok && (outcome.reason === 'not-found' || outcome.reason === 'forbidden');
  if (refused && !begun && RESOURCES[scope.resource].custom) {
    const served = await findServedVersion(transport, scope.resource, { timeoutMs, signal });
    if (!served.ok) return served;
    if (served.apiVersion !== preferred) outcome = await listPages(transport, served.apiVersion, request);
  }
  if (outcome.ok || outcome.reason !== 'not-found') return outcome;
  return failure('error', `${outcome.message}, though the kind is installed`);
}

/** All pages are of one snapshot. Once that is too old the list fails as `expired`, since pages of two would not add up. */
async function listPages(transport: Transport, apiVersion: string, request: ListRequest): Promise<Outcome<Cursor>> {
  const { scope, timeoutMs, signal } = request;
  const action = describeAction('list', scope);
  const limit = String(scope.resource === 'Secret' ? SECRET_PAGE_SIZE : PAGE_SIZE);
  const headers = { accept: acceptFor(scope, 'PartialObjectMetadataList'), 'accept-encoding': 'gzip' };
  const splitter = new JsonSplitter('{[');
  for (let token = ''; ;) {
    const path = selectionPath(apiVersion, scope, token ? { limit, continue: token } : { limit });
    const page = await transport.send({ action, path, headers, timeoutMs, signal }, async (body, ended) => {
      const envelope = envelopeSchema.safeParse(await readItems(body, splitter, apiVersion, request, ended));
      return envelope.success
        ? { ok: true, ...envelope.data.metadata }
        : failure('error', `${action}: the answer is not a list`);
    });
    if (!page.ok) return page;
    if (!page.continue) return { ok: true, apiVersion, resourceVersion: page.resourceVersion };
    if (page.continue === token) return failure('error', `${action}: the server repeats a page`);
    token = page.continue;
  }
}

/** Hands on the items, and returns the list that was around them. */
async function readItems(
  body: AsyncIterable<Buffer>,
  splitter: JsonSplitter,
  apiVersion: string,
  { scope, onPage }: ListRequest,
  ended: AbortSignal,
): Promise<unknown> {
  const part: RawObject[] = [];
  let size = 0;
  const handOn = () => {
    ended.throwIfAborted();
    onPage(part.splice(0));
    size = 0;
  };
  for await (const chunk of body) {
    for (const text of splitter.push(chunk)) {
      part.push(objectFrom(JSON.parse(text), apiVersion, scope));
      size += text.length;
      if (size > PART_SIZE) handOn();
    }
    collectGarbageAfter(chunk.length);
  }
  const envelope: unknown = JSON.parse(splitter.rest());
  handOn();
  return envelope;
}
