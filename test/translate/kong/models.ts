import { Derivations } from '../../../src/model/derive/index.ts';
import { keyOf, parseKey } from '../../../src/model/keys.ts';
import type { ObjectKey } from '../../../src/model/keys.ts';
import type { Kind } from '../../../src/model/kinds.ts';
import { BUILDING_BLOCKS } from '../../../src/model/plan.ts';
import type { Entity, EntityBody, Profile, Section } from '../../../src/model/plan.ts';
import type { SealedJson } from '../../../src/model/sealed.ts';
import { ANY_PROFILE } from '../../../src/model/translation.ts';
import { lowerRoutes, lowerUpstreams } from '../../../src/translate/kong/index.ts';
import type * as Model from '../../../src/model/routing-model.ts';

export const FLAVORS = ['expressions', 'traditional_compatible', 'traditional'] as const;

export function profile(flavor: Profile['flavor'], lua = true): Profile {
  return { id: `${flavor}/${lua}`, flavor, lua, plugins: [...BUILDING_BLOCKS] };
}

export function origin(kind: Kind, name: string, age = 0): Model.Origin {
  const apiVersion = kind.endsWith('Route') ? 'gateway.networking.k8s.io/v1' : 'v1';
  const createdAt = new Date(Date.UTC(2026, 0, 1) - age * 1000).toISOString();
  return { kind, apiVersion, namespace: 'default', name, uid: '', createdAt, tags: [] };
}

export function http(host?: string, more: Partial<Model.Binding> = {}): Model.Binding {
  return { ...(host && { host }), scheme: 'http', ports: [80], otherPorts: [], otherHosts: [], ...more };
}

export function https(host?: string, more: Partial<Model.Binding> = {}): Model.Binding {
  return http(host, { scheme: 'https', ports: [443], ...more });
}

export function both(host?: string): Model.Binding[] {
  return [http(host), https(host)];
}

/** A value that starts with `~` is a regular expression. */
function conditions(values: Record<string, string> = {}): Model.ValueCondition[] {
  return Object.entries(values).map(([name, value]) => ({
    name,
    value: value.replace(/^~/, ''),
    regex: value.startsWith('~'),
  }));
}

export type MatchSpec = Omit<Model.MatchModel, 'index'>;

/** `/a` is a prefix, `=/a` exact and `~/a` a regular expression. */
export function match(
  path: string,
  {
    method,
    headers,
    query,
  }: { method?: string; headers?: Record<string, string>; query?: Record<string, string> } = {},
): MatchSpec {
  const type = path.startsWith('=') ? 'exact' : path.startsWith('~') ? 'regex' : 'prefix';
  const value = type === 'prefix' ? path : path.slice(1);
  return { path: { type, value }, ...(method && { method }), headers: conditions(headers), query: conditions(query) };
}

export function forward(
  weights: string | Record<string, number>,
  more: Partial<Model.ForwardAction> = {},
): Model.ForwardAction {
  const backends = Object.entries(typeof weights === 'string' ? { [weights]: 1 } : weights).map(([name, weight]) => ({
    origin: origin('Service', name),
    port: 80,
    weight,
  }));
  return { type: 'forward', backends, invalidWeight: 0, options: { protocol: 'http' }, plugins: [], ...more };
}

export function redirect(more: Partial<Model.RedirectAction>): Model.RedirectAction {
  return { type: 'redirect', status: 302, ...more };
}

export function plugin(type: string, config: SealedJson, more: Partial<Model.PluginModel> = {}): Model.PluginModel {
  return { origin: origin('KongPlugin', type), type, guard: false, config, enabled: true, protocols: [], ...more };
}

export type RuleSpec = Omit<Model.RuleModel, 'index'>;

/** A string for an action is the Service to forward to. */
export function rule(
  matches: string | MatchSpec | readonly MatchSpec[],
  action: string | Model.RuleModel['action'],
  more: Partial<RuleSpec> = {},
): RuleSpec {
  return {
    matches: [typeof matches === 'string' ? match(matches) : matches].flat().map((each, index) => ({ ...each, index })),
    action: typeof action === 'string' ? forward(action) : action,
    plugins: [],
    ...more,
  };
}

export function route(
  name: string,
  bindings: readonly Model.Binding[],
  rules: readonly RuleSpec[],
  { age = 0, protocol = 'http' }: { age?: number; protocol?: Model.RouteModel['protocol'] } = {},
): Model.RouteModel {
  const from = origin(protocol === 'grpc' ? 'GRPCRoute' : 'HTTPRoute', name, age);
  return {
    key: keyOf(from),
    origin: from,
    protocol,
    bindings,
    rules: rules.map((each, index) => ({ ...each, index })),
  };
}

export type Endpoint = { readonly address: string; readonly port: number };

/** The second half of translation on its own: routing models in, entities out. */
export class Lowering {
  readonly graph = new Derivations();
  readonly routes = this.graph.source<Model.RouteModel>('routes');
  readonly globals = this.graph.source<readonly Model.PluginModel[]>('globals');
  /** By Service name. */
  readonly endpoints = this.graph.source<readonly Endpoint[]>('endpoints');
  readonly lowered: ReturnType<typeof lowerRoutes>;
  readonly upstreams: ReturnType<typeof lowerUpstreams>;
  readonly profile: Profile;

  constructor(target: Profile, ...routes: Model.RouteModel[]) {
    this.profile = target;
    const endpointsOf = (service: ObjectKey) => {
      const { name } = parseKey(service);
      return (this.endpoints.get(name) ?? []).map((each) => ({
        ...each,
        slice: `EndpointSlice/default/${name}` as const,
      }));
    };
    const globals = () => this.globals.get('all') ?? [];
    this.lowered = lowerRoutes(this.graph, {
      routes: this.routes,
      ingresses: this.graph.source('ingresses'),
      globals,
      isGroupGiven: () => false,
      profiles: () => [target],
      endpointsOf,
    });
    this.upstreams = lowerUpstreams(this.graph, this.lowered.upstreams, endpointsOf);
    this.apply(...routes);
  }

  apply(...routes: Model.RouteModel[]): this {
    for (const each of routes) this.routes.set(each.key, each);
    this.graph.recompute();
    return this;
  }

  entities(): Entity[] {
    this.graph.recompute();
    const config = [
      ...this.lowered.fragments.entries(),
      ...this.lowered.wildcards.entries(),
      ...this.upstreams.fragments.entries(),
    ];
    const fragments = config.flatMap(([, lowered]) => lowered[this.profile.id] ?? lowered[ANY_PROFILE] ?? []);
    const targets = [...this.upstreams.targets.entries()].map(([, fragment]) => fragment);
    return [...fragments.sort(byKey), ...targets.sort(byKey)].flatMap(({ entities }) => entities);
  }

  bodies(section: Section): EntityBody[] {
    return this.entities().flatMap((entity) => (entity.section === section ? [entity.body] : []));
  }

  refusals() {
    this.graph.recompute();
    return [...this.lowered.ruleFaults.entries()]
      .flatMap(([key, list]) => list.map((refusal) => ({ key, ...refusal })))
      .sort(byKey);
  }
}

function byKey(a: { key: string }, b: { key: string }): number {
  return a.key.localeCompare(b.key);
}
