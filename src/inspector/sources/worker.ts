// The thread that replays a daemon's own recording. It is bundled on its own, beside the page.
import { parentPort } from 'node:worker_threads';
import { readJournal } from '../../journal/index.ts';
import { messageOf } from '../../model/failure.ts';
import { Refusal } from '../answers/refusal.ts';
import { Archive } from './archive.ts';
import type { Query } from './source.ts';

/** Chunks before a query are a new copy of the journal, which replaces the last. */
export type Order = { readonly chunk: Uint8Array } | { readonly query: Query };

export type Reply = { readonly json: string } | { readonly status: number; readonly message: string };

const chunks: Uint8Array[] = [];
let archive: Archive | undefined;

async function reply(query: Query): Promise<Reply> {
  if (chunks.length > 0) archive = undefined;
  // A journal that cannot be read ends the thread, and the next question starts another.
  archive ??= new Archive(await readJournal(chunks.splice(0)));
  return archive.ask(query).then(
    (json) => ({ json }),
    (error: unknown) => ({ status: error instanceof Refusal ? error.status : 500, message: messageOf(error) }),
  );
}

parentPort?.on('message', (order: Order) => {
  if ('chunk' in order) chunks.push(order.chunk);
  else void reply(order.query).then((answer) => parentPort?.postMessage(answer));
});
