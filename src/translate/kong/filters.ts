import type { HeaderModifier, NameValue } from '../../model/objects/index.ts';
import type { SealedObject } from '../../model/sealed.ts';
import type { ForwardAction, MatchModel, PathTemplate, RuleModel } from '../routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';
import { encodePath, hasControlCharacters, luaString, normalisePath } from './text.ts';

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

/** Undefined when a transformer would refuse or alter some name or value. */
function transformerConfig(
  { set, add, remove }: HeaderModifier,
  templates: boolean,
): Record<string, SealedObject> | undefined {
  const consumerPlugins = [...set, ...add];
  const intact = ({ value }: NameValue): boolean => /^[^:]/.test(value) && !(templates && isTemplate(value));
  if (
    !consumerPlugins.every(intact) ||
    ![...consumerPlugins.map(({ name }) => name), ...remove].every((name) => /^[\w-]+$/.test(name))
  ) {
    return undefined;
  }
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

export function headerLua(api: string, { set, add, remove }: HeaderModifier): string[] {
  const call = (verb: string, ...texts: string[]): string =>
    `${api}.${verb}_header(${texts.map(luaString).join(', ')})`;
  return [
    ...remove.map((name) => call('clear', name)),
    ...set.map(({ name, value }) => call('set', name, value)),
    ...add.map(({ name, value }) => call('add', name, value)),
  ];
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

/** Lua that sets `path` to the request's, with the match's prefix replaced. */
export function replacePrefixLua({ path }: MatchModel, replacement: string): string[] {
  const prefix = normalisePath(path.value).replace(/\/$/, '');
  return [
    'local path = kong.request.get_path()',
    `path = path == "/" and "" or path:sub(${Buffer.byteLength(prefix) + 1})`,
    // The path was decoded, except for reserved characters.
    'path = path:gsub("[^%w%-._~/%%!$&\'()*+,;=:@]", function(c) return string.format("%%%02X", c:byte()) end)',
    `path = ${luaString(replacement)} .. path`,
    'if path == "" then path = "/" end',
  ];
}

/** A Kong service's `path`, which Kong puts before what is left of the request's. */
export function servicePath({ options, rewrite }: ForwardAction): string | undefined {
  if (rewrite?.path?.type !== 'prefix') return options.path;
  return (options.path ?? '').replace(/\/$/, '') + prefixReplacement(rewrite.path.value) || undefined;
}

/** A new path that may hold groups of the route's pattern. `request-transformer` fills those in by running Lua. */
export function addPathTemplate(plugins: RoutePlugins, template: PathTemplate, lua: boolean): void {
  const plain = (text: string): string => encodePath(`/${text}`).slice(1).replaceAll('$(', '%24(');
  const uri =
    template.map((piece) => (typeof piece === 'number' ? `$(uri_captures[${piece}])` : plain(piece))).join('') || '/';
  if (isTemplate(uri) && !lua) throw new Inexpressible(`konghq.com/rewrite needs Lua to fill in groups; ${ALLOW_LUA}`);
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
  unstripped: MatchModel | undefined,
): void {
  const { path } = action.rewrite ?? {};
  const host = action.options.tls?.serverName ?? action.rewrite?.host;
  const asked = rule.requestHeaders ?? NO_CHANGE;
  const headers = host ? { ...asked, set: [...asked.set, { name: 'host', value: host }] } : asked;
  checkHeaders(headers);
  const uri =
    path?.type === 'full' ? (action.options.path ?? '').replace(/\/$/, '') + encodePath(path.value) : undefined;

  if (unstripped) {
    const lua = [...replacePrefixLua(unstripped, servicePath(action) ?? ''), 'kong.service.request.set_path(path)'];
    if (!plugins.addLua('access', lua)) {
      throw new Inexpressible(`replacing this prefix, which overlaps other routes, needs Lua; ${ALLOW_LUA}`);
    }
  }
  if (isEmpty(headers) && uri === undefined) return;

  const config = isTemplate(uri ?? '') ? undefined : transformerConfig(headers, true);
  if (
    config &&
    plugins.add('request-transformer', uri ? { ...config, replace: { ...config['replace'], uri } } : config)
  ) {
    return;
  }
  const lua = [
    ...headerLua('kong.service.request', headers),
    ...(uri ? [`kong.service.request.set_path(${luaString(uri)})`] : []),
  ];
  if (!plugins.addLua('access', lua)) throw noPluginFits('the change to the request', 'request-transformer');
}

export function addResponseChanges(plugins: RoutePlugins, { responseHeaders: headers = NO_CHANGE }: RuleModel): void {
  if (isEmpty(headers)) return;
  checkHeaders(headers);
  const config = transformerConfig(headers, false);
  if (config && plugins.add('response-transformer', config)) return;
  if (!plugins.addLua('header_filter', headerLua('kong.response', headers))) {
    throw noPluginFits('the change to the response', 'response-transformer');
  }
}
