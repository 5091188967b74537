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

export function isPlainHost(host: string): boolean {
  return host !== '' && !host.includes('*');
}

/** Every wildcard that covers `name`, narrowest first, and then `any` for the one that covers all hosts. */
export function broaderHosts(name: string, any = ANY_HOST): string[] {
  if (name === any) return [];
  const labels = name.endsWith('*') ? [] : name.split('.');
  const wildcards = labels.slice(1).map((_, skipped) => `*.${labels.slice(skipped + 1).join('.')}`);
  return [...wildcards.filter((wildcard) => wildcard !== name), any];
}

/** The name itself and every wildcard that covers it. */
export function coveringNames(name: string): string[] {
  return [name, ...broaderHosts(name)];
}

/** The keys under which to index a host, so that `overlapKeys` finds it. */
export function hostKeys(host: string): string[] {
  return [`at ${host}`, ...broaderHosts(host).map((name) => `under ${name}`)];
}

/** The keys to look up for every indexed host that has a request in common with this one. */
export function overlapKeys(host: string): string[] {
  return [...coveringNames(host).map((name) => `at ${name}`), ...(host.startsWith('*') ? [`under ${host}`] : [])];
}
