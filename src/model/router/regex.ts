const POSIX_CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  digit: '0-9',
  lower: 'a-z',
  upper: 'A-Z',
  space: '\\s',
  word: '\\w',
  xdigit: '0-9a-fA-F',
};

const RESPELLED: Record<string, string> = { '(?P<': '(?<', '\\A': '^', '\\z': '$' };
const TOKEN = /\\x\{\w{1,4}\}|\\.|\[:\w+:\]|\(\?(?:P<|<?[=!]|[ims]+[:)])/g;
const NOT_IN_RUST = /^(\\[1-9]|\(\?<?[=!])$/;

/**
 * Compiles a pattern written for one of Kong's two engines, or throws. Rust's has no look-around or backreferences.
 * Inline flags apply to the whole pattern, as JavaScript has no others.
 */
export function compileRegex(pattern: string, dialect: 'pcre' | 'rust'): RegExp {
  const flags = new Set<string>();
  const source = pattern.replace(TOKEN, (token) => {
    if (dialect === 'rust' && NOT_IN_RUST.test(token)) throw new Error(`regex parse error: ${token} is not supported`);
    if (token.startsWith('[:')) return POSIX_CLASSES[token.slice(2, -2)] ?? token;
    if (token.startsWith('\\x{')) return `\\u${token.slice(3, -1).padStart(4, '0')}`;
    if (token === '\\p' || token === '\\P') flags.add('u');
    if (!/^\(\?[ims]/.test(token)) return RESPELLED[token] ?? token;
    for (const flag of token.slice(2, -1)) flags.add(flag);
    return token.endsWith(':') ? '(?:' : '';
  });
  return new RegExp(source, [...flags].join(''));
}
