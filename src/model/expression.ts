import { sortedUnique } from './order.ts';

/** Alternatives, each a list of conditions that must all hold. */
export type Alternatives = readonly (readonly string[])[];

const TOKEN =
  /r#".*?"#|"(?:[^"\\]|\\.)*"|&&|\|\||!(?=\s*\()|(?:lower|any)\([\w.()]*?\)+(?=\s*[=!^~ic<>])|[()]|[^\s()"&|]+/gs;
const MOST_ALTERNATIVES = 2048;

/** One spelling for each condition. Host names are matched without regard to case either way. */
function condition(words: readonly string[]): string {
  const [field = '', ...rest] = words;
  const spelt = rest.map((word) => (word.startsWith('r#"') ? JSON.stringify(word.slice(3, -2)) : word));
  return [field.replaceAll(/(?:lower|any)\(|\)/g, ''), ...spelt].join(' ');
}

/**
 * An expression of Kong's router, multiplied out, so that neither order nor brackets count. A choice in which no condition
 * `matters` stays one condition.
 */
export function alternativesOf(expression: string, matters = /^/): Alternatives {
  const tokens = (expression.match(TOKEN) ?? []).reverse();
  const take = (token: string): boolean => tokens.at(-1) === token && tokens.pop() !== undefined;

  function term(): Alternatives {
    if (take('!')) return [[`!(${spell(term()).join(' || ')})`]];
    if (take('(')) {
      const inner = both();
      take(')');
      return inner;
    }
    const words: string[] = [];
    while (!['&&', '||', ')', undefined].includes(tokens.at(-1))) words.push(tokens.pop() ?? '');
    return [[condition(words)]];
  }
  // In Kong's grammar, unlike most, `||` binds more tightly than `&&`.
  function either(): Alternatives {
    const all = [...term()];
    while (take('||')) all.push(...term());
    return all;
  }
  function both(): Alternatives {
    let all = either();
    while (take('&&')) {
      const right = either();
      const isIdle = !right.flat().some((one) => matters.test(one));
      const staysWhole = right.length > 1 && (isIdle || all.length * right.length > MOST_ALTERNATIVES);
      const choices = staysWhole ? [[`(${spell(right).join(' || ')})`]] : right;
      all = all.flatMap((left) => choices.map((more) => [...left, ...more]));
    }
    return all;
  }
  return both();
}

export function spell(alternatives: Alternatives): string[] {
  return sortedUnique(alternatives.map((conditions) => sortedUnique(conditions).join(' && ')));
}
