import { isIPv6 } from 'node:net';
import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf, objectKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import { upstreamKey } from '../../model/plan.ts';
import type { Entity, Fragment, UpstreamBackends } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import type { Lowered } from '../../model/translation.ts';
import { forAnyProfile } from '../fragments.ts';
import { distinctIndex } from '../indexes.ts';
import type { BackendModel, Origin, Transport } from '../../model/routing-model.ts';
import { entityId, tagsOf } from './identity.ts';
import { endpointWeights } from './weights.ts';

export interface UpstreamModel {
  readonly name: string;
  readonly backends: readonly BackendModel[];
  /** The route that a split belongs to. An upstream of one Service belongs to that Service. */
  readonly origin?: Origin;
  readonly hostHeader?: string;
  /** The name of a KongUpstreamPolicy beside its first backend. */
  readonly policy?: string;
}

export interface Endpoint {
  readonly address: string;
  readonly port: number;
  /** Its EndpointSlice, or the Service if that is reached by a name. */
  readonly source: ObjectKey;
  /** It takes no new requests. */
  readonly draining?: boolean;
}

/** A tracked read of the fields that a KongUpstreamPolicy sets, if it can be used. */
export type PolicyFields = (policy: ObjectKey) => SealedObject | undefined;

/** A tracked read of a Service port's ready endpoints, and of those that are draining. */
export type EndpointsOf = (service: ObjectKey, port: number, transport?: Transport) => readonly Endpoint[];

const DEFAULT_TARGET_WEIGHT = 100;

function upstreamFragment(key: string, model: UpstreamModel, policyFields: PolicyFields): Lowered | undefined {
  const { name, backends, hostHeader } = model;
  const service = backends[0]?.origin;
  if (!service) return undefined;
  const origin = model.origin ?? service;
  const policy = objectKey('KongUpstreamPolicy', service.namespace, model.policy ?? '');
  const balancing = model.policy ? policyFields(policy) : undefined;
  const id = entityId('upstreams', name);
  const body = { id, name, ...(hostHeader && { host_header: hostHeader }), ...balancing, tags: tagsOf(origin) };

  const fieldOwners = { name: keyOf(origin), tags: keyOf(origin), host_header: keyOf(service) };
  const owner = balancing ? policy : keyOf(origin);
  const entity: Entity = { section: 'upstreams', body, owner, ...((balancing ?? hostHeader) && { fieldOwners }) };
  const uses = sortedUnique([owner, keyOf(origin), ...backends.map((backend) => keyOf(backend.origin))]);
  return forAnyProfile(key, [entity], uses);
}

function targetOf({ address, port }: Endpoint): string {
  return `${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

function backendsOf({ name, backends }: UpstreamModel): UpstreamBackends {
  return {
    name,
    backends: backends.map(({ origin, port, transport, weight }) => ({
      service: keyOf(origin),
      port,
      weight,
      ...(transport && { transport }),
    })),
  };
}

export function targetsFragment(origin: UpstreamBackends, endpointsOf: EndpointsOf): Fragment {
  const { name, backends } = origin;
  const pools = backends.map(({ service, port, transport, weight }) => {
    const endpoints = new Map(
      endpointsOf(service, port, transport)
        .toReversed()
        .map((one) => [targetOf(one), one]),
    );
    return { weight, size: [...endpoints.values()].filter(({ draining }) => !draining).length, endpoints };
  });
  const weights = pools.length === 1 ? [DEFAULT_TARGET_WEIGHT] : endpointWeights(pools);

  // Two Services can select one pod, which then takes both shares.
  const targets = new Map<string, { weight: number; owner: ObjectKey }>();
  pools.forEach(({ endpoints }, position) => {
    for (const [target, { source, draining }] of endpoints) {
      const share = draining ? 0 : (weights[position] ?? 0);
      const earlier = targets.get(target) ?? { weight: 0, owner: source };
      if (share > 0 || draining) targets.set(target, { ...earlier, weight: earlier.weight + share });
    }
  });

  const upstream = entityId('upstreams', name);
  const entities = [...targets]
    .sort(([a], [b]) => compareText(a, b))
    .map(([target, { weight, owner }]): Entity => {
      // The id that Kong gives a target that comes without one, as KIC's do.
      const body = { id: entityId('targets', `targets:*:${upstream}:${target}`), upstream, target };
      return { section: 'targets', body: weight === DEFAULT_TARGET_WEIGHT ? body : { ...body, weight }, owner };
    });
  const sources = pools.flatMap(({ endpoints }) => [...endpoints.values()].map(({ source }) => source));
  return { key: upstreamKey(name), entities, uses: sortedUnique(sources), upstream: origin };
}

/** One fragment for each upstream that some route names, and its targets under the same key. */
export function lowerUpstreams(
  graph: Derivations,
  upstreams: Collection<readonly UpstreamModel[]>,
  endpointsOf: EndpointsOf,
  policyFields: PolicyFields = () => undefined,
): { fragments: Collection<Lowered>; targets: Collection<Fragment> } {
  const wanted = distinctIndex(graph, 'kong.upstream-models', upstreams, (models) =>
    models.map((model) => [upstreamKey(model.name), model]),
  );
  return {
    fragments: graph.each(
      'kong.upstreams',
      wanted,
      ([model], key) => model && upstreamFragment(key, model, policyFields),
    ),
    targets: graph.each('kong.targets', wanted, ([model]) => model && targetsFragment(backendsOf(model), endpointsOf)),
  };
}

/**
 * Gives each of a route's services an upstream of its own name, as KIC does. Kong may edit its live router before
 * it loads new upstreams, so a push that renames them fails requests. KIC cannot do that in two steps, and Lockstep can.
 */
export function withOwnUpstreams(
  fragment: Fragment,
  shared: readonly UpstreamModel[],
): { fragment: Fragment; upstreams: UpstreamModel[] } {
  const upstreams: UpstreamModel[] = [];
  const entities = fragment.entities.map((entity) => {
    const { name, host } = entity.body;
    const model = entity.section === 'services' ? shared.find((upstream) => upstream.name === host) : undefined;
    // A service that KIC would not have has a `~` in its name, which no host name may.
    if (!model || typeof name !== 'string' || name.includes('~')) return entity;
    upstreams.push({ ...model, name });
    return { ...entity, body: { ...entity.body, host: name } };
  });
  return { fragment: { ...fragment, entities }, upstreams };
}
