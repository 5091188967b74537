// What a Kong route asks of a request, read from its fields or its expression.
import { groupBy } from '../../model/group.ts';
import type { Route } from '../../model/router/match.ts';
import { compileRegex } from '../../model/router/regex.ts';
import { escapeRegex } from '../../translate/kong/index.ts';
import { CannotJudge } from './words.ts';

export interface Conditions {
  /** Every pattern that it names, whether to take or to leave out. */
  readonly hosts: readonly string[];
  readonly serverNames: readonly string[];
  /** By `method`, `header NAME` or `query NAME`: the value must match one of these. */
  readonly values: ReadonlyMap<string, readonly RegExp[]>;
}

const COMPARISON = /([a-z]+\.[\w.]+)\)* (==|!=|\^=|=\^|~) "((?:[^"\\]|\\.)*)"/g;
const ESCAPES: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };
const GRPC = '^application/grpc$';

export const unquote = (text: string): string => text.replaceAll(/\\(.)/g, (_, one: string) => ESCAPES[one] ?? one);

const exactly = (text: string): string => `^${escapeRegex(text)}$`;

/** Reads each route and compiles each pattern once. */
export class ConditionReader {
  readonly #patterns = new Map<string, RegExp>();
  readonly #routes = new Map<Route, Conditions>();

  pattern(source: string): RegExp {
    try {
      const pattern = this.#patterns.get(source) ?? compileRegex(source, 'pcre');
      this.#patterns.set(source, pattern);
      return pattern;
    } catch {
      throw new CannotJudge(`the pattern ${source} has syntax that only Kong reads`);
    }
  }

  of(route: Route): Conditions {
    const conditions = this.#routes.get(route) ?? this.#read(route);
    this.#routes.set(route, conditions);
    return conditions;
  }

  #read({ hosts = [], snis = [], methods = [], headers = {}, protocols, expression = '' }: Route): Conditions {
    const names = { 'http.host': [...hosts], 'tls.sni': [...snis] };
    const values: (readonly [string, string])[] = [
      ...methods.map((method) => ['method', exactly(method)] as const),
      ...Object.entries(headers).flatMap(([name, all]) =>
        all.map(
          (one) =>
            [
              `header ${name.toLowerCase()}`,
              one.startsWith('~*') ? `(?i)${one.slice(2)}` : `(?i)${exactly(one)}`,
            ] as const,
        ),
      ),
      ...(protocols.some((one) => one.startsWith('grpc')) ? [['header content-type', GRPC] as const] : []),
    ];
    for (const [, field = '', operator, quoted = ''] of expression.matchAll(COMPARISON)) {
      const text = unquote(quoted);
      const source = operator === '~' ? text : exactly(text);
      const [, kind, name = ''] = /^http\.(headers|queries)\.(.*)/.exec(field) ?? [];
      if (field === 'http.host' || field === 'tls.sni')
        names[field].push({ '=^': `*${text}`, '^=': `${text}*` }[operator ?? ''] ?? text);
      else if (field === 'http.method') values.push(['method', source]);
      else if (kind)
        values.push([kind === 'headers' ? `header ${name.replaceAll('_', '-')}` : `query ${name}`, source]);
    }
    const byField = [...groupBy(values, ([field]) => field)];
    return {
      hosts: names['http.host'],
      serverNames: names['tls.sni'],
      values: new Map(byField.map(([field, all]) => [field, all.map(([, source]) => this.pattern(source))])),
    };
  }
}
