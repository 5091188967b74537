import { dequal } from 'dequal/lite';
import { Derivations } from '../../model/derive/index.ts';
import type { Collection } from '../../model/derive/index.ts';
import { digestOf } from '../../model/digest.ts';
import { keyOf } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import type { Entity } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import type { Lowered } from '../../model/translation.ts';
import { forAnyProfile } from '../fragments.ts';
import { distinctIndex } from '../indexes.ts';
import type { BackendModel, ForwardAction, RouteModel, RuleModel, ServiceOptions } from '../../model/routing-model.ts';
import { servicePath } from './filters.ts';
import { entityId, tagsOf } from './identity.ts';
import { pluginEntities } from './plugins.ts';
import type { Named } from './plugins.ts';
import { Inexpressible } from './rule-faults.ts';
import type { UpstreamModel } from './upstreams.ts';

const LONGEST_TIMEOUT_MS = 2 ** 31 - 2;

const KONG_DEFAULTS: Readonly<Record<string, unknown>> = {
  protocol: 'http',
  port: 80,
  retries: 5,
  connect_timeout: 60_000,
  read_timeout: 60_000,
  write_timeout: 60_000,
};

export function addressOf({ origin, port, portName, transport }: BackendModel): string {
  return `${origin.name}.${origin.namespace}.${portName ?? port}${transport ? '.udp' : ''}.svc`;
}

function sortedBackends({ backends }: ForwardAction): BackendModel[] {
  return backends.toSorted((a, b) => compareText(addressOf(a), addressOf(b)));
}

/** The rule's action, unless it sends nothing to any backend. */
export function forwardOf({ action }: RuleModel): ForwardAction | undefined {
  return action.type === 'forward' && action.backends.some(({ weight }) => weight > 0) ? action : undefined;
}

export function forwardsOf({ rules }: RouteModel): ForwardAction[] {
  return rules.flatMap((rule) => forwardOf(rule) ?? []);
}

/** The name follows from the set of backends, so a name in use never switches to other backends. */
function upstreamOf(route: RouteModel, action: ForwardAction): UpstreamModel {
  const backends = sortedBackends(action);
  const [first] = backends;
  const { hostHeader, upstreamPolicy: policy } = action.options;
  const settings = { ...(hostHeader && { hostHeader }), ...(policy && { policy }) };
  if (first && backends.length === 1)
    return { name: addressOf(first), backends: [{ ...first, weight: 1 }], ...settings };

  const members = backends.map(addressOf);
  const weightsOf = (some: readonly BackendModel[]): string => some.map(({ weight }) => weight).join();
  const variants = forwardsOf(route)
    .map(sortedBackends)
    .filter((other) => dequal(other.map(addressOf), members))
    .map(weightsOf);
  const variant = [...new Set(variants)].indexOf(weightsOf(backends));
  const { origin } = route;
  const label = `${origin.name.replaceAll(/[^a-z\d]/g, '-').slice(0, 40)}-${digestOf([route.key, members, variant])}`;
  return { name: `${label}.${origin.namespace}.split`, backends, origin, ...settings };
}

/** The rule's upstream, and one for each backend that Lua may pick or mirror to. */
export function upstreamsOf(route: RouteModel, action: ForwardAction): UpstreamModel[] {
  const alone = (action.shares ?? []).map(({ backend }) => ({ ...action, backends: [backend] }));
  const mirrors = (action.mirrors ?? []).map(({ backend, options }) => ({ ...action, backends: [backend], options }));
  return [action, ...alone, ...mirrors].map((each) => upstreamOf(route, each));
}

/** Kong takes these only for the protocols `https`, `wss` and `tls`. */
function tlsFields({ protocol, tls }: ServiceOptions): SealedObject {
  if (protocol === 'grpcs' && tls?.verify) {
    throw new Inexpressible(
      "Kong cannot verify a gRPC backend's certificate; remove its Service's konghq.com/tls-verify or BackendTLSPolicy",
    );
  }
  if (!tls || !['https', 'wss', 'tls'].includes(protocol)) return {};
  return {
    client_certificate: tls.clientCertificate?.id,
    tls_verify: tls.verify,
    tls_verify_depth: tls.verifyDepth,
    ca_certificates: tls.authorities,
  };
}

