import type { Server } from 'node:https';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { RawObject } from '../../model/ports/cluster.ts';
import { listen, type BindAddress, type Listening } from './listen.ts';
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
const MAX_BODY_BYTES = 8 * 2 ** 20;
const RELOAD_PERIOD_MS = 1000;
const MAX_WARNINGS = 8;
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

function responseTo({ apiVersion, request }: z.infer<typeof review>, { refusal, warnings }: Ruling): object {
  const shown = warnings
    .slice(0, MAX_WARNINGS)
    .map((warning) => warning.replaceAll(/\p{Cc}+/gu, ' ').slice(0, LONGEST_WARNING));
  const response = {
    uid: request.uid,
    allowed: refusal === undefined,
    ...(refusal !== undefined && { status: { code: 400, message: refusal } }),
    ...(shown.length > 0 && { warnings: shown }),
  };
  return { apiVersion, kind: 'AdmissionReview', response };
}

function reviewRoutes(app: FastifyInstance, judge: AdmissionOptions['judge']): void {
  // A plugin's configuration may have any key, `__proto__` included.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, app.getDefaultJsonParser('ignore', 'ignore'));
  // The error itself is dropped, as it may quote the body.
  app.setErrorHandler((_error, _request, reply) =>
    reply.code(400).send('Expected an AdmissionReview of version v1 or v1beta1, of at most 8 MiB.\n'),
  );
  app.all('*', { bodyLimit: MAX_BODY_BYTES }, async ({ body }) => {
    const asked = review.parse(body);
    const proposal = proposalIn(asked);
    return responseTo(asked, proposal ? await judge(proposal) : { warnings: [] });
  });
}

/** Answers on every path. Throws one line when the key pair cannot be used or the address cannot be had. */
export async function serveAdmission({ address, keyPair, judge, onReload }: AdmissionOptions): Promise<Listening> {
  const first = await readKeyPair(keyPair);
  if (typeof first === 'string') throw new Error(`cannot serve the admission webhook: ${first}`);
  const listening = await listen('the admission webhook', address, (app) => reviewRoutes(app, judge), first);

  // A poll also sees the swap of links by which a mounted Secret changes.
  let last = JSON.stringify(first);
  async function reload(): Promise<void> {
    const pair = await readKeyPair(keyPair);
    if (JSON.stringify(pair) === last) return;
    last = JSON.stringify(pair);
    if (typeof pair === 'string') return onReload(pair);
    (listening.server as Server).setSecureContext(pair);
    onReload();
  }
  const reloading = setInterval(() => void reload(), RELOAD_PERIOD_MS);

  return {
    ...listening,
    close() {
      clearInterval(reloading);
      return listening.close();
    },
  };
}
