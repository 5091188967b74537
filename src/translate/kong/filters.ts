import type { HeaderModifier, NameValue } from '../../model/objects/index.ts';
import type { SealedObject } from '../../model/sealed.ts';
import type { ForwardAction, MatchModel, PathTemplate, RuleModel } from '../../model/routing-model.ts';
import type { Filter } from './lua.ts';
import { changesHeader, REAL_IP } from '../routes/kongs-headers.ts';
import type { Placement } from './placement.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';
import { encodePath, hasControlCharacters, normalisePath } from './text.ts';

const NO_CHANGE: HeaderModifier = { set: [], add: [], remove: [] };

function isEmpty({ set, add, remove }: HeaderModifier): boolean {
  return set.length + add.length + remove.length === 0;
}

export function checkHeaders({ set, add, remove }: HeaderModifier): void {
  for (const { name, value } of [...set, ...add, ...remove.map((each) => ({ name: each, value: '' }))]) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || hasControlCharacters(value)) {
      throw new Inexpressible(
        `${JSON.stringify(name)} is not a valid header, or its value has control characters; correct it`,
      );
    }
  }
}

/** `request-transformer` runs `$(...)` as Lua, and no escape works under every setting. */
function isTemplate(text: string): boolean {
  return text.includes('$(');
}

/** `request-transformer` would put the request's own query behind a second `?`, so the filter is better where it runs. */
function hasQuery(uri: string): boolean {
  return uri.includes('?');
}

/** Kong sends these from variables of its own, whatever a transformer does. */
const FORWARDED = /^x-forwarded-(for|proto|host|port|path|prefix)$/i;

/** Undefined when a transformer would refuse or alter some name or value. */
function transformerConfig(
  { set, add, remove }: HeaderModifier,
  isRequest: boolean,
): Record<string, SealedObject> | undefined {
  const written = [...set, ...add];
  const intact = ({ value }: NameValue): boolean => /^[^:]/.test(value) && !(isRequest && isTemplate(value));
  const takes = (name: string): boolean => /^[\w-]+$/.test(name) && !(isRequest && FORWARDED.test(name));
  if (!written.every(intact) || ![...written.map(({ name }) => name), ...remove].every(takes)) return undefined;
  const list = (headers: readonly NameValue[]): SealedObject => ({
    headers: headers.map((h) => `${h.name}:${h.value}`),
  });
  return {
    ...(remove.length > 0 && { remove: { headers: remove } }),
    // `replace` needs the header to be there, and `add` needs it not to be.
    ...(set.length > 0 && { replace: list(set), add: list(set) }),
    ...(add.length > 0 && { append: list(add) }),
  };
}

export function headerArguments({ set, add, remove }: HeaderModifier): Filter[1] {
  const pairs = (headers: readonly NameValue[]): Filter[1][] => headers.map(({ name, value }) => ({ name, value }));
  return { remove, set: pairs(set), add: pairs(add) };
}

function noPluginFits(what: string, type: string): Inexpressible {
  return new Inexpressible(
    `${what} fits neither a ${type} nor a post-function; ${ALLOW_LUA}, ` +
      'or use plain text and keep other plugins of those types mergeable (inline config, not configFrom)',
  );
}

/** What goes in the place of a replaced prefix: no trailing slash, so empty for the root. */
export function prefixReplacement(value: string): string {
  return encodePath(value).replace(/\/+$/, '');
}

/** As in Kong, a slash goes before the rest of a segment, unless `path_handling: v1` joins it to the replacement. */
export function prefixFilter({ path }: MatchModel, replacement: string, joins = false): Filter {
  const length = Buffer.byteLength(normalisePath(path.value).replace(/\/$/, ''));
  if (!path.partial) return ['prefix', { length, replacement, told: length + 1 }];
  const told = Buffer.byteLength(normalisePath(path.value));
  return ['prefix', { length, replacement, told, slash: !joins || replacement === '' }];
}

