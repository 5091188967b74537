// Says which row of the migration guide explains a difference between KIC's answer and Lockstep's.
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../harness/index.ts';
import type { RandomSet, Request } from './random-sets.ts';

export interface Seen {
  /** The name of the Kong route that answered. */
  route: string;
  /** The status, the headers, and what the backend was sent. */
  facts: Record<string, string | undefined>;
}

export interface Case {
  flavor: string;
  set: RandomSet;
  request: Request;
  kic: Seen;
  lockstep: Seen;
  /** The objects, as `namespace/name`, whose owners Lockstep told that the router cannot rank one of their matches. */
  unranked: string[];
}

/** A path of an Ingress, or a rule of an HTTPRoute, that takes the request by the manifests. */
interface Taker {
  object: KubeObject;
  paths: { type: string; value: string }[];
  filters: any[];
  backend?: string;
}

const annotation = (object: KubeObject | undefined, name: string): string | undefined =>
  object?.metadata.annotations?.[`konghq.com/${name}`];

const pluginsOf = (object: KubeObject | undefined): string[] => annotation(object, 'plugins')?.split(',') ?? [];

function takesPath({ type, value }: Taker['paths'][number], path: string): boolean {
  if (type === 'Exact') return path === value;
  if (type === 'RegularExpression' || value.startsWith('/~'))
    return new RegExp(`^${value.replace('/~', '')}`).test(path);
  return type === 'ImplementationSpecific' ? path.startsWith(value) : `${path}/`.startsWith(value.replace(/\/?$/, '/'));
}

function takersOf({ set, request: { line, headers } }: Case): Taker[] {
  const [method, url] = line.split(' ');
  const { hostname, pathname } = new URL(url);
  const path = pathname.replaceAll('//', '/');
  const team = headers['x-team']?.toLowerCase();
  const takesHost = (host?: string) => host === hostname || host?.startsWith('*');
  const lists = (list: string | undefined, value?: string) =>
    !list ||
    list
      .toLowerCase()
      .split(',')
      .includes(value ?? '');

  function ofIngress(object: KubeObject): Taker[] {
    const [{ host, http }] = object['spec'].rules;
    const applies =
      [host, annotation(object, 'host-aliases')].some(takesHost) &&
      lists(annotation(object, 'methods'), method.toLowerCase()) &&
      lists(annotation(object, 'headers.x-team'), team);
    return (applies ? http.paths : []).map(({ pathType: type, path: value, backend }) => ({
      object,
      paths: [{ type, value }],
      filters: [],
      backend: backend.service.name,
    }));
  }
  function ofRoute(object: KubeObject): Taker[] {
    const { hostnames, rules } = object['spec'];
    const applies = (match) => (match.method ?? method) === method && (!match.headers || team === 'one');
    return (hostnames.some(takesHost) ? rules : []).map(({ matches, filters, backendRefs }) => ({
      object,
      paths: matches.filter(applies).map((match) => match.path),
      filters,
      backend: backendRefs[0]?.name,
    }));
  }
  return set.objects
    .flatMap((object) =>
      object.kind === 'Ingress' ? ofIngress(object) : object.kind === 'HTTPRoute' ? ofRoute(object) : [],
    )
    .map((taker) => ({ ...taker, paths: taker.paths.filter((one) => takesPath(one, path)) }))
    .filter(({ paths }) => paths.length > 0);
}

const ownerOf = ({ route }: Seen): string | undefined => /\.((?:in|hr)\d)\./.exec(route)?.[1];

/** Unless an expression reads the scheme, Kong's cache gives a request the route that it found for the other scheme. */
function followsOtherScheme({ set: { requests }, request }: Case): boolean {
  const urlOf = ({ line }: Request) => new URL(line.split(' ')[1].replace('/a//', '/a/'));
  const own = urlOf(request);
  const earlier = requests
    .slice(
      0,
      requests.findIndex((one) => isDeepStrictEqual(one, request)),
    )
    .map(urlOf);
  return earlier.some((url) => url.protocol !== own.protocol && url.host === own.host && url.pathname === own.pathname);
}

