import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { isIPv6, type AddressInfo } from 'node:net';
import { z } from 'zod';
import { messageOf } from '../../model/failure.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { BindAddress, Listening } from './listen.ts';
import { readKeyPair, type KeyPairSource } from './key-pair.ts';

/** An object that is about to be created or replaced. */
export interface Proposal {
  readonly object: RawObject;
  readonly oldObject?: RawObject;
}

export interface Ruling {
  /** Absent when the object is let in. */
  readonly refusal?: string;
  readonly warnings: readonly string[];
}

export interface AdmissionOptions {
  readonly address: BindAddress;
  readonly keyPair: KeyPairSource;
  /** Never rejects. */
  readonly judge: (proposal: Proposal) => Promise<Ruling>;
  /** With the problem, if the changed files cannot be used. The old pair then stays. */
  readonly onReload: (problem?: string) => void;
}

/** The API server takes objects of 3 MiB, and an update brings two. */
const MOST_BODY_BYTES = 8 * 2 ** 20;
const RELOAD_PERIOD_MS = 1000;
const REQUEST_TIMEOUT_MS = 30_000;
const MOST_WARNINGS = 8;
/** The API server may cut longer ones, and drops any with a control character. */
const LONGEST_WARNING = 256;

const rawObject = z.looseObject({
  metadata: z.looseObject({ name: z.string().optional(), namespace: z.string().optional() }),
});

const review = z.object({
  // The answer has to be of the version that was asked in.
  apiVersion: z.enum(['admission.k8s.io/v1', 'admission.k8s.io/v1beta1']),
  request: z.object({
    uid: z.string(),
    operation: z.string(),
    kind: z.object({ group: z.string().default(''), version: z.string(), kind: z.string() }).optional(),
    subResource: z.string().optional(),
    namespace: z.string().optional(),
    name: z.string().optional(),
    object: rawObject.optional().catch(undefined),
    oldObject: rawObject.optional().catch(undefined),
  }),
});

function proposalIn({ request }: z.infer<typeof review>): Proposal | undefined {
  const { operation, subResource, kind: type, object, oldObject } = request;
  if (!object || subResource || (operation !== 'CREATE' && operation !== 'UPDATE')) return undefined;
  const whole = (part: z.infer<typeof rawObject>): RawObject => ({
    ...(type && { apiVersion: type.group ? `${type.group}/${type.version}` : type.version, kind: type.kind }),
    ...part,
    metadata: {
      ...part.metadata,
      name: part.metadata.name || request.name || 'unnamed',
      namespace: part.metadata.namespace || request.namespace,
    },
  });
  return { object: whole(object), oldObject: oldObject && whole(oldObject) };
}

/** Undefined for what is too large, cut off or not JSON. The parser's error is dropped, as it quotes the text. */
async function readJson(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes <= MOST_BODY_BYTES) chunks.push(chunk);
    }
    return bytes > MOST_BODY_BYTES ? undefined : JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

async function answer(request: IncomingMessage, response: ServerResponse, judge: AdmissionOptions['judge']) {
  const { data } = review.safeParse(await readJson(request));
  if (!data) {
    response.writeHead(400, { 'content-type': 'text/plain' });
    return void response.end('Expected an AdmissionReview of version v1 or v1beta1, of at most 8 MiB.\n');
  }
  const proposal = proposalIn(data);
  const { refusal, warnings }: Ruling = proposal ? await judge(proposal) : { warnings: [] };
  const shown = warnings
    .slice(0, MOST_WARNINGS)
    .map((warning) => warning.replaceAll(/\p{Cc}+/gu, ' ').slice(0, LONGEST_WARNING));
  response.writeHead(200, { 'content-type': 'application/json' }).end(
    JSON.stringify({
      apiVersion: data.apiVersion,
      kind: 'AdmissionReview',
      response: {
        uid: data.request.uid,
        allowed: refusal === undefined,
        ...(refusal !== undefined && { status: { code: 400, message: refusal } }),
        ...(shown.length > 0 && { warnings: shown }),
      },
    }),
  );
}

/** Answers on every path. Throws one line when the key pair cannot be used or the address cannot be had. */
export async function serveAdmission({ address, keyPair, judge, onReload }: AdmissionOptions): Promise<Listening> {
  const first = await readKeyPair(keyPair);
  if (typeof first === 'string') throw new Error(`cannot serve the admission webhook: ${first}`);
  const server = createServer({ ...first, requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    void answer(request, response, judge);
  });
  await once(server.listen(address.port, address.host || undefined), 'listening').catch((error: unknown) => {
    throw new Error(`cannot serve the admission webhook: ${messageOf(error)}`);
  });

  // A poll also sees the swap of links by which a mounted Secret changes.
  let last = JSON.stringify(first);
  async function reload(): Promise<void> {
    const pair = await readKeyPair(keyPair);
    if (JSON.stringify(pair) === last) return;
    last = JSON.stringify(pair);
    if (typeof pair === 'string') return onReload(pair);
    server.setSecureContext(pair);
    onReload();
  }
  const reloading = setInterval(() => void reload(), RELOAD_PERIOD_MS);

  const { address: host, port } = server.address() as AddressInfo;
  return {
    url: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    async close() {
      clearInterval(reloading);
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
