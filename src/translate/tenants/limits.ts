import type { ClusterObject } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import type { TranslationSettings } from '../../model/translation.ts';
import { invalidField } from '../faults.ts';
import { isTrusted, trustRemedy } from './trust.ts';

const KIB = 1024;

/** What one object of a tenant's may cost. Each keeps the controller, and Kong's next reload, under about a second. */
export const LIMITS = {
  matches: { most: 600, of: 'matches, counted once for each host' },
  backends: { most: 256, of: 'backends' },
  serverNames: { most: 256, of: 'hosts with a certificate' },
  entities: { most: 1200, of: 'Kong routes and plugins' },
  routeBytes: { most: 512 * KIB, of: "bytes of Kong's configuration" },
  repetitions: { most: 20_000, of: 'characters of patterns, with their counted repetitions written out' },
  rankingSteps: { most: 100_000, of: "steps to rank its matches for Kong's traditional routers" },
  outranked: { most: 600, of: "extra Kong routes that other routes need to outrank it in Kong's traditional routers" },
  pluginBytes: { most: 256 * KIB, of: 'bytes' },
  pluginCopies: { most: 1200, of: 'copies for consumers on the routes of one namespace' },
  pluginCopyBytes: { most: 1024 * KIB, of: 'bytes, with its copies on the routes of one namespace' },
  targets: { most: 4000, of: 'targets, one for each endpoint of a Service in each upstream' },
  credentials: { most: 256, of: 'credentials' },
  credentialBytes: { most: 16 * KIB, of: 'bytes' },
  policyBytes: { most: 4 * KIB, of: 'bytes' },
} as const;

export type Limit = keyof typeof LIMITS;

const TRUSTED_FACTOR = 16;

/** A dedicated fleet does not raise the limits, as one controller compiles every fleet. */
function hasHigherLimits({ trustedNamespaces }: TranslationSettings, namespace: string): boolean {
  return isTrusted({ trustedNamespaces }, namespace);
}

export function limitFor(settings: TranslationSettings, namespace: string, limit: Limit): number {
  return LIMITS[limit].most * (hasHigherLimits(settings, namespace) ? TRUSTED_FACTOR : 1);
}

/** The message for an amount over its limit. Undefined when it is within the limit. */
export function excessOf(
  settings: TranslationSettings,
  namespace: string,
  limit: Limit,
  amount: number,
): string | undefined {
  const most = limitFor(settings, namespace, limit);
  if (amount <= most) return undefined;
  const remedy = hasHigherLimits(settings, namespace)
    ? ''
    : `, or ${trustRemedy(namespace)} for ${TRUSTED_FACTOR} times as much`;
  return `comes to more than ${most} ${LIMITS[limit].of}: make it smaller or split it${remedy}`;
}

export function limitFaults(
  settings: TranslationSettings,
  object: ClusterObject,
  field: string,
  limit: Limit,
  amount: number,
): Fault[] {
  const message = excessOf(settings, object.namespace, limit, amount);
  return message ? [invalidField(object, field, message)] : [];
}
