import { randomUUID } from 'node:crypto';
import { parseUrl, type AskedRequest, type Trace } from '../../query/index.ts';

/**
 * A question to the leader is stored in a ConfigMap and in the journal, and a request may hold credentials. So the first
 * asks with placeholders for all values, and a second, if needed, gives only those that some rule matches on.
 */
export async function traceWithoutSecrets(
  asked: AskedRequest,
  ask: (request: AskedRequest) => Promise<Trace>,
): Promise<Trace> {
  const mark = randomUUID().slice(0, 8);
  const withheld: string[] = [];
  const spelling = (name: string): string => name.trim().toLowerCase().replaceAll('_', '-');

  function showing(names: readonly string[]): AskedRequest {
    const shown = ['host', 'content-type', ...names].map(spelling);
    const hide = (pair: string, sign: string): string => {
      const [name = '', ...value] = pair.split(sign);
      const [decoded = name] = new URLSearchParams(name).keys();
      if (shown.includes(spelling(decoded)) || value.length === 0) return pair;
      return `${name}${sign}${mark}-${withheld.push(value.join(sign).trim()) - 1}-`;
    };
    const url = parseUrl(asked.url);
    url.search = url.search
      .slice(1)
      .split('&')
      .map((pair) => hide(pair, '='))
      .join('&');
    Object.assign(url, { username: url.username && mark, password: '', hash: '' });
    return { ...asked, url: url.href, headers: asked.headers?.map((line) => hide(line, ':')) };
  }

  const first = await ask(showing([]));
  const trace = first.reads.length === 0 ? first : await ask(showing(first.reads));
  const placeholder = new RegExp(`${mark}-(\\d+)-`, 'g');
  return JSON.parse(JSON.stringify(trace), (_, value: unknown) =>
    typeof value === 'string'
      ? value.replaceAll(placeholder, (_match, index: string) => withheld[Number(index)] ?? '')
      : value,
  ) as Trace;
}
