import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resolver } from '../model/ports/resolver.ts';

const TIMEOUT_MS = 1000;

/** Looks up one name at a time. Node has two threads for lookups, and slow names must not block both. */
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
    return Promise.race([answer, sleep(TIMEOUT_MS, undefined, { ref: false })]);
  };
}
