import { isIP } from 'node:net';
import { coversHost } from '../model/hosts.ts';
import { MARKER_HOST } from '../model/plan.ts';

/** Stands for an unset host name, and is also how Kong names its default certificate. */
export const ANY_HOST = '*';

const HOSTNAME = /^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

/** Why a name cannot be served, if it cannot. */
export function hostnameProblem(name: string): string | undefined {
  if (name === MARKER_HOST) return `${MARKER_HOST} is reserved for Lockstep's own checks`;
  return name.length <= 253 && HOSTNAME.test(name) && !isIP(name) ? undefined : `"${name}" is not a valid host name`;
}

/** The narrower of two names, if they have any request in common. */
export function intersect(a: string, b: string): string | undefined {
  return coversHost(a, b) ? b : coversHost(b, a) ? a : undefined;
}

/** The name itself and every wildcard that covers it. */
export function coveringNames(name: string): string[] {
  const labels = name.split('.');
  return [...new Set([name, ...labels.map((_, index) => ['*', ...labels.slice(index + 1)].join('.'))])];
}
