import type { Collection } from '../../model/derive/index.ts';
import { objectKey } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { ANY_HOST, broaderHosts } from '../hostnames.ts';
import { distinctIndex } from '../indexes.ts';
import { isIngressModel } from '../routing-model.ts';
import type { IngressModel, MatchModel, RouteModel, RuleModel } from '../routing-model.ts';
import type { HostRights } from './host-rights.ts';
import { hostsOfRoute, patternOf } from './scopes.ts';
import { withoutHosts } from './without-hosts.ts';

// A route with a wildcard or no host would get whatever a reserved host's own routes leave. Only `expressions` can match
// all hosts but one, so the reserved host gets a 404 of its own instead, which ranks below its routes and above the rest.

export interface Wildcards {
  /** Keyed by a name of their own, and lowered as Ingresses are. */
  readonly answers: Collection<IngressModel>;
  /** A tracked read of the route, less each wildcard that no such 404 can keep from a host that it may not use. */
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

function notFoundOn(host: string, holder: string): IngressModel {
  const name = `lockstep~reserved.${host.replace('*', '_')}`;
  return {
    key: objectKey('Namespace', host, holder),
    origin: { kind: 'Namespace', apiVersion: 'v1', namespace: '', name: holder, uid: '', createdAt: '', tags: [] },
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
    [rights.holders, rights.listeners],
    (all, host) => all.map((owner) => [host, typeof owner === 'string' ? owner : owner.namespace]),
  );

  /** Of the broader routes that reach the host, whether some may use it, and whether some may not. */
  const reached = graph.each('host.reached', owners, ([owner = ''], host) => {
    const verdicts = broaderHosts(host)
      .flatMap((pattern) => users.get(pattern) ?? [])
      .map(({ namespace, kind }) =>
        kind === 'Ingress' ? !rights.whyNotIngress(namespace, host) : rights.allows(namespace, host),
      );
    return { owner, byOwn: verdicts.includes(true), byOthers: verdicts.includes(false) };
  });
  const wanted = graph.index('host.not-found', reached, ({ owner, byOwn, byOthers }, host) =>
    byOthers && !byOwn ? [[objectKey('Namespace', host, owner), notFoundOn(host, owner)]] : [],
  );
  const beneath = graph.index('host.reserved-beneath', rights.holders, (_, host) =>
    broaderHosts(host).map((pattern) => [pattern, host]),
  );

  function whyNot(
    { origin: { namespace }, protocol }: RouteModel,
    pattern: string,
    isChallenge: boolean,
  ): string | undefined {
    // The 404 would also take the host from a broader route that may use it. A stream has no such answer, and
    // an Ingress's challenge ranks above it.
    const isUnstoppable = protocol === 'stream' || isChallenge;
    const exposed = beneath
      .get(pattern)
      ?.find((host) => !rights.allows(namespace, host) && (isUnstoppable || reached.get(host)?.byOwn));
    const what = pattern === ANY_HOST ? 'having no hostname' : pattern;
    return (
      exposed &&
      `${what} would take requests for ${exposed}, which is reserved for other namespaces: name the hosts that are meant`
    );
  }

  return {
    answers: graph.each('host.not-found.model', wanted, ([model]) => model),
    confined(route) {
      const refusalsOf = (patterns: readonly string[], isChallenge: boolean): Map<string, string | undefined> =>
        new Map(patterns.map((pattern) => [pattern, whyNot(route, pattern, isChallenge)]));
      const [rules, challenges] = [refusalsOf(patternsOf(route), false), refusalsOf(challengePatternsOf(route), true)];
      if (![...rules.values(), ...challenges.values()].some(Boolean)) return route;
      return withoutHosts(route, (host, isChallenge) => (isChallenge ? challenges : rules).get(patternOf(host)));
    },
  };
}
