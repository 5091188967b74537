import { dequal } from 'dequal';
import { fieldsOf, itemsOf, textOf } from '../../adapters/kong/loose-json.ts';
import { taggedObject } from '../../adapters/kong/tags.ts';
import { groupBy } from '../../model/group.ts';
import type { KongEntity, Listing } from '../../model/ports/kong.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import { MARKER_HOST, type Profile } from '../../model/plan.ts';
import { withoutSortMarks } from '../../translate/kong/traditional/kong-order.ts';
import { alternativesOf, spell } from '../../model/expression.ts';
import { digestConfig, type ConfigDigests, type ConfigSchema } from './plugin-config.ts';

/** What a Kong route does, with defaults filled in and names resolved. It holds nothing secret. */
export interface NormalizedRoute {
  readonly name: string;
  /** `Kind/namespace/name`, from its tags. */
  readonly object?: string;
  /** Which requests it takes, and where they go. */
  readonly traits: Readonly<Record<string, unknown>>;
  /** Those that run on it, the global ones included, by type and consumer. */
  readonly plugins: ReadonlyMap<string, { readonly type: string; readonly config: ConfigDigests }>;
  /** The status with which it answers every request itself. */
  readonly answers?: number;
}

export type Schemas = ReadonlyMap<string, ConfigSchema | undefined>;

const FORWARDING_DEFAULTS = {
  preserve_host: false,
  path_handling: 'v0',
  request_buffering: true,
  response_buffering: true,
};
const SERVICE_DEFAULTS = {
  protocol: 'http',
  path: '/',
  retries: 5,
  connect_timeout: 60_000,
  read_timeout: 60_000,
  write_timeout: 60_000,
  tls_verify: null,
};
const UPSTREAM_DEFAULTS = { algorithm: 'round-robin', hash_on: 'none', host_header: null };
const PLAIN_AND_SECURE = ['http', 'https'];

/** A reference is an id in a configuration, and `{ id }` in the Admin API. */
const idOf = (reference: unknown): string => textOf(reference) ?? textOf(fieldsOf(reference)['id']) ?? '';
const setOf = (list: unknown): string[] =>
  sortedUnique(
    itemsOf(list).map(
      (item) =>
        textOf(item) ??
        JSON.stringify(
          Object.entries(fieldsOf(item))
            .filter(([, part]) => part !== null)
            .sort(([a], [b]) => compareText(a, b)),
        ),
    ),
  );

function picked(entity: KongEntity | undefined, defaults: KongEntity, prefix = ''): KongEntity {
  return Object.fromEntries(
    Object.entries(defaults).map(([field, value]) => [prefix + field, entity?.[field] ?? value]),
  );
}

/** A regex is anchored at the start anyway, so one of plain letters is a prefix. `/` covers every other path. */
function pathsOf(route: KongEntity): string[] {
  const paths = setOf(route['paths']).map((path) =>
    withoutSortMarks(path)
      .replace(/^~\^/, '~')
      .replace(/^~([\w/-]+)$/, '$1'),
  );
  return paths.length === 0 || paths.includes('/') ? ['/'] : sortedUnique(paths);
}

/** The traditional flavors let a route for a plain protocol take the secure one too. */
function protocolsOf(route: KongEntity, flavor: Profile['flavor']): string[] {
  const listed = setOf(route['protocols'] ?? PLAIN_AND_SECURE);
  if (flavor === 'expressions') return listed;
  return sortedUnique(listed.flatMap((one) => (one === 'http' || one === 'grpc' ? [one, `${one}s`] : one)));
}

function matchOf(route: KongEntity, flavor: Profile['flavor']): KongEntity {
  const listed = protocolsOf(route, flavor);
  const redirect = listed.includes('http') ? null : (route['https_redirect_status_code'] ?? 426);
  const expression = textOf(route['expression']);
  if (expression) {
    const alternatives = alternativesOf(expression);
    const schemes = sortedUnique(
      alternatives.flat().flatMap((one) => /^net\.protocol == "(\w+)"$/.exec(one)?.[1] ?? []),
    );
    const rest = alternatives.map((all) =>
      all.filter((one) => !one.startsWith('net.protocol ==') && one !== 'http.path ^= "/"'),
    );
    const protocols = schemes.length > 0 ? schemes : listed;
    return {
      expression: spell(rest),
      protocols,
      https_redirect_status_code: protocols.includes('http') ? null : (redirect ?? 426),
    };
  }
  const headers = Object.entries(fieldsOf(route['headers'])).map(([name, values]) =>
    `${name}: ${setOf(values).join(', ')}`.toLowerCase(),
  );
  const lists = ['hosts', 'methods', 'snis', 'sources', 'destinations'].map(
    (field) => [field, setOf(route[field])] as const,
  );
  return {
    ...Object.fromEntries(lists),
    paths: pathsOf(route),
    headers: headers.sort(),
    protocols: listed,
    https_redirect_status_code: redirect,
  };
}

