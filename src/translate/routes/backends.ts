import { dequal } from 'dequal/lite';
import { keyOf } from '../../model/keys.ts';
import { isStreamKind } from '../../model/kinds.ts';
import { reportable } from '../faults.ts';
import { mergeFindings } from '../findings.ts';
import type { Findings } from '../findings.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import type {
  BackendModel,
  BackendTls,
  ForwardAction,
  HeaderChanges,
  ServiceOptions,
} from '../../model/routing-model.ts';
import { NO_BACKEND, serviceFindings } from '../services.ts';
import type { Destination, ServiceDraft } from '../services.ts';
import { ignoredTls } from '../tls/backend.ts';
import type { Route } from './attachment.ts';
import type { Rule } from './filters.ts';
import { resolveBackend } from './references.ts';
import type { Target } from './references.ts';

export function optionsOf(
  { kind }: Route,
  { options }: ServiceDraft,
  { tls, h2c }: Target,
  policy?: BackendTls,
): ServiceOptions {
  const governed = policy && ({ protocol: 'https', tls: { ...options.tls, ...policy } } as const);
  const { protocol: asked = tls ? 'https' : 'http', path, ...limits } = { ...options, ...governed };
  // A stream's bytes pass as they are, so a backend that speaks TLS gets the client's own unless it says `tls`.
  if (kind === 'TCPRoute' || kind === 'TLSRoute') return { protocol: asked === 'tls' ? asked : 'tcp', ...limits };
  if (kind === 'UDPRoute') return { protocol: 'udp', ...limits };
  if (h2c && !policy) return { protocol: 'grpc', h2c, ...limits };
  const protocol = kind === 'GRPCRoute' ? (asked.endsWith('s') ? 'grpcs' : 'grpc') : asked;
  return { protocol, ...(path && /^(http|ws)/.test(protocol) && { path }), ...limits };
}

export function backendOf({ kind }: Route, service: ServiceDraft, { port }: Target): Omit<BackendModel, 'weight'> {
  const { origin, tenantsName } = service;
  return { origin, port, ...(tenantsName && { tenantsName }), ...(kind === 'UDPRoute' && { transport: 'UDP' }) };
}

/**
 * `disagree` means that the Services differ in options or plugins, though they would share one Kong service. With
 * `mixedPolicies` they differ in their KongUpstreamPolicy, which a split can do without.
 */
export function destinationOf(
  deps: RoutingDeps,
  route: Route,
  rule: Rule,
  backendHeaders?: readonly HeaderChanges[],
): Destination & { readonly disagree: boolean; readonly mixedPolicies: boolean } {
  const shares: (HeaderChanges & { backend: BackendModel })[] = [];
  const backends = new Map<string, BackendModel>();
  const settings: Pick<ForwardAction, 'options' | 'plugins'>[] = [];
  const findings: Partial<Findings>[] = [];
  let invalidWeight = 0;

  for (const [index, reference] of rule.backendRefs.entries()) {
    if (reference.weight <= 0) continue;
    const target = resolveBackend(deps, route, reference);
    if ('reason' in target) {
      invalidWeight += reference.weight;
      continue;
    }
    const decision = deps.services.get(target.service);
    const { served } = decision;
    findings.push(serviceFindings(decision));
    if (!served) continue;
    const policy = isStreamKind(route.kind) ? undefined : deps.tlsPolicies.governing(target.service, target.portName);
    if (policy && !policy.served) {
      findings.push({ warnings: reportable(policy.faults) });
      invalidWeight += reference.weight;
      continue;
    }
    const options = optionsOf(route, served, target, policy?.served.tls);
    findings.push({ warnings: ignoredTls(served.origin, options) });
    settings.push({ options, plugins: served.attached.plugins });
    const id = `${target.service}:${target.port}`;
    const weight = (backends.get(id)?.weight ?? 0) + reference.weight;
    const backend = backendOf(route, served, target);
    backends.set(id, { ...backend, weight });
    shares.push({ backend: { ...backend, weight: reference.weight }, ...backendHeaders?.[index] });
  }

  // A backend with filters of its own uses its Service's upstream, which must keep its policy.
  const mixedPolicies = !backendHeaders && new Set(settings.map(({ options }) => options.upstreamPolicy)).size > 1;
  const shared = mixedPolicies
    ? settings.map(({ options: { upstreamPolicy: _, ...options }, plugins }) => ({ options, plugins }))
    : settings;
  const [first] = shared;
  const comparable = shared.map(({ options, plugins }) => [options, plugins.map(({ origin }) => keyOf(origin))]);
  const forward = { backends: [...backends.values()], ...(backendHeaders && { shares }), invalidWeight };
  return {
    ...mergeFindings(findings),
    action: first ? { type: 'forward', ...forward, ...first } : NO_BACKEND,
    disagree: comparable.some((other) => !dequal(other, comparable[0])),
    mixedPolicies,
  };
}
