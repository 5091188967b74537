import { isIPv6 } from 'node:net';
import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import type { Entity, Fragment } from '../../model/plan.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered } from '../../model/translation.ts';
import type { BackendModel, Origin } from '../routing-model.ts';
import { entityId, tagsOf } from './identity.ts';
import { endpointWeights } from './weights.ts';

export interface UpstreamModel {
  readonly name: string;
  readonly backends: readonly BackendModel[];
  /** The route that a split belongs to. An upstream of one Service belongs to that Service. */
  readonly origin?: Origin;
}

/** A tracked read of a Service port's ready endpoints. */
export type EndpointsOf = (
  service: ObjectKey,
  port: number,
) => readonly { readonly address: string; readonly port: number; readonly slice: ObjectKey }[];

const DEFAULT_TARGET_WEIGHT = 100;

function upstreamFragment(
  key: string,
  { name, backends, origin = backends[0]?.origin }: UpstreamModel,
): Fragment | undefined {
  if (!origin) return undefined;
  const body = { id: entityId('upstreams', name), name, tags: tagsOf(origin) };
  const uses = sortedUnique([origin, ...backends.map((backend) => backend.origin)].map(keyOf));
  return { key, entities: [{ section: 'upstreams', body, owner: keyOf(origin) }], uses };
}

function targetsFragment(key: string, { name, backends }: UpstreamModel, endpointsOf: EndpointsOf): Fragment {
  const pools = backends.map(({ origin, port, weight }) => {
    const slices = new Map<string, ObjectKey>();
    for (const endpoint of endpointsOf(keyOf(origin), port)) {
      const target = `${isIPv6(endpoint.address) ? `[${endpoint.address}]` : endpoint.address}:${endpoint.port}`;
      if (!slices.has(target)) slices.set(target, endpoint.slice);
    }
    return { weight, size: slices.size, slices };
  });
  const weights = pools.length === 1 ? [DEFAULT_TARGET_WEIGHT] : endpointWeights(pools);

  // Two Services can select one pod, which then takes both shares.
  const targets = new Map<string, { weight: number; owner: ObjectKey }>();
  pools.forEach(({ slices }, position) => {
    for (const [target, slice] of slices) {
      const earlier = targets.get(target) ?? { weight: 0, owner: slice };
      targets.set(target, { ...earlier, weight: earlier.weight + (weights[position] ?? 0) });
    }
  });

  const upstream = entityId('upstreams', name);
  const entities = [...targets]
    .filter(([, { weight }]) => weight > 0)
    .sort(([a], [b]) => compareText(a, b))
    .map(([target, { weight, owner }]): Entity => {
      const body = { id: entityId('targets', `${name}/${target}`), upstream, target };
      return { section: 'targets', body: weight === DEFAULT_TARGET_WEIGHT ? body : { ...body, weight }, owner };
    });
  return { key, entities, uses: sortedUnique(pools.flatMap(({ slices }) => [...slices.values()])) };
}

/** One fragment for each upstream that some route names, and its targets under the same key. */
export function lowerUpstreams(
  graph: Derivations,
  upstreams: Collection<readonly UpstreamModel[]>,
  endpointsOf: EndpointsOf,
): { fragments: Collection<Lowered>; targets: Collection<Fragment> } {
  // Counted by content first, so that a route's edit costs the same however many routes share its upstream.
  const users = graph.tally('kong.upstream-users', upstreams, (models) => models.map((model) => JSON.stringify(model)));
  const wanted = graph.index('kong.upstream-models', users, (_, content) => {
    const model = JSON.parse(content) as UpstreamModel;
    return [[`upstream:${model.name}`, model]];
  });
  return {
    fragments: graph.each('kong.upstreams', wanted, ([model], key): Lowered | undefined => {
      const fragment = model && upstreamFragment(key, model);
      return fragment && { [ANY_PROFILE]: fragment };
    }),
    targets: graph.each('kong.targets', wanted, ([model], key) => model && targetsFragment(key, model, endpointsOf)),
  };
}
