import type { Collection } from '../../model/derive/index.ts';
import { keyOf, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { forwardsOf, upstreamsOf } from '../kong/index.ts';
import type { RouteModel } from '../../model/routing-model.ts';
import { sum } from '../values.ts';
import { costed } from './bounds.ts';
import { excessOf, limitFor } from './limits.ts';
import { routeExcess } from './route-cost.ts';

/** This many addresses of each EndpointSlice always take traffic, and do not count toward the limit. */
const FREE_ADDRESSES = 8;

export interface TargetBounds {
  /** A tracked read of those addresses of a Service's slice that become targets. */
  readonly subsetOf: <A>(service: ObjectKey, addresses: readonly A[]) => readonly A[];
  /** By Service, the upstreams that it is in. */
  readonly inUse: Collection<number>;
  /** By Service. */
  readonly warnings: Collection<readonly Fault[]>;
}

/**
 * Kong gets a target for each endpoint in each upstream, so two small objects can ask for a great many. To refuse
 * endpoints would take a Service down, so past the limit a namespace's large Services use only some of theirs.
 */
export function targetBounds(
  { graph, settings }: TranslationInputs,
  routes: readonly Collection<RouteModel>[],
  sliceSizesOf: (service: ObjectKey) => readonly number[],
): TargetBounds {
  function usesOf(route: RouteModel): string[] {
    const actions = routeExcess(settings, costed(route)) ? [] : forwardsOf(route);
    return actions
      .flatMap((action) => upstreamsOf(route, action))
      .flatMap(({ name, backends }) => backends.map(({ origin, port }) => `${keyOf(origin)} ${port} ${name}`));
  }
  const uses = graph.tally('backend.uses', routes, usesOf);
  const counts = graph.tally('service.upstreams', uses, (_, use) => use.split(' ', 1));
  const demands = graph.each('service.targets', counts, (upstreams, service) => {
    return (
      upstreams * sum(sliceSizesOf(service as ObjectKey), (size) => Math.max(0, size - FREE_ADDRESSES)) || undefined
    );
  });
  const byNamespace = graph.index('namespace.targets', demands, (demand, service) => [[namespaceOf(service), demand]]);
  // A power of two, so that the subsets do not change with every pod.
  const strides = graph.each('namespace.target-stride', byNamespace, (all, namespace) => {
    const ratio = sum(all, (demand) => demand) / limitFor(settings, namespace, 'targets');
    return ratio > 1 ? 2 ** Math.ceil(Math.log2(ratio)) : undefined;
  });

  return {
    inUse: counts,
    subsetOf(service, addresses) {
      const stride = addresses.length > FREE_ADDRESSES && strides.get(namespaceOf(service));
      return stride ? addresses.filter((_, index) => index < FREE_ADDRESSES || index % stride === 0) : addresses;
    },
    warnings: graph.each('service.target-warnings', demands, (_, service) => {
      const namespace = namespaceOf(service);
      if (!strides.get(namespace)) return undefined;
      const excess = excessOf(settings, namespace, 'targets', Infinity);
      const message = `only some of its endpoints take traffic, since its namespace ${excess}`;
      return [{ culprit: service as ObjectKey, kind: 'invalid', message }];
    }),
  };
}

function namespaceOf(key: string): string {
  return parseKey(key as ObjectKey).namespace ?? '';
}
