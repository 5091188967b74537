import { Readable } from 'node:stream';
import { messageOf } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Routes } from '../http/index.ts';

export interface JournalSource {
  download(): { readonly name: string; readonly chunks: AsyncIterable<Uint8Array> };
  /** Throws one line for text that names no object. */
  parseKey(text: string): ObjectKey;
  explain(key: ObjectKey): object;
}

/** Each download keeps alive what it has yet to send, so they are few, and one that stalls is cut off. */
const MAX_DOWNLOADS = 2;
const STALL_MS = 30_000;

export function journalRoutes(source: JournalSource): Routes {
  let downloads = 0;
  return (app) => {
    app.get('/api/journal', { exposeHeadRoute: false }, (_, reply) => {
      if (downloads >= MAX_DOWNLOADS) {
        const error = `${downloads} downloads of the journal are under way: try again when one has ended`;
        return reply.code(429).header('retry-after', '5').send({ error });
      }
      const { name, chunks } = source.download();
      downloads++;
      reply.raw.once('close', () => downloads--);
      reply.raw.setTimeout(STALL_MS, () => reply.raw.destroy());
      return reply
        .type('application/jsonl')
        .headers({ 'content-disposition': `attachment; filename="${name}"`, 'cache-control': 'no-store' })
        .send(Readable.from(chunks, { objectMode: false }));
    });

    app.get<{ Params: { '*': string } }>('/api/explain/*', (request, reply) => {
      let key: ObjectKey;
      try {
        key = source.parseKey(request.params['*']);
      } catch (error) {
        return reply.code(400).send({ error: messageOf(error) });
      }
      return source.explain(key);
    });
  };
}