function serviceFields(route: RouteModel, action: ForwardAction): SealedObject {
  const { options, timeoutMs } = action;
  const timeout = timeoutMs === undefined ? undefined : Math.min(timeoutMs || Infinity, LONGEST_TIMEOUT_MS);
  const fields = {
    host: upstreamOf(route, action).name,
    port: sortedBackends(action)[0]?.port,
    protocol: options.protocol,
    // Kong takes none for gRPC, so a filter replaces the prefix.
    path: options.h2c ? undefined : servicePath(action),
    // Each retry would get the whole timeout again.
    retries: options.retries ?? (timeoutMs ? 0 : undefined),
    connect_timeout: timeout ?? options.connectTimeoutMs,
    read_timeout: timeout ?? options.readTimeoutMs,
    write_timeout: timeout ?? options.writeTimeoutMs,
    ...tlsFields(options),
  };
  return Object.fromEntries(
    Object.entries(fields).flatMap(([field, value]) =>
      value === undefined || value === KONG_DEFAULTS[field] ? [] : [[field, value]],
    ),
  );
}

export interface Service extends Named {
  readonly entities: readonly Entity[];
}

/** A Kong service and its plugins. */
function kongService(
  name: string,
  fields: SealedObject,
  { plugins }: ForwardAction,
  blame: Pick<Entity, 'owner' | 'fieldOwners'>,
): Service {
  const service = { id: entityId('services', name), name };
  const entity: Entity = { section: 'services', body: { ...service, ...fields }, ...blame };
  return { ...service, entities: [entity, ...plugins.flatMap((plugin) => pluginEntities(plugin, { service }))] };
}

export type ServiceFor = (stem: string, rule: RuleModel, action: ForwardAction) => Service;

/** As with KIC, HTTP rules that need the same share the first one's. */
export function servicesOf(route: RouteModel): ServiceFor {
  const firstRules = new Map<string, number>();
  const sharedWith = new Map<number, number>();
  for (const rule of route.protocol === 'http' ? route.rules : []) {
    const action = forwardOf(rule);
    if (!action) continue;
    const content = digestOf([
      upstreamOf(route, action).name,
      action.options,
      action.timeoutMs,
      action.plugins,
      action.rewrite?.path?.type === 'prefix' && action.rewrite.path,
    ]);
    if (!firstRules.has(content)) firstRules.set(content, rule.index);
    sharedWith.set(rule.index, firstRules.get(content) ?? rule.index);
  }

  return (stem, rule, action) => {
    const name = `${stem}.${sharedWith.get(rule.index) ?? rule.index}`;
    const backend = sortedBackends(action)[0]?.origin ?? route.origin;
    const body = {
      ...serviceFields(route, action),
      tags: tagsOf(action.backends.length === 1 ? backend : route.origin),
    };
    const fromAnnotations = [
      ...(action.options.path === undefined || action.rewrite?.path?.type === 'prefix' ? [] : ['path']),
      ...(action.options.retries === undefined ? [] : ['retries']),
      ...(action.timeoutMs === undefined ? ['connect_timeout', 'read_timeout', 'write_timeout'] : []),
      ...(action.backends.length === 1 && backend.tags.length > 0 ? ['tags'] : []),
    ].filter((field) => field in body);
    const fieldOwners = Object.fromEntries(fromAnnotations.map((field) => [field, keyOf(backend)]));
    return kongService(name, body, action, { owner: route.key, ...(fromAnnotations.length > 0 && { fieldOwners }) });
  };
}

/**
 * The Kong service of an Ingress's rule. All Ingresses that name one port of a Service share it, and so the counters of
 * its plugins. Throws `Inexpressible`.
 */
export function sharedService(ingress: RouteModel, action: ForwardAction): Service {
  const [backend] = action.backends;
  if (!backend) throw new Error('a rule that forwards has no backend');
  const { origin, port, portName } = backend;
  const name = `${origin.namespace}.${origin.name}.${portName ?? port}`;
  return kongService(name, { ...serviceFields(ingress, action), tags: tagsOf(origin) }, action, {
    owner: keyOf(origin),
  });
}

/** One fragment for each service that some Ingress names. */
export function lowerSharedServices(graph: Derivations, named: Collection<readonly Service[]>): Collection<Lowered> {
  const wanted = distinctIndex(graph, 'kong.service-models', named, (services) =>
    services.map(({ name, entities }) => [`service:${name}`, entities]),
  );
  return graph.each('kong.services', wanted, ([entities = []], key) => forAnyProfile(key, entities));
}
