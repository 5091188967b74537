import type { Collection, Memo } from '../model/derive/index.ts';
import { keyOf, objectKey, parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { KongUpstreamPolicy, UpstreamHash } from '../model/objects/index.ts';
import type { Decision, Draft, Fault } from '../model/overlay.ts';
import { sizeOf } from '../model/sealed.ts';
import type { SealedJson, SealedObject } from '../model/sealed.ts';
import type { TranslationInputs, TranslationSettings } from '../model/translation.ts';
import type { Verdict } from '../model/verdict.ts';
import { heldBack, notProgrammed, positive, warningsVerdict } from './conditions.ts';
import { invalidField, referenceFaults } from './faults.ts';
import type { ServiceNeeds } from './services.ts';
import { limitFaults } from './tenants/limits.ts';
import { definedFields } from './values.ts';

interface PolicyDraft extends Draft {
  /** Of a Kong upstream. */
  readonly fields: SealedObject;
}

export type UpstreamPolicies = Memo<Decision<PolicyDraft>>;

const HASH_SOURCES = { header: 'header', cookie: 'cookie', queryArg: 'query_arg', uriCapture: 'uri_capture' } as const;

function sourcesOf(hash: UpstreamHash = {}): string[] {
  const named = Object.entries(HASH_SOURCES).filter(([field]) => hash[field as keyof UpstreamHash] !== undefined);
  return [...(hash.input ? [hash.input] : []), ...named.map(([, source]) => source)];
}

/** The names of headers are the user's own, and stay as they are. */
function snakeCased(fields: SealedObject): SealedObject {
  const isNested = (name: string, value: SealedJson | undefined): value is SealedObject =>
    typeof value === 'object' && !Array.isArray(value) && name !== 'headers';
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      name.replaceAll(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      isNested(name, value) ? snakeCased(value) : value,
    ]),
  );
}

/** Kong looks a header up as an nginx variable, and with a dash in its name finds nothing to hash. */
function asVariable(header: string | undefined): string | undefined {
  return header?.toLowerCase().replaceAll('-', '_');
}

function draftPolicy(settings: TranslationSettings, policy: KongUpstreamPolicy): PolicyDraft {
  const { algorithm, slots, hashOn, hashOnFallback, stickySessions, healthchecks } = policy;
  const faults = Object.entries({ hashOn, hashOnFallback })
    .filter(([, hash]) => sourcesOf(hash).length > 1)
    .map(([field]) =>
      invalidField(policy, `spec.${field}`, 'takes only one of input, header, cookie, queryArg and uriCapture'),
    );
  const fields = definedFields({
    algorithm,
    slots,
    hash_on: sourcesOf(hashOn)[0],
    hash_on_header: asVariable(hashOn?.header),
    hash_on_query_arg: hashOn?.queryArg,
    hash_on_uri_capture: hashOn?.uriCapture,
    // Kong has one cookie for both.
    hash_on_cookie: hashOn?.cookie ?? hashOnFallback?.cookie,
    hash_on_cookie_path: hashOn?.cookiePath ?? hashOnFallback?.cookiePath,
    hash_fallback: sourcesOf(hashOnFallback)[0],
    hash_fallback_header: asVariable(hashOnFallback?.header),
    hash_fallback_query_arg: hashOnFallback?.queryArg,
    hash_fallback_uri_capture: hashOnFallback?.uriCapture,
    sticky_sessions_cookie: stickySessions?.cookie,
    sticky_sessions_cookie_path: stickySessions?.cookiePath,
    healthchecks: healthchecks && snakeCased(healthchecks),
  });
  return { faults: [...faults, ...limitFaults(settings, policy, 'spec', 'policyBytes', sizeOf(fields))], fields };
}

/** A policy is not a guard, so while it is broken or missing its Services use Kong's default balancing. */
export function decideUpstreamPolicies({ overlay, settings }: TranslationInputs): UpstreamPolicies {
  return overlay.onDemand('upstream-policy', { kinds: ['KongUpstreamPolicy'], retention: 'allowed' }, (policy) =>
    draftPolicy(settings, policy),
  );
}

function policyOf(service: string, { upstreamPolicy }: ServiceNeeds): ObjectKey | undefined {
  const { namespace } = parseKey(service as ObjectKey);
  return upstreamPolicy ? objectKey('KongUpstreamPolicy', namespace, upstreamPolicy) : undefined;
}

/** The verdicts on the policies in use, and on the Services that have warnings. */
export function backendVerdicts(
  { graph, store }: TranslationInputs,
  policies: UpstreamPolicies,
  needs: Collection<ServiceNeeds>,
  onEndpoints: Collection<readonly Fault[]>,
): Collection<Verdict>[] {
  const users = graph.index('upstream-policy.users', needs, (each, service) => {
    const policy = policyOf(service, each);
    return policy ? [[policy, parseKey(service as ObjectKey)]] : [];
  });
  const onPolicies = graph.each('upstream-policy.verdict', users, (services, name): Verdict | undefined => {
    const policy = store.all('KongUpstreamPolicy').get(name);
    if (!policy) return undefined;
    const key = keyOf(policy);
    const problem = heldBack(key, policies.get(key), "Kong's default balancing is used instead");
    const conditions = [positive('Accepted', undefined), ...notProgrammed(problem)];
    const ancestors = services.map((service) => ({ parentRef: { group: '', ...service }, conditions }));
    return { key, generation: policy.generation, status: { shape: 'policy', ancestors }, warnings: [] };
  });
  const onNeeds = graph.each('service.warnings', needs, (each, service): Fault[] => {
    const policy = policyOf(service, each);
    return [...each.warnings, ...(policy ? referenceFaults(policy, policies.get(policy)) : [])];
  });
  const warned = graph.index('service.warned', [onNeeds, onEndpoints], (faults: readonly Fault[], service) =>
    faults.map((fault) => [service, fault] as const),
  );
  const onServices = graph.each('service.verdict', warned, (warnings, service) => warningsVerdict(service, warnings));
  return [onPolicies, onServices];
}