/** Each target with its share of the requests, in whole per cent where they differ. */
function sharesOf(targets: readonly KongEntity[]): string[] {
  const weighted = targets.map(({ target, weight }) => [String(target), Number(weight ?? 100)] as const);
  const inUse = weighted.filter(([, weight]) => weight > 0);
  const total = inUse.reduce((sum, [, weight]) => sum + weight, 0);
  const even = inUse.every(([, weight]) => weight === inUse[0]?.[1]);
  return sortedUnique(
    inUse.map(([target, weight]) => (even ? target : `${target} ${Math.round((100 * weight) / total)}%`)),
  );
}

/** Takes a configuration as Lockstep writes it or as the Admin API lists it, and gives the same for both. */
export function normalizeRoutes(routing: Listing, schemas: Schemas, flavor: Profile['flavor']): NormalizedRoute[] {
  const services = new Map(routing.services?.map((service) => [idOf(service), service]));
  const upstreams = new Map(routing.upstreams?.map((upstream) => [upstream['name'], upstream]));
  const targets = groupBy(routing.targets ?? [], ({ upstream }) => idOf(upstream));
  const enabled = routing.plugins?.filter((plugin) => plugin['enabled'] !== false);
  const plugins = groupBy(enabled ?? [], ({ route, service }) => idOf(route) || idOf(service));
  const digests = new Map(enabled?.map((one) => [one, digestConfig(one['config'], schemas.get(String(one['name'])))]));

  function destinationOf(route: KongEntity): KongEntity {
    const service = services.get(idOf(route['service']));
    if (!service) return {};
    const upstream = upstreams.get(service['host']);
    const isGrpc = setOf(route['protocols']).some((protocol) => protocol.startsWith('grpc'));
    return {
      ...picked(route, { strip_path: !isGrpc, ...FORWARDING_DEFAULTS }),
      ...picked(service, SERVICE_DEFAULTS, 'service.'),
      ...picked(upstream, UPSTREAM_DEFAULTS, 'upstream.'),
      targets: upstream
        ? sharesOf(targets.get(idOf(upstream)) ?? [])
        : [`${String(service['host'])}:${Number(service['port'] ?? 80)}`],
    };
  }

  function normalize(route: KongEntity): NormalizedRoute {
    // The most specific comes last, and takes the place of the others.
    const scopes = ['', ...[idOf(route['service']), idOf(route)].filter(Boolean)];
    const running = new Map(
      scopes
        .flatMap((scope) => plugins.get(scope) ?? [])
        .map((one) => [[String(one['name']), idOf(one['consumer'])].filter(Boolean).join(' for consumer '), one]),
    );
    // A consumer's copy of the plugin that all callers get makes no difference.
    for (const [name, one] of running) {
      const forAll = running.get(String(one['name']));
      if (forAll && forAll !== one && dequal(digests.get(forAll), digests.get(one))) running.delete(name);
    }
    const termination = running.get('request-termination');
    const { trigger, status_code: status } = fieldsOf(termination?.['config']);
    const answers = termination && !trigger ? Number(status ?? 503) : undefined;
    // How a failure is worded makes no difference.
    if (answers === 500) running.delete('request-termination');
    return {
      name: textOf(route['name']) ?? idOf(route),
      object: taggedObject(route),
      answers,
      traits: { ...matchOf(route, flavor), ...(answers ? { answers } : destinationOf(route)) },
      plugins: new Map(
        [...running].map(([name, one]) => [name, { type: String(one['name']), config: digests.get(one) ?? {} }]),
      ),
    };
  }

  const isMarker = ({ name, hosts, expression }: KongEntity): boolean =>
    name === 'lockstep-marker' && JSON.stringify([hosts, expression]).includes(MARKER_HOST);
  return (routing.routes ?? []).filter((route) => !isMarker(route)).map(normalize);
}
