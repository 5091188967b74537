import type { MatchModel } from '../../model/routing-model.ts';

// cert-manager serves an HTTP-01 challenge on its own path, which must outrank every other match on the host.

const CHALLENGE = /^\/\.well-known\/acme-challenge\/[\w-]+$/;

export function isChallenge({ type, value }: MatchModel['path']): boolean {
  return type !== 'regex' && CHALLENGE.test(value);
}

/** A Gateway API match that asks for one challenge's path, and nothing more. */
export function answersChallenge({ path, method, headers, query, written }: MatchModel): boolean {
  return !written && path.type === 'exact' && isChallenge(path) && !method && headers.length + query.length === 0;
}
