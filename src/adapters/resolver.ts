import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resolver } from '../model/ports/resolver.ts';

const PATIENCE_MS = 1000;

/** The system's resolver. It has two threads, so it gets one name at a time, and a slow one cannot take both. */
export function systemResolver(): Resolver {
  const pending = new Map<string, Promise<string[] | undefined>>();
  let last: Promise<unknown> = Promise.resolve();
  return (host) => {
    const answer =
      pending.get(host) ??
      last
        .then(() => lookup(host, { all: true }))
        .then(
          (found) => found.map(({ address }) => address),
          () => undefined,
        )
        .finally(() => pending.delete(host));
    if (!pending.has(host)) last = answer;
    pending.set(host, answer);
    return Promise.race([answer, sleep(PATIENCE_MS, undefined, { ref: false })]);
  };
}
