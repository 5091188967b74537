import type { Collection } from '../../model/derive/index.ts';
import { objectKey } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { ANY_HOST, broaderHosts } from '../hostnames.ts';
import { distinctIndex } from '../indexes.ts';
import { isIngressModel } from '../../model/routing-model.ts';
import type { IngressModel, MatchModel, RouteModel, RuleModel } from '../../model/routing-model.ts';
import type { HostRights } from './host-rights.ts';
import { hostsOfRoute, patternOf } from './scopes.ts';
import { withoutHosts } from './without-hosts.ts';

// A route with a wildcard or no host would get the requests that a reserved host's own routes do not match. Only
// `expressions` can exclude a host, so the reserved host gets a 404 route instead, ranked below its own routes and
// above the rest.

export interface Wildcards {
  /** Keyed by a name of their own, and lowered as Ingresses are. */
  readonly notFound: Collection<IngressModel>;
  /** A tracked read of the route, without any wildcard that would still reach a host reserved for others. */
  readonly confined: <M extends RouteModel>(route: M) => M;
}

const ROOT = { type: 'prefix', value: '/' } as const;
const EVERY_PATH: MatchModel = {
  index: 0,
  path: ROOT,
  headers: [],
  query: [],
  written: { path: ROOT, method: false, headers: 0, query: 0 },
};
const NOT_FOUND: RuleModel = {
  index: 0,
  matches: [EVERY_PATH],
  action: { type: 'fail', closed: true, status: 404 },
  plugins: [],
};

function notFoundOn(host: string, owner: string): IngressModel {
  const name = `lockstep~reserved.${host.replace('*', '_')}`;
  return {
    key: objectKey('Namespace', host, owner),
    origin: { kind: 'Namespace', apiVersion: 'v1', namespace: '', name: owner, uid: '', createdAt: '', tags: [] },
    protocol: 'http',
    bindings: [],
    options: {},
    criteria: { headers: [], hostAliases: [] },
    entries: [{ name, host, role: 'reserved' }],
    rules: [NOT_FOUND],
  };
}

function challengePatternsOf(route: RouteModel): string[] {
  const hosts = isIngressModel(route) ? route.entries.filter(({ role }) => role === 'challenge') : [];
  return [...new Set(hosts.map(({ host }) => patternOf(host)))].filter((host) => host.startsWith(ANY_HOST));
}

export function confineWildcards(
  { graph }: TranslationInputs,
  routes: readonly Collection<RouteModel>[],
  rights: HostRights,
): Wildcards {
  const patternsOf = (route: RouteModel): string[] => hostsOfRoute(route).filter((host) => host.startsWith(ANY_HOST));
  const users = distinctIndex(graph, 'host.wildcard-users', routes, (route) => {
    const { namespace, kind } = route.origin;
    return route.protocol === 'stream' ? [] : patternsOf(route).map((host) => [host, { namespace, kind }] as const);
  });
  const owners = graph.index<readonly (string | { readonly namespace: string })[], string>(
    'host.owners',
    [rights.reservedBy, rights.listeners],
    (all, host) => all.map((owner) => [host, typeof owner === 'string' ? owner : owner.namespace]),
  );

  /** Of the broader routes that reach the host, whether some may use it, and whether some may not. */
  const reached = graph.each('host.reached', owners, ([owner = ''], host) => {
    const permitted = broaderHosts(host)
      .flatMap((pattern) => users.get(pattern) ?? [])
      .map(({ namespace, kind }) =>
        kind === 'Ingress' ? !rights.whyNotIngress(namespace, host) : rights.allows(namespace, host),
      );
    return { owner, byOwn: permitted.includes(true), byOthers: permitted.includes(false) };
  });
  const wanted = graph.index('host.not-found', reached, ({ owner, byOwn, byOthers }, host) =>
    byOthers && !byOwn ? [[objectKey('Namespace', host, owner), notFoundOn(host, owner)]] : [],
  );
  const beneath = graph.index('host.reserved-beneath', rights.reservedBy, (_, host) =>
    broaderHosts(host).map((pattern) => [pattern, host]),
  );

  function whyNot(
    { origin: { namespace }, protocol }: RouteModel,
    pattern: string,
    isChallenge: boolean,
  ): string | undefined {
    // There is no 404 if a broader route may use the host. It also cannot stop a stream, or an Ingress's challenge,
    // which outranks it.
    const escapes404 = protocol === 'stream' || isChallenge;
    const exposed = beneath
      .get(pattern)
      ?.find((host) => !rights.allows(namespace, host) && (escapes404 || reached.get(host)?.byOwn));
    const what = pattern === ANY_HOST ? 'having no hostname' : pattern;
    return (
      exposed &&
      `${what} would take requests for ${exposed}, which is reserved for other namespaces: name the hosts that are meant`
    );
  }

  return {
    notFound: graph.each('host.not-found.model', wanted, ([model]) => model),
    confined(route) {
      const reasonsFor = (patterns: readonly string[], isChallenge: boolean): Map<string, string | undefined> =>
        new Map(patterns.map((pattern) => [pattern, whyNot(route, pattern, isChallenge)]));
      const [rules, challenges] = [reasonsFor(patternsOf(route), false), reasonsFor(challengePatternsOf(route), true)];
      if (![...rules.values(), ...challenges.values()].some(Boolean)) return route;
      return withoutHosts(route, (host, isChallenge) => (isChallenge ? challenges : rules).get(patternOf(host)));
    },
  };
}
