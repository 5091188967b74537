// What the gateways say.
import { TLSSocket } from 'node:tls';
import { open, type RequestOptions } from '../harness/http.ts';
import { request, waitFor, type Gateways, type Pod, type Reply } from '../harness/index.ts';

export const EMPTY_HASH = '0'.repeat(32);

/** The name of the backend that answered, or else the status. */
export type Answer = string | number;

export function answerOf({ status, body }: Reply): Answer {
  return /^\{"pod":"([^"]+)"/.exec(body)?.[1] ?? status;
}

/** Each pod is asked twice, as it has two workers. */
function ask(whom: Gateways | Pod[], path: string, options?: RequestOptions): Promise<Reply[]> {
  const pods = Array.isArray(whom) ? whom : whom.pods();
  if (pods.length === 0) throw new Error('There is no gateway to ask');
  return Promise.all([...pods, ...pods].map((pod) => request(pod.url(8000, path), options)));
}

/** The distinct answers of the gateways. */
export async function answers(whom: Gateways | Pod[], path: string, options?: RequestOptions): Promise<Answer[]> {
  return [...new Set((await ask(whom, path, options)).map(answerOf))];
}

/** Waits until they all answer with this status, or from the backend of this name. */
export async function served(
  whom: Gateways | Pod[],
  path: string,
  wanted: Answer,
  options?: RequestOptions,
): Promise<void> {
  await waitFor(`${path} to be answered by ${wanted}`, async () => {
    const replies = await ask(whom, path, options);
    if (replies.every((reply) => reply.status === wanted || answerOf(reply) === wanted)) return true;
    throw new Error(`It is answered by ${replies.map(answerOf).join(', ')}`);
  });
}

export function hashes(gateways: Gateways): Promise<string[]> {
  return Promise.all(gateways.pods().map((pod) => gateways.hash(pod)));
}

export async function waitForCertificate(pod: Pod, servername: string): Promise<void> {
  await waitFor(`a certificate for ${servername}`, async () => {
    const response = await open(pod.url(8443, '/', 'https'), { servername });
    const certificate = response.socket instanceof TLSSocket ? response.socket.getPeerCertificate() : undefined;
    response.resume();
    return certificate?.subjectaltname === `DNS:${servername}`;
  });
}
