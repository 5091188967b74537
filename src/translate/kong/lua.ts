import type { Profile } from '../../model/plan.ts';
import { Tokens } from '../../model/router/tokens.ts';
import { FILTER_SOURCES } from './filter-sources.ts';

type Data = string | number | boolean | readonly Data[] | Arguments;

interface Arguments {
  readonly [name: string]: Data | undefined;
}

/** The filters in `kong-plugin/lockstep/extension_NAME.lua`, which stock Kong cannot be sent. */
export type Extension = 'backend_tls' | 'client_check' | 'h2c' | 'mirror' | 'retry';

/** A call of `kong-plugin/lockstep/filter_NAME.lua`. Users' text goes only in the arguments, and so stays data. */
export type Filter = readonly [name: keyof typeof FILTER_SOURCES | Extension, args: Arguments];

/** Every byte that is not plainly harmless is written by number. */
function luaString(text: string): string {
  const bytes = (run: string): string =>
    [...Buffer.from(run)].map((byte) => `\\${String(byte).padStart(3, '0')}`).join('');
  return `"${text.replaceAll(/[^\w ./:=,;-]+/g, bytes)}"`;
}

function luaLiteral(data: Data): string {
  if (typeof data === 'string') return luaString(data);
  if (typeof data !== 'object') return String(data);
  if (Array.isArray(data)) return `{${data.map(luaLiteral).join(',')}}`;
  const fields = Object.entries(data as Arguments).flatMap(([name, value]) =>
    value === undefined ? [] : `[${luaString(name)}]=${luaLiteral(value)}`,
  );
  return `{${fields.join(',')}}`;
}

/** One function for `pre-function` or `post-function`. The companion plugin has the source, and stock Kong is sent it. */
export function luaOf([name, args]: Filter, profile: Profile): string {
  // Without `=`, no text can end the long string.
  if (profile.hasFilters) return `lockstep.${name}[==[${JSON.stringify(args).replaceAll('=', '\\u003d')}]==]`;
  const source = (FILTER_SOURCES as Partial<Record<Filter[0], string>>)[name];
  if (!source) throw new Error(`only the companion plugin has the filter ${name}`);
  return `local args = ${luaLiteral(args)}\nlocal filter = ${source}\nreturn function() filter(args) end`;
}

function readString(literal: string): string {
  const text = literal.slice(1, -1).replaceAll(/\\(\d{3})/g, (_, byte: string) => String.fromCharCode(Number(byte)));
  return Buffer.from(text, 'latin1').toString();
}

function readLiteral(tokens: Tokens): Data {
  const token = tokens.take();
  if (token !== '{') return token.startsWith('"') ? readString(token) : (JSON.parse(token) as Data);
  const [items, fields]: [Data[], [string, Data][]] = [[], []];
  while (!tokens.accept('}')) {
    if (tokens.accept('[')) fields.push([readString(tokens.take()), readLiteral(tokens)]);
    else items.push(readLiteral(tokens));
  }
  return fields.length > 0 ? Object.fromEntries(fields) : items;
}

/** The reverse of `luaOf`. An empty table comes back as a list. */
export function filterIn(lua: string): Filter {
  const [, name, json] = /^lockstep\.(\w+)\[==\[(.*)\]==\]$/s.exec(lua) ?? [];
  if (json) return [name as Filter[0], JSON.parse(json) as Arguments];
  const [sent] = Object.entries(FILTER_SOURCES).find(([, source]) => lua.includes(source)) ?? [];
  const literal = lua.slice(lua.indexOf('{'), lua.indexOf('\n'));
  return [sent as Filter[0], readLiteral(new Tokens(literal, /"[^"]*"|[{}[]|[\w.+-]+/g)) as Arguments];
}
