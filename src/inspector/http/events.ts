import type { ServerResponse } from 'node:http';
import { HttpError } from '../http-error.ts';
import type { Session } from '../api.ts';

const PERIOD_MS = 250;
const MOST_LISTENERS = 32;

type Listener = Pick<ServerResponse, 'write' | 'once' | 'end' | 'writableLength'>;

/**
 * Tells browsers that the daemon has moved on; they then ask for what they show. Each message replaces the last, so a
 * browser that has not taken one is sent no other, and nothing queues for it.
 */
export class EventStream {
  readonly #session: () => Session;
  readonly #listeners = new Set<Listener>();
  #timer: NodeJS.Timeout | undefined;

  constructor(session: () => Session) {
    this.#session = session;
  }

  /** `open` starts the response, and is not called if there are too many listeners. */
  add(open: () => Listener): void {
    if (this.#listeners.size >= MOST_LISTENERS) throw new HttpError(503, 'Too many pages are open on this inspector.');
    const listener = open();
    this.#listeners.add(listener);
    listener.once('close', () => this.#listeners.delete(listener));
    this.#timer ??= setInterval(() => this.#broadcast(this.#listeners), PERIOD_MS).unref();
    this.#broadcast([listener]);
  }

  close(): void {
    for (const listener of this.#listeners) listener.end();
    this.#listeners.clear();
  }

  #broadcast(listeners: Iterable<Listener>): void {
    if (this.#listeners.size === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    const message = `data: ${JSON.stringify(this.#session())}\n\n`;
    for (const listener of listeners) if (listener.writableLength === 0) listener.write(message);
  }
}
