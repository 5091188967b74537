import { priorityOf } from '../../model/bundled-plugins.ts';
import { partition } from '../../model/group.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import type { Entity } from '../../model/plan.ts';
import { isSealed, type SealedJson, type SealedObject } from '../../model/sealed.ts';
import type { TracedPlugin } from '../../model/trace.ts';
import { traitsOf } from '../../model/traits.ts';
import { filterIn, type Filter } from '../../translate/kong/index.ts';
import { isRecord } from '../../translate/values.ts';
import { isPlugin } from '../keys.ts';
import { count } from '../text.ts';
import { isStream, type Request } from './request.ts';

// Every text in a user's configuration is sealed, so a plain one is Lockstep's own.

const AUTHENTICATION = /^(key-auth|basic-auth|jwt|hmac-auth|ldap-auth|oauth2)$/;

/** The bundled plugins whose `protocols` include streams by default. */
const ON_STREAMS = /^(ip-restriction|prometheus|.*log(gly)?|statsd|datadog|zipkin)$/;

/** Where Kong's authentication plugins look by default. */
const CREDENTIAL_NAMES = /^(apikey|(proxy-)?authorization|jwt|access_token|cookie)$/;

const FILTER_WORDS: Readonly<Record<Filter[0], string>> = {
  address_check: "checks the backend's address",
  backend_tls: 'sets up TLS to the backend',
  client_check: "checks the client's certificate",
  consumer_check: "keeps out other namespaces' consumers",
  cors: 'adds the CORS headers',
  exempt: 'lets callers without a consumer past the consumer check',
  h2c: 'prepares the path for HTTP/2',
  headers: 'changes headers',
  hide_groups: "hides Lockstep's own groups",
  mirror: 'mirrors requests',
  path: 'replaces the path',
  pool: "keeps the backend's connections apart",
  port_check: "refuses other listeners' ports",
  prefix: "replaces the path's prefix",
  preflight: 'answers CORS preflights',
  redirect: 'redirects',
  respond: 'answers with an error',
  retry: 'retries',
  split: 'picks a backend by weight',
};

const OWN_WORDS: Partial<Record<string, string>> = {
  acl: FILTER_WORDS.consumer_check,
  redirect: FILTER_WORDS.redirect,
  'request-termination': FILTER_WORDS.respond,
  'request-transformer': 'changes the request',
  'response-transformer': "changes the response's headers",
};

export const typeOf = ({ body }: Entity): string => body['name'] as string;

export const isUsers = ({ owner }: Entity): boolean => isPlugin(parseKey(owner));

/** Empty where all of it comes from a Secret. */
export function configOf({ body: { config } }: Entity): SealedObject {
  return isRecord(config) ? config : {};
}

export function listIn(value: SealedJson | undefined): readonly SealedJson[] {
  return Array.isArray(value) ? value : [];
}

export function filtersOf(plugin: Entity, phases: readonly string[] = ['access', 'header_filter']): Filter[] {
  const code = typeOf(plugin).endsWith('-function') ? phases.flatMap((phase) => listIn(configOf(plugin)[phase])) : [];
  return code.filter((one) => typeof one === 'string').map(filterIn);
}

export const byPriority = (a: string, b: string): number => priorityOf(b) - priorityOf(a) || compareText(b, a);

/** Of each type, Kong runs the most specific that applies to the caller. `plugins` has those first. */
export function inRunningOrder(plugins: readonly Entity[], protocol: Request['protocol']): Entity[] {
  const applies = ({ body: { protocols, name } }: Entity): boolean => {
    const family = isStream({ protocol }) ? /^(tcp|tls|udp)/ : /^(http|grpc|ws)/;
    if (protocols) return listIn(protocols).some((one) => family.test(one as string));
    return !isStream({ protocol }) || ON_STREAMS.test(name as string);
  };
  return partition(plugins.filter(applies), (one) => [typeOf(one), one.body['consumer']])
    .map(([first]) => first)
    .sort((a, b) => byPriority(typeOf(a), typeOf(b)));
}

export const isUsersGuard = (plugin: Entity): boolean => plugin.guard === true && isUsers(plugin);

/** The setting, if any, by which a guard lets everyone through. `method` is the request's. */
export function waiverOf(plugin: Entity, method?: string): string | undefined {
  const traits = traitsOf(plugin.body['config'] ?? null);
  if (typeOf(plugin) === 'request-termination') return configOf(plugin)['trigger'] ? 'trigger' : undefined;
  if (!AUTHENTICATION.test(typeOf(plugin))) return undefined;
  if (traits.has('anonymous')) return 'anonymous';
  return method === 'OPTIONS' && traits.has('skips preflight') ? 'run_on_preflight' : undefined;
}

/** The users' guards that every caller of this request must satisfy. */
export function guardsAmong(plugins: readonly Entity[], { method }: Pick<Request, 'method'>): Entity[] {
  return plugins.filter((one) => isUsersGuard(one) && !one.body['consumer'] && !waiverOf(one, method));
}

/** Whether it is certain to answer 401. Where the names that it looks for are sealed, any name may be one of them. */
export function findsNoCredentials(plugin: Entity, { method, headers, query }: Request): boolean {
  const { config = null } = plugin.body;
  if (!AUTHENTICATION.test(typeOf(plugin)) || waiverOf(plugin, method)) return false;
  const hasOwnNames = isSealed(config) || Object.keys(configOf(plugin)).some((field) => /_names?$/.test(field));
  return ![...headers.keys(), ...query.keys()].some((name) => hasOwnNames || CREDENTIAL_NAMES.test(name));
}

/** One row for all the consumers that share a plugin. */
export function showPlugins(plugins: readonly Entity[]): TracedPlugin[] {
  return partition(plugins, (one) => [typeOf(one), one.owner, !one.body['consumer']]).map((alike) => {
    const [plugin] = alike;
    const { route, service, consumer } = plugin.body;
    const scope = route ? 'route' : service ? 'service' : consumer ? 'consumer' : 'global';
    const where = { route: 'on the route', service: 'on the Service', consumer: 'on every route', global: 'global' };
    const filters = filtersOf(plugin).map(([name]) => FILTER_WORDS[name]);
    const own = [...new Set(filters.length > 0 || isUsers(plugin) ? filters : [OWN_WORDS[typeOf(plugin)]])];
    const texts = [
      ...(isUsers(plugin) ? [`${describeKey(plugin.owner)}, ${where[scope]}`] : []),
      ...(own.length > 0 ? [`Lockstep's own, which ${own.join(' and ')}`] : []),
    ];
    return {
      type: typeOf(plugin),
      guard: plugin.guard === true,
      scope,
      ...(isUsers(plugin) && { source: plugin.owner }),
      ...(consumer ? { consumers: alike.length } : {}),
      text: texts.join('; and ') + (consumer ? `, for ${count(alike.length, 'consumer')}` : ''),
    };
  });
}
