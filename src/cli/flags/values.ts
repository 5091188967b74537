import { isIPv6 } from 'node:net';
import type { BindAddress } from '../../adapters/http/index.ts';

/** How a flag's text becomes its value. `parse` throws what it expected, and never quotes the text: it may be secret. */
export interface ValueType<T> {
  readonly placeholder: string;
  /** Takes each occurrence of the flag, in order. */
  readonly parse: (texts: readonly string[]) => T;
}

export interface NamespacedName {
  readonly namespace: string;
  readonly name: string;
}

/** The last occurrence counts. `read` gives undefined for text that it cannot take. */
function single<T>(placeholder: string, expected: string, read: (text: string) => T | undefined): ValueType<T> {
  return {
    placeholder,
    parse(texts) {
      const value = read(texts.at(-1) ?? '');
      if (value === undefined) throw new Error(`expected ${expected}`);
      return value;
    },
  };
}

function matching(placeholder: string, expected: string, pattern: RegExp): ValueType<string> {
  return single(placeholder, expected, (given) => (pattern.test(given) ? given : undefined));
}

export const text = (placeholder: string): ValueType<string> =>
  single(placeholder, 'a value', (given) => given || undefined);

export function oneOf<const T extends string>(choices: readonly T[]): ValueType<T> {
  return single(choices.join('|'), `one of ${choices.join(', ')}`, (given) => choices.find((one) => one === given));
}

export const boolean = single('true|false', 'true or false', (given) => {
  if (/^(1|t|T|true|True|TRUE)$/.test(given)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(given) ? false : undefined;
});

export function integer(least: number, most = 2 ** 31 - 1): ValueType<number> {
  return single('number', `a whole number from ${least} to ${most}`, (given) =>
    /^\d+$/.test(given) && Number(given) >= least && Number(given) <= most ? Number(given) : undefined,
  );
}

/** Node's timers go no further than 24 days. */
const LONGEST_MS = 24 * 24 * 3_600_000;
const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h)/gy;

function within(leastMs: number, ms: number): number | undefined {
  return ms >= leastMs && ms <= LONGEST_MS ? Math.round(ms) : undefined;
}

/** As Go writes them, to milliseconds. */
export function duration(leastMs: number): ValueType<number> {
  return single('duration', `a duration such as 500ms or 1m30s, from ${leastMs}ms to 576h`, (given) => {
    const parts = [...given.matchAll(DURATION_PART)];
    if (given !== '0' && (given === '' || parts.map(([part]) => part).join('') !== given)) return undefined;
    return within(
      leastMs,
      parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0),
    );
  });
}

/** To milliseconds. */
export const seconds = single('seconds', 'a positive number of seconds', (given) => within(1, Number(given) * 1000));

const LABEL = '[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?';
const SUBDOMAIN = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*';

export const namespace = matching('namespace', "a namespace's name", new RegExp(`^${LABEL}$`));

export const namespaceOrAll = matching('namespace', "a namespace's name or *", new RegExp(`^(${LABEL}|\\*)$`));

/** Short enough to take a suffix. */
export const objectName = matching(
  'name',
  'a name of lower-case letters, digits, dashes and dots',
  new RegExp(`^(?=.{1,240}$)${SUBDOMAIN}$`),
);

export const labelName = matching(
  'label',
  "a label's name",
  new RegExp(`^(${SUBDOMAIN}/)?[A-Za-z0-9]([-.\\w]*[A-Za-z0-9])?$`),
);

export const labelNameOrNone: ValueType<string> = {
  ...labelName,
  parse: (texts) => (texts.at(-1) ? labelName.parse(texts) : ''),
};

export const namespacedName = single<NamespacedName>('namespace/name', 'namespace/name', (given) => {
  const [, space, name] = new RegExp(`^(${LABEL})/(${SUBDOMAIN})$`).exec(given) ?? [];
  return space && name ? { namespace: space, name } : undefined;
});

export const url = single('url', 'an http or https URL with no credentials or query', (given) => {
  const parsed = URL.parse(given);
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) return undefined;
  return parsed.search || parsed.hash ? undefined : parsed.href.replace(/\/+$/, '');
});

export const header = single<readonly [string, string]>('name:value', 'name:value', (given) => {
  const [, name, value] = /^([-!#$%&'*+.^`|~\w]+):([\t -~]*)$/.exec(given) ?? [];
  return name && value !== undefined ? [name.toLowerCase(), value.trim()] : undefined;
});

export const bindAddress = single<BindAddress | 'off'>('address', 'host:port, :port or off', (given) => {
  if (given === 'off' || given === '0') return 'off';
  const [, ipv6, host, port] = /^(?:\[(.+)\]|([-.\w]*)):(\d{1,5})$/.exec(given) ?? [];
  if (!port || Number(port) > 65_535 || (ipv6 && !isIPv6(ipv6))) return undefined;
  return { host: ipv6 ?? host ?? '', port: Number(port) };
});

/** As in Go, an item with a comma in it goes in double quotes. */
function splitList(given: string): string[] {
  return [...given.matchAll(/\s*"((?:[^"]|"")*)"\s*(?=,|$)|[^,]+/g)]
    .map(([item, quoted]) => quoted?.replaceAll('""', '"') ?? item.trim())
    .filter(Boolean);
}

/** Comma-separated, repeated, or both. */
export function listOf<T>(item: ValueType<T>): ValueType<readonly T[]> {
  return {
    placeholder: `${item.placeholder},...`,
    parse: (texts) => texts.flatMap(splitList).map((one) => item.parse([one])),
  };
}
