import type { PluginModel } from '../../model/routing-model.ts';

/**
 * - `observer`: only watches traffic, so a broken one is left out.
 * - `harmless`: changes traffic but does not decide who gets in, so an earlier version that lacks it may be retained.
 * - `guard`: everything else, unknown and custom plugins included.
 */
export type PluginClass = 'observer' | 'harmless' | 'guard';

const OBSERVERS = new Set([
  'app-dynamics',
  'datadog',
  'file-log',
  'http-log',
  'kafka-log',
  'loggly',
  'opentelemetry',
  'prometheus',
  'statsd',
  'statsd-advanced',
  'syslog',
  'tcp-log',
  'udp-log',
  'zipkin',
]);

const LIMITS = new Set(['rate-limiting', 'rate-limiting-advanced', 'response-ratelimiting']);

const HARMLESS = new Set([
  ...LIMITS,
  'acme',
  'correlation-id',
  'cors',
  'grpc-gateway',
  'grpc-web',
  'proxy-cache',
  'proxy-cache-advanced',
  'request-transformer',
  'request-transformer-advanced',
  'response-transformer',
  'response-transformer-advanced',
]);

/** Kong's schemas forbid a consumer on these. Most of them run before the consumer is known. */
const NEVER_ON_CONSUMERS = new Set([
  'acl',
  'acme',
  'ai-request-transformer',
  'basic-auth',
  'bot-detection',
  'cors',
  'hmac-auth',
  'jwt',
  'key-auth',
  'ldap-auth',
  'oauth2',
  'post-function',
  'pre-function',
  'session',
  'standard-webhooks',
]);

/** The guards that Kong bundles and that never say who the consumer is. */
const ANONYMOUS_GUARDS =
  /^(acl|ai-(prompt-(decorator|guard|template)|proxy|(request|response)-transformer)|aws-lambda|azure-functions|bot-detection|ip-restriction|ldap-auth|(pre|post)-function|redirect|request-(size-limiting|termination)|standard-webhooks)$/;

/** Whether Kong may know the consumer after it has run. */
export function mayIdentify(type: string): boolean {
  return classOf(type) === 'guard' && !ANONYMOUS_GUARDS.test(type);
}

/** Whether a consumer's plugin may see or shape a request that the consumer check has refused. */
export function runsAfterDenial(type: string): boolean {
  return (
    OBSERVERS.has(type) || /^(response-transformer(-advanced)?|grpc-(web|gateway))$/.test(type) || mayIdentify(type)
  );
}

export function classOf(type: string): PluginClass {
  return OBSERVERS.has(type) ? 'observer' : HARMLESS.has(type) ? 'harmless' : 'guard';
}

export function fitsConsumer(type: string): boolean {
  return !NEVER_ON_CONSUMERS.has(type);
}

/** Whether a route keeps it for all callers when consumers also name it. If not, only those consumers get it. */
export function staysForEveryone({ type, guard }: PluginModel): boolean {
  return guard || LIMITS.has(type) || !fitsConsumer(type);
}
