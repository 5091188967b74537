import type { SealedObject } from '../../model/sealed.ts';
import type { MatchModel } from '../routing-model.ts';
import type { Flavor } from './traditional/kong-order.ts';

// cert-manager answers an HTTP-01 challenge at a path of its own, which has to win from whatever else the host has.

const CHALLENGE = /^\/\.well-known\/acme-challenge\/[\w-]+$/;

/** The highest that each flavor ranks reliably. Under `traditional_compatible` it also counts as three criteria. */
const TOP_REGEX_PRIORITY: Readonly<Record<Flavor, number>> = { traditional: 2 ** 31 - 1, traditional_compatible: 4095 };

export function isChallenge({ type, value }: MatchModel['path']): boolean {
  return type !== 'regex' && CHALLENGE.test(value);
}

/** A Gateway API match that asks for one challenge's path, and nothing more. */
export function answersChallenge({ path, method, headers, query, written }: MatchModel): boolean {
  return !written && path.type === 'exact' && isChallenge(path) && !method && headers.length + query.length === 0;
}

/** `traditional` prefers the route with more kinds of criteria, so there a challenge names its methods too. */
export function challengeFields(flavor: Flavor): SealedObject {
  return { ...(flavor === 'traditional' && { methods: ['GET', 'HEAD'] }), regex_priority: TOP_REGEX_PRIORITY[flavor] };
}
