import type { Plugin } from '../config/schemas.ts';
import { json, UNEXPECTED, type Fields, type Reply } from '../http.ts';
import type { Exchange } from '../proxy/exchange.ts';
import { acl, basicAuth, keyAuth, refuseEveryone } from './authentication.ts';
import type { Behaviour } from './behaviour.ts';
import { priorityOf } from './catalog.ts';
import { ipRestriction, rateLimiting, redirect, requestTermination } from './traffic.ts';
import { correlationId, requestTransformer, responseTransformer } from './transformers.ts';

/** Plugins not listed are accepted and do nothing. Each config has passed the schema of the same name. */
const BEHAVIOURS = new Map<string, Behaviour<object>>([
  ['acl', acl],
  ['basic-auth', basicAuth],
  ['correlation-id', correlationId],
  ['hmac-auth', refuseEveryone],
  ['ip-restriction', ipRestriction],
  ['jwt', refuseEveryone],
  ['key-auth', keyAuth],
  ['ldap-auth', refuseEveryone],
  ['oauth2', refuseEveryone],
  ['rate-limiting', rateLimiting],
  ['redirect', redirect],
  ['request-termination', requestTermination],
  ['request-transformer', requestTransformer],
  ['response-transformer', responseTransformer],
]);

/** For each type of plugin, in running order: its instances by scope. */
export type PluginIndex = Map<string, Plugin>[];

const scope = (route = '', service = '', consumer = '') => `${route}/${service}/${consumer}`;

export function indexPlugins(plugins: Plugin[]): PluginIndex {
  const byName = new Map<string, Map<string, Plugin>>();
  for (const plugin of plugins.filter(({ enabled, name }) => enabled && BEHAVIOURS.has(name))) {
    const instances = byName.get(plugin.name) ?? new Map<string, Plugin>();
    byName.set(plugin.name, instances.set(scope(plugin.route?.id, plugin.service?.id, plugin.consumer?.id), plugin));
  }
  return [...byName].sort(([a], [b]) => priorityOf(b) - priorityOf(a)).map(([, instances]) => instances);
}

/** The one instance that applies: the narrowest. */
function choose(instances: Map<string, Plugin>, { routed, consumer, request }: Exchange): Plugin | undefined {
  const [r, s, c] = [routed?.route.id, routed?.service?.id, consumer?.id].map((id) => id ?? 'none');
  const scopes = [
    scope(r, s, c),
    scope(r, '', c),
    scope('', s, c),
    scope(r, s),
    scope('', '', c),
    scope(r),
    scope('', s),
    scope(),
  ];
  return scopes.map((key) => instances.get(key)).find((plugin) => plugin?.protocols.includes(request.protocol));
}

/** Instances are chosen as the chain runs, since a consumer is known only after authentication. */
export function runAccess(exchange: Exchange, exit?: Reply): { exit?: Reply; plugins: Plugin[] } {
  const plugins: Plugin[] = [];
  for (const instances of exchange.build.plugins) {
    const plugin = choose(instances, exchange);
    if (!plugin) continue;
    plugins.push(plugin);
    try {
      exit ??= BEHAVIOURS.get(plugin.name)?.access?.(exchange, plugin.config, plugin);
    } catch {
      exit = json(500, UNEXPECTED);
    }
  }
  return { exit, plugins };
}

export function runResponse(exchange: Exchange, plugins: Plugin[], headers: Fields): void {
  for (const { name, config } of plugins) BEHAVIOURS.get(name)?.response?.(exchange, config, headers);
}
