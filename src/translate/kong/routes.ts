import type { Collection, Derivations } from '../../model/derive/index.ts';
import { digestOf } from '../../model/digest.ts';
import { keyOf } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Entity, Fragment, Profile } from '../../model/plan.ts';
import type { Lowered } from '../../model/translation.ts';
import type { ForwardAction, PluginModel, Refusal, RouteModel } from '../routing-model.ts';
import { entityId, tagsOf } from './identity.ts';
import { pluginEntities, pluginId } from './plugins.ts';
import type { EndpointsOf, UpstreamModel } from './upstreams.ts';

export interface RouteInputs {
  readonly routes: Collection<RouteModel>;
  readonly globals: () => readonly PluginModel[];
  readonly profiles: () => readonly Profile[];
  /** The same as for `lowerUpstreams`. With it, a backend of a split that has no endpoints answers its share with 503. */
  readonly endpointsOf?: EndpointsOf;
}

export interface LoweredRoutes {
  readonly fragments: Collection<Lowered>;
  readonly refusals: Collection<readonly Refusal[]>;
  readonly upstreams: Collection<readonly UpstreamModel[]>;
}

function upstreamOf(route: RouteModel, { backends }: ForwardAction): UpstreamModel {
  const [only] = backends;
  return only && backends.length === 1
    ? { name: `${only.origin.name}.${only.origin.namespace}.${only.port}.svc`, backends: [{ ...only, weight: 1 }] }
    : { name: `split.${digestOf([route.key, backends.map((b) => [keyOf(b.origin), b.port])])}`, backends };
}

function lower(route: RouteModel): Fragment {
  const { key: owner, origin } = route;
  const entities: Entity[] = [];
  const hosts = route.bindings.every(({ host }) => host) ? sortedUnique(route.bindings.map((b) => b.host ?? '')) : [];
  for (const { action, ...rule } of route.rules) {
    const name = `${origin.kind.toLowerCase()}.${origin.namespace}.${origin.name}.${rule.index}`;
    const service = action.type === 'forward' ? { id: entityId('services', name), name } : undefined;
    if (service && action.type === 'forward') {
      entities.push({ section: 'services', body: { ...service, host: upstreamOf(route, action).name }, owner });
      entities.push(...action.plugins.flatMap((plugin) => pluginEntities(plugin, { service })));
    }
    for (const { index, path, method, headers } of rule.matches) {
      const self = { id: entityId('routes', `${name}.${index}`), name: `${name}.${index}` };
      const exact = `~${path.value.replaceAll(/[.*+?^${}()|[\]\\]/g, '\\$&')}$`;
      const prefix = path.value === '/' ? ['/'] : [exact, `${path.value}/`];
      const body = {
        ...self,
        ...(service && { service: service.id }),
        ...(hosts.length > 0 && { hosts }),
        paths: { exact: [exact], prefix, regex: [`~${path.value}`] }[path.type],
        ...(method && { methods: [method] }),
        ...(headers.length > 0 && { headers: Object.fromEntries(headers.map((h) => [h.name, [h.value]])) }),
        strip_path: false,
        preserve_host: true,
        tags: tagsOf(origin),
      };
      entities.push({ section: 'routes', body, owner, part: `${rule.index}.${index}` });
      entities.push(...rule.plugins.flatMap((plugin) => pluginEntities(plugin, { route: self })));
      if (service) continue;
      const type = 'request-termination';
      const fail = { id: pluginId(type, { route: self }), name: type, route: self.id, config: { status_code: 500 } };
      entities.push({ section: 'plugins', body: fail, owner });
    }
  }
  return { key: owner, entities, uses: sortedUnique([owner, ...entities.map((entity) => entity.owner)]) };
}

export function lowerRoutes(graph: Derivations, { routes, profiles }: RouteInputs): LoweredRoutes {
  return {
    fragments: graph.each('kong.routes', routes, (route) =>
      Object.fromEntries(profiles().map(({ id }) => [id, lower(route)])),
    ),
    refusals: graph.each('kong.refusals', routes, () => undefined),
    upstreams: graph.each('kong.route-upstreams', routes, (route) =>
      route.rules.flatMap(({ action }) => (action.type === 'forward' ? [upstreamOf(route, action)] : [])),
    ),
  };
}
