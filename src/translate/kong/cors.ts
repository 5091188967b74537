import type { CorsModel } from '../routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';
import { luaString } from './text.ts';

const IS_PREFLIGHT =
  'local preflight = kong.request.get_method() == "OPTIONS" and origin and kong.request.get_header("access-control-request-method")';
const PRELUDE = ['local origin = kong.request.get_header("origin")', IS_PREFLIGHT];

function originTest(origin: string): string {
  if (origin === '*') return 'origin';
  const pattern = origin.replaceAll(/[^\w*]/g, '%$&').replace('*', '[%w.-]+');
  return `origin:match(${luaString(`^${pattern}$`)})`;
}

function headerLines({ origins, methods, headers, exposed, credentials, maxAge }: CorsModel): string[] {
  const allow = (name: string, value: string): string => `kong.response.set_header("Access-Control-${name}", ${value})`;
  // Browsers take `*` literally when a request has credentials, so what was asked for is repeated instead.
  const listOr = (name: string, values: readonly string[], asked: string): string[] => {
    if (values.includes('*')) return [`if ${asked} then ${allow(name, asked)} end`];
    return values.length > 0 ? [allow(name, luaString(values.join(', ')))] : [];
  };
  const exposesAll = exposed.includes('*') && credentials;
  return [
    ...PRELUDE,
    'kong.response.add_header("Vary", "Origin")',
    'kong.response.clear_header("Access-Control-Allow-Origin")',
    'kong.response.clear_header("Access-Control-Allow-Credentials")',
    `if not (origin and (${origins.map(originTest).join(' or ') || 'false'})) then return end`,
    ...(exposesAll
      ? ['local names = {}', 'for name in pairs(kong.response.get_headers()) do names[#names + 1] = name end']
      : []),
    ...(exposed.length > 0
      ? [allow('Expose-Headers', exposesAll ? 'table.concat(names, ", ")' : luaString(exposed.join(', ')))]
      : []),
    allow('Allow-Origin', 'origin'),
    ...(credentials ? [allow('Allow-Credentials', '"true"')] : []),
    'if not preflight then return end',
    ...listOr('Allow-Methods', methods, 'preflight'),
    ...listOr('Allow-Headers', headers, 'kong.request.get_header("access-control-request-headers")'),
    allow('Max-Age', `"${maxAge}"`),
  ];
}

/**
 * Uses Lua, since Kong's `cors` plugin has no wildcard method and reveals a single origin to every caller. A preflight
 * has no credentials, so like that plugin this answers it before the guards run. It reaches no backend.
 */
export function addCors(plugins: RoutePlugins, cors: CorsModel | undefined): void {
  if (!cors) return;
  const added = plugins.add('pre-function', {
    access: [[...PRELUDE, 'if preflight then return kong.response.exit(204) end'].join('\n')],
    header_filter: [headerLines(cors).join('\n')],
  });
  if (!added) {
    throw new Inexpressible(`the CORS filter needs Lua; ${ALLOW_LUA}, and give any pre-function an inline config`);
  }
}
