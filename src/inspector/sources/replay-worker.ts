import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Recorder } from '../../journal/index.ts';
import { messageOf } from '../../model/failure.ts';
import { HttpError } from '../http-error.ts';
import { Queue } from './queue.ts';
import type { Query } from './source.ts';
import type { WorkerRequest, WorkerReply } from './worker.ts';

const MOST_HEAP_MIB = 1024;
/** How long the thread, and its memory, outlast the last question. */
const IDLE_MS = 60_000;

export interface ReplayWorkerOptions {
  readonly recorder: Pick<Recorder, 'export'>;
  readonly now: () => number;
  /** The folder that holds the thread's bundle. */
  readonly assets: string;
}

interface Thread {
  readonly worker: Worker;
  /** Fires, with the cause, once the thread has ended. */
  readonly ended: AbortSignal;
  /** Its copy of the journal has every step before this time. */
  copiedAt: number;
}

/** Replays the daemon's own journal on one other thread, so that no push waits for it. */
export class ReplayWorker {
  readonly #options: ReplayWorkerOptions;
  readonly #queue = new Queue();
  #thread: Thread | undefined;
  #idle: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(options: ReplayWorkerOptions) {
    this.#options = options;
  }

  /** `needs` is the latest time that the answer depends on. */
  ask(query: Query, needs: number): Promise<string> {
    return this.#queue.run(async () => {
      if (this.#closed) throw new HttpError(503, 'Lockstep is stopping.');
      clearTimeout(this.#idle);
      const thread = (this.#thread ??= this.#start());
      const reply = await this.#exchange(thread, query, needs).catch(async (error: unknown) => {
        const cause = messageOf(thread.ended.reason ?? error);
        await this.#stop();
        const remedy = 'Download the journal, and open it with "lockstep replay --ui"';
        return { status: 503, message: `The past could not be replayed here: ${cause}. ${remedy}.` };
      });
      this.#idle = setTimeout(() => void this.#stop(), IDLE_MS).unref();
      if ('json' in reply) return reply.json;
      throw new HttpError(reply.status, reply.message);
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#stop();
  }

  async #exchange(thread: Thread, query: Query, needs: number): Promise<WorkerReply> {
    const send = (request: WorkerRequest): void => thread.worker.postMessage(request);
    if (needs >= thread.copiedAt) {
      thread.copiedAt = this.#options.now();
      for await (const chunk of this.#options.recorder.export()) {
        thread.ended.throwIfAborted();
        send({ chunk });
      }
    }
    send({ query });
    const [reply] = await once(thread.worker, 'message', { signal: thread.ended });
    return reply as WorkerReply;
  }

  #start(): Thread {
    const ending = new AbortController();
    // At its heap limit only the thread ends. At the container's limit the whole process would be killed.
    const maxOldGenerationSizeMb = Math.min(MOST_HEAP_MIB, Math.ceil(process.availableMemory() / 2 ** 21));
    const worker = new Worker(join(this.#options.assets, 'worker.mjs'), { resourceLimits: { maxOldGenerationSizeMb } });
    worker.on('error', (error) => ending.abort(error)).on('exit', () => ending.abort('its thread has ended'));
    return { worker, ended: ending.signal, copiedAt: -Infinity };
  }

  async #stop(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    clearTimeout(this.#idle);
    await thread?.worker.terminate();
  }
}
