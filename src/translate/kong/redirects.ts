import type { SealedObject } from '../../model/sealed.ts';
import { isPlainHost } from '../hostnames.ts';
import type { Binding, RedirectAction, RuleModel } from '../../model/routing-model.ts';
import { prefixFilter, prefixReplacement } from './filters.ts';
import type { Filter } from './lua.ts';
import type { Placement } from './placement.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';
import { encodePath } from './text.ts';

const DEFAULT_PORTS: Partial<Record<Binding['scheme'], number>> = { http: 80, https: 443 };

/** The plugins known to run before `redirect`. Any other guard may run after it, and so not at all. */
const RUN_BEFORE_REDIRECT = new Set([
  'pre-function',
  'correlation-id',
  'zipkin',
  'bot-detection',
  'cors',
  'session',
  'acme',
  'jwt',
  'oauth2',
  'key-auth',
  'ldap-auth',
  'basic-auth',
  'hmac-auth',
  'grpc-gateway',
  'ip-restriction',
  'request-size-limiting',
  'acl',
  'rate-limiting',
  'response-ratelimiting',
  'request-transformer',
  'response-transformer',
]);

/** The status, if the rule only sends plain HTTP to the same URL on HTTPS. A Kong route can do that with no plugin. */
export function upgradeStatus(
  { action, plugins, responseHeaders, cors }: RuleModel,
  bindings: readonly Binding[],
): number | undefined {
  if (action.type !== 'redirect' || action.scheme !== 'https' || action.path || (action.port ?? 443) !== 443)
    return undefined;
  const sameUrl = bindings.every(({ scheme, host }) => scheme === 'http' && (action.host ?? host) === host);
  const bare = plugins.length === 0 && !responseHeaders && !cors;
  return sameUrl && bare && [301, 302, 307, 308].includes(action.status) ? action.status : undefined;
}

function only<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** The filter's port, else the default of the filter's scheme. Without either it is the listener's. */
function fixedPort({ port, scheme }: RedirectAction): number | undefined {
  return port ?? (scheme && DEFAULT_PORTS[scheme]);
}

/** Undefined unless scheme, host and port are the same for every request. */
function pluginConfig(action: RedirectAction, bindings: readonly Binding[]): SealedObject | undefined {
  const scheme = action.scheme ?? only(bindings.map((binding) => binding.scheme));
  const host = action.host ?? only(bindings.map((binding) => binding.host)) ?? '';
  const port = fixedPort(action) ?? only(bindings.flatMap(({ ports }) => ports));
  if (!scheme || !port || !isPlainHost(host) || action.path?.type === 'prefix') return undefined;
  const origin = `${scheme}://${host}${port === DEFAULT_PORTS[scheme] ? '' : `:${port}`}`;
  return {
    ...(action.status !== 301 && { status_code: action.status }),
    ...(action.path
      ? { location: origin + encodePath(action.path.value, '?#') }
      : { location: `${origin}/`, keep_incoming_path: true }),
  };
}

function redirectFilters(action: RedirectAction, { bindings, match }: Placement): Filter[] {
  const { status, scheme, host, path } = action;
  const port = fixedPort(action);
  const portsOf = (wanted: Binding['scheme']): number[] =>
    bindings.flatMap((binding) => (binding.scheme === wanted ? binding.ports : []));
  const listeners = port ? undefined : { http: portsOf('http'), https: portsOf('https') };
  const fullPath = path?.type === 'full' ? encodePath(path.value, '?#') : undefined;
  return [
    ...(path?.type === 'prefix' ? [prefixFilter(match, prefixReplacement(path.value))] : []),
    ['redirect', { status, scheme, host, port, listeners, path: fullPath }],
  ];
}

/** Returns the fields that the Kong route needs for it, if any. */
export function addRedirect(plugins: RoutePlugins, action: RedirectAction, placement: Placement): SealedObject {
  if (action.host !== undefined && !/^[a-z\d]([a-z\d.-]*[a-z\d])?$/i.test(action.host)) {
    throw new Inexpressible(`${JSON.stringify(action.host)} is not a hostname to redirect to; correct it`);
  }
  const others = plugins.inEffect();
  const pluginIsFree = others.every(
    ({ type, guard }) => type !== 'redirect' && (!guard || RUN_BEFORE_REDIRECT.has(type)),
  );
  const config = pluginIsFree ? pluginConfig(action, placement.bindings) : undefined;
  const byPlugin = (): boolean => config !== undefined && plugins.add('redirect', config);
  const byLua = (): boolean =>
    redirectFilters(action, placement).every((filter) => plugins.addFilter('access', filter));
  // With a fixed path the plugin loses the query string.
  if (action.path ? byLua() || byPlugin() : byPlugin() || byLua()) return {};

  // This runs before every plugin, and needs an expression to keep HTTPS away from the route.
  const status = upgradeStatus(placement.rules[0], placement.bindings);
  if (status && 'expression' in placement.fields && !others.some(({ guard }) => guard)) {
    return { protocols: ['https'], https_redirect_status_code: status };
  }
  throw new Inexpressible(
    pluginIsFree
      ? `this redirect needs Lua; ${ALLOW_LUA}, or give it a scheme and a hostname and replace no prefix`
      : `beside the route's other plugins this redirect needs Lua; ${ALLOW_LUA}, and give any post-function an inline config`,
  );
}