/** The rows by which another rule may answer. All else may then differ too. */
function ofPrecedence(one: Case, takers: readonly Taker[]): string | undefined {
  const { flavor, set, kic, lockstep, unranked } = one;
  const owners = [ownerOf(kic), ownerOf(lockstep)];
  const rivals = takers.filter(({ object }) => owners.includes(object.metadata.name));
  const kinds = new Set(rivals.map(({ object }) => object.kind));
  const byExpression = flavor === 'expressions';
  if (owners.some((name) => unranked.includes(`${set.name}/${name}`)))
    return 'Matches that `traditional_compatible` cannot rank';
  if (byExpression && kinds.has('HTTPRoute') && followsOtherScheme(one))
    return 'An HTTPRoute on one scheme under `expressions`';
  const endsInSlash = ({ type, value }) => type === 'PathPrefix' && /.\/$/.test(value);
  const asked = new URL(one.request.line.split(' ')[1]).pathname;
  const slashed = rivals.flatMap(({ paths }) => paths).filter(endsInSlash);
  const hasRivals = rivals.flatMap(({ paths }) => paths).length > 1 && owners[1] !== undefined;
  if (slashed.some(({ value }) => value === `${asked}/` || (byExpression && hasRivals && kinds.size === 1)))
    return "An HTTPRoute's `PathPrefix` that ends in `/`";
  if (!hasRivals || rivals.length < 2) return undefined;
  if (kinds.size === 2) return 'An Ingress and an HTTPRoute overlap';
  if (kinds.has('HTTPRoute')) return byExpression ? undefined : 'HTTPRoute precedence under the traditional routers';
  return byExpression ? 'Ingress paths under `expressions`' : 'Ingress paths under the traditional routers';
}

/** The rows by which one fact may differ, each with the facts that it concerns. */
function ofFacts({ set, request, lockstep }: Case, takers: readonly Taker[]): [row: string, facts: RegExp][] {
  const find = (kind: string, name?: string) =>
    set.objects.find((one) => one.kind === kind && one.metadata.name === name);
  const rows = takers
    .filter(({ object }) => object.metadata.name === ownerOf(lockstep))
    .flatMap(({ object, filters: [filter], backend }): ([string, RegExp] | false | undefined)[] => {
      const service = find('Service', backend);
      const plugins = [...pluginsOf(object), ...pluginsOf(service)];
      const isVip =
        request.headers['apikey']?.startsWith('bo') && pluginsOf(find('KongConsumer', 'bo')).includes('vip');
      const sameType = 'A filter and a plugin of the type that KIC makes of it';
      const rewrite = filter?.urlRewrite?.path;
      return [
        plugins.includes('limit') &&
          pluginsOf(find('KongConsumer', 'bo')).includes('limit') && [
            'A route and a consumer name one guard or limit',
            /ratelimit/,
          ],
        /^(RequestHeaderModifier|URLRewrite)$/.test(filter?.type) &&
          plugins.includes('stamp') && [sameType, /^sent (request|host|x-stamp|x-team|x-other)$/],
        filter?.type === 'ResponseHeaderModifier' &&
          (plugins.includes('seal') || !!isVip) && [sameType, /^x-(seal|answer)$/],
        filter?.type === 'RequestRedirect' && plugins.includes('teapot') && [sameType, /./],
        rewrite &&
          annotation(service, 'path') !== undefined && [
            'A `URLRewrite` of the path, to a Service with `path`',
            /^sent request$/,
          ],
        rewrite?.type === 'ReplacePrefixMatch' && ['`ReplacePrefixMatch`', /^sent x-forwarded-prefix$/],
      ];
    });
  return [["A `key-auth` credential's id", /^sent x-credential-identifier$/], ...rows.filter((row) => !!row)];
}

export function differingFacts({ kic, lockstep }: Case): string[] {
  return Object.keys({ ...kic.facts, ...lockstep.facts }).filter((fact) => kic.facts[fact] !== lockstep.facts[fact]);
}

/** The first cells of the rows that account for all that differs. Undefined if something is left. */
export function explain(one: Case): string[] | undefined {
  const takers = takersOf(one);
  const rows = ownerOf(one.kic) === ownerOf(one.lockstep) ? ofFacts(one, takers) : [];
  const found = differingFacts(one).map((fact) => rows.find(([, facts]) => facts.test(fact))?.[0]);
  if (found.every((row) => row !== undefined)) return [...new Set(found)];
  const row = ofPrecedence(one, takers);
  return row ? [row] : undefined;
}