/** A Kong service's `path`, which Kong puts before what is left of the request's. */
export function servicePath({ options, rewrite }: ForwardAction): string | undefined {
  if (rewrite?.path?.type !== 'prefix') return options.path;
  return (options.path ?? '').replace(/\/$/, '') + prefixReplacement(rewrite.path.value) || undefined;
}

/** A new path that may hold groups of the route's pattern. `request-transformer` fills those in by running Lua. */
export function addPathTemplate(plugins: RoutePlugins, template: PathTemplate, lua: boolean): void {
  const plain = (text: string): string => encodePath(`/${text}`, '?').slice(1).replaceAll('$(', '%24(');
  const pieces = template.map((piece) => (typeof piece === 'number' ? piece : plain(piece)));
  const uri = pieces.map((piece) => (typeof piece === 'number' ? `$(uri_captures[${piece}])` : piece)).join('') || '/';
  const needsFilter = isTemplate(uri) && !lua;
  if ((needsFilter || hasQuery(uri)) && plugins.addFilter('access', ['path', { pieces }])) return;
  if (needsFilter) throw new Inexpressible(`konghq.com/rewrite needs Lua to fill in groups; ${ALLOW_LUA}`);
  if (plugins.add('request-transformer', { replace: { uri } })) return;
  throw new Inexpressible(
    'konghq.com/rewrite needs a request-transformer; give any of your own an inline config without replace.uri',
  );
}

/** Header changes, and the rewrites that `strip_path` does not do. */
export function addRequestChanges(
  plugins: RoutePlugins,
  rule: RuleModel,
  action: ForwardAction,
  unstripped: Placement | undefined,
  hasOwnServerName: boolean,
): void {
  const { path } = action.rewrite ?? {};
  const host = (hasOwnServerName ? undefined : action.options.tls?.serverName) ?? action.rewrite?.host;
  const asked = rule.requestHeaders ?? NO_CHANGE;
  const headers = host ? { ...asked, set: [...asked.set, { name: 'host', value: host }] } : asked;
  checkHeaders(headers);
  const base = (action.options.path ?? '').replace(/\/$/, '');
  let uri = path?.type === 'full' ? base + encodePath(path.value, '?') : undefined;
  if (uri && hasQuery(uri) && plugins.addFilter('access', ['path', { pieces: [uri] }])) uri = undefined;

  const joins = unstripped?.options?.pathHandling === 'v1' && plugins.profile.flavor === 'traditional';
  if (unstripped && !plugins.addFilter('access', prefixFilter(unstripped.match, servicePath(action) ?? '', joins))) {
    throw new Inexpressible(`replacing this prefix, which overlaps other routes, needs Lua; ${ALLOW_LUA}`);
  }
  if (isEmpty(headers) && uri === undefined) return;

  const needsFilter = isTemplate(uri ?? '') || (plugins.profile.takesDeltas && changesHeader(headers, REAL_IP));
  const config = needsFilter ? undefined : transformerConfig(headers, true);
  if (
    config &&
    plugins.add('request-transformer', uri ? { ...config, replace: { ...config['replace'], uri } } : config)
  ) {
    return;
  }
  const added =
    (isEmpty(headers) || plugins.addFilter('access', ['headers', headerArguments(headers)])) &&
    (!uri || plugins.addFilter('access', ['path', { pieces: [uri] }]));
  if (!added) throw noPluginFits('the change to the request', 'request-transformer');
}

export function addResponseChanges(plugins: RoutePlugins, { responseHeaders: headers = NO_CHANGE }: RuleModel): void {
  if (isEmpty(headers)) return;
  checkHeaders(headers);
  const config = transformerConfig(headers, false);
  if (config && plugins.add('response-transformer', config)) return;
  if (!plugins.addFilter('header_filter', ['headers', headerArguments(headers)])) {
    throw noPluginFits('the change to the response', 'response-transformer');
  }
}
