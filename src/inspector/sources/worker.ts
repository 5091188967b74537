// The thread that replays a daemon's own recording. It is bundled on its own, beside the page.
import { parentPort } from 'node:worker_threads';
import { readJournal } from '../../journal/index.ts';
import { messageOf } from '../../model/failure.ts';
import { HttpError } from '../http-error.ts';
import { ReplaySource } from './replay.ts';
import type { Query } from './source.ts';

/** Chunks before a query are a new copy of the journal, which replaces the last. */
export type WorkerRequest = { readonly chunk: Uint8Array } | { readonly query: Query };

export type WorkerReply = { readonly json: string } | { readonly status: number; readonly message: string };

const chunks: Uint8Array[] = [];
let source: ReplaySource | undefined;

async function reply(query: Query): Promise<WorkerReply> {
  if (chunks.length > 0) source = undefined;
  // A journal that cannot be read ends the thread, and the next question starts another.
  source ??= new ReplaySource(await readJournal(chunks.splice(0)));
  return source.ask(query).then(
    (json) => ({ json }),
    (error: unknown) => ({ status: error instanceof HttpError ? error.status : 500, message: messageOf(error) }),
  );
}

parentPort?.on('message', (request: WorkerRequest) => {
  if ('chunk' in request) chunks.push(request.chunk);
  else void reply(request.query).then((answer) => parentPort?.postMessage(answer));
});
