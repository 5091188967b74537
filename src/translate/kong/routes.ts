import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Fragment, Profile } from '../../model/plan.ts';
import type { Lowered } from '../../model/translation.ts';
import { forEachProfile } from '../fragments.ts';
import { isIngressModel } from '../../model/routing-model.ts';
import type { BackendModel, IngressModel, PluginModel, RouteModel, RuleFault } from '../../model/routing-model.ts';
import { distinctBy } from '../values.ts';
import { expressionPlacer, rankingOf } from './expressions.ts';
import type { RouteRanking } from './expressions.ts';
import { unmatchedCalls } from './fixed-responses.ts';
import { buildFragment } from './fragment.ts';
import {
  ingressConflicts,
  ingressRankingOf,
  placeIngressByExpression,
  placeIngressTraditionally,
} from './ingress/index.ts';
import { expandIngressMatches } from './ingress/traditional.ts';
import type { Placed } from './placement.ts';
import { prioritiser } from './priorities.ts';
import { closedRule, unlessThrown } from './rule-faults.ts';
import { forwardsOf, lowerSharedServices, sharedService, upstreamsOf } from './services.ts';
import { placeStream } from './streams.ts';
import { traditionalPlacer } from './traditional/index.ts';
import { withOwnUpstreams } from './upstreams.ts';
import type { EndpointsOf, UpstreamModel } from './upstreams.ts';
import { closed } from './widening.ts';

export interface RouteInputs {
  readonly routes: Collection<RouteModel>;
  readonly ingresses: Collection<IngressModel>;
  /** A tracked read of the plugins on no route or Service that may run on a route: global ones, and its consumers' own. */
  readonly globals: (route: RouteModel) => readonly PluginModel[];
  /** A tracked read of whether consumers are given one of Lockstep's own groups. */
  readonly isGroupGiven: (group: string) => boolean;
  /** A tracked read. */
  readonly profiles: () => readonly Profile[];
  readonly endpointsOf: EndpointsOf;
  readonly upstreamPerService?: boolean;
}

/** All but the first three are keyed by the route's key. */
export interface LoweredRoutes {
  /** The Kong services that Ingresses share. */
  readonly services: Collection<Lowered>;
  /** The answer to gRPC calls that no route matches. */
  readonly unmatched: Collection<Lowered>;
  /** The routes that keep `traditional` from preferring the broader of two wildcards. */
  readonly wildcards: Collection<Lowered>;
  readonly fragments: Collection<Lowered>;
  readonly ruleFaults: Collection<readonly RuleFault[]>;
  readonly upstreams: Collection<readonly UpstreamModel[]>;
}

interface Outcome {
  readonly lowered: Lowered;
  readonly upstreams: readonly UpstreamModel[];
  readonly ruleFaults: readonly RuleFault[];
}

export function lowerRoutes(graph: Derivations, inputs: RouteInputs): LoweredRoutes {
  const { routes, ingresses, globals, isGroupGiven, profiles, endpointsOf, upstreamPerService } = inputs;
  // Routes read this, so they rerun only when a backend loses its last endpoint or gains its first.
  const emptyBackends = graph.memo('kong.empty-backends', (key) => {
    const [port, service] = key.split(' ') as [string, ObjectKey];
    return endpointsOf(service, Number(port)).every(({ draining }) => draining);
  });
  const hasNoEndpoints = ({ origin, port }: BackendModel): boolean => emptyBackends.get(`${port} ${keyOf(origin)}`);

  const conflicts = ingressConflicts(graph, ingresses);
  const rankings = graph.each<RouteModel, RouteRanking>('kong.rankings', [routes, ingresses], (route) => {
    if (route.protocol === 'stream' || !profiles().some(({ flavor }) => flavor === 'expressions')) return undefined;
    return unlessThrown(() => (isIngressModel(route) ? ingressRankingOf(route) : rankingOf(route)));
  });
  const priorityOf = prioritiser(graph, rankings);
  const bucketCounts = graph.tally('kong.overlap-buckets', rankings, ({ buckets }) => buckets);
  const placeByExpression = expressionPlacer(graph, rankings, priorityOf);
  const traditional = traditionalPlacer(graph, {
    routes,
    ingresses,
    ofIngress: (ingress, flavor) => expandIngressMatches(ingress, conflicts.withoutDuplicates(ingress).kept, flavor),
    profiles,
  });

  function place(route: RouteModel, { flavor }: Profile): Placed {
    if (route.protocol === 'stream') return placeStream(route, flavor);
    if (!isIngressModel(route))
      return flavor === 'expressions' ? placeByExpression(route) : traditional.place(route, flavor);
    return flavor === 'expressions'
      ? placeIngressByExpression(route, conflicts, { priorityOf, bucketCounts })
      : placeIngressTraditionally(route, conflicts, flavor, traditional.place(route, flavor));
  }

  function lower(route: RouteModel): Outcome {
    const lowered: Record<string, Fragment> = {};
    const ruleFaults = [...(route.ruleFaults ?? [])];
    const upstreams = forwardsOf(route).flatMap((action) => upstreamsOf(route, action));
    const ownUpstreams: UpstreamModel[] = [];
    for (const profile of profiles()) {
      const placed = place(route, profile);
      const context = { profile, globals: () => globals(route), hasNoEndpoints, isGroupGiven };
      const built = buildFragment(route, placed.placements, context);
      const own = upstreamPerService ? withOwnUpstreams(built.fragment, upstreams) : undefined;
      lowered[profile.id] = own?.fragment ?? built.fragment;
      ownUpstreams.push(...(own?.upstreams ?? []));
      ruleFaults.push(...placed.ruleFaults, ...built.ruleFaults);
    }
    return {
      lowered,
      upstreams: distinctBy([...upstreams, ...ownUpstreams], ({ name }) => name),
      ruleFaults: distinctBy(ruleFaults, ({ rule, match, message }) => `${rule} ${match} ${message}`).sort(
        (a, b) => a.rule - b.rule,
      ),
    };
  }

  function refuse(route: RouteModel, cause: unknown): Outcome {
    const ruleFaults = route.rules.map(({ index }) => closedRule(index, cause));
    try {
      return { ...lower({ ...route, rules: route.rules.map(closed) }), ruleFaults };
    } catch {
      const nothing: Fragment = { key: route.key, entities: [], uses: [route.key] };
      return { lowered: forEachProfile(profiles(), () => nothing), upstreams: [], ruleFaults };
    }
  }

  const outcomes = graph.each<RouteModel, Outcome>('kong.routes', [routes, ingresses], (route) => {
    try {
      return lower(route);
    } catch (error) {
      return refuse(route, error);
    }
  });
  const shared = graph.each('kong.ingress-services', ingresses, (ingress) =>
    forwardsOf(ingress).flatMap((to) => unlessThrown(() => sharedService(ingress, to)) ?? []),
  );
  return {
    services: lowerSharedServices(graph, shared),
    wildcards: traditional.wildcards,
    unmatched: unmatchedCalls(graph, routes, profiles),
    fragments: graph.each('kong.route-fragments', outcomes, ({ lowered }) => lowered),
    ruleFaults: graph.each('kong.rule-faults', outcomes, ({ ruleFaults }) =>
      ruleFaults.length > 0 ? ruleFaults : undefined,
    ),
    upstreams: graph.each('kong.route-upstreams', outcomes, ({ upstreams }) => upstreams),
  };
}
