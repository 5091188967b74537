import { describeKey } from '../../model/keys.ts';
import type { Trace, TracedRule } from '../../query/index.ts';
import { section, table, timeOf } from '../terminal.ts';

export function describeRule({ object, field, place }: Omit<TracedRule, 'matches'>): string {
  return [describeKey(object), field, place && `(${place})`].filter(Boolean).join(' ');
}

function entryRows({ fleet, flavor, revision, listener, certificate }: Trace): string[] {
  const { secret, names = [], notAfter } = certificate ?? {};
  const validity = notAfter ? `, for ${names.join(', ')}, until ${timeOf(notAfter).slice(0, 10)}` : '';
  const hostname = listener?.hostname ? ` for ${listener.hostname}` : '';
  return table([
    ['fleet', `${fleet}, with the ${flavor} router${revision === undefined ? '' : ` and revision ${revision}`}`],
    ...(listener
      ? [
          [
            'listener',
            `${listener.name} of ${describeKey(listener.object)}: ${listener.protocol} on port ${listener.port}${hostname}`,
          ],
        ]
      : []),
    ...(certificate
      ? [['certificate', secret ? describeKey(secret) + validity : "Kong's default, which clients do not trust"]]
      : []),
  ]);
}

function forwardedRows({ forwarded }: Trace): string[] {
  if (!forwarded) return [];
  const { protocol, method, path, host = "(the endpoint's address)", headers } = forwarded;
  return [`${method} ${path}${protocol === 'http' ? '' : ` over ${protocol}`}`, `host: ${host}`, ...headers];
}

export function traceLines(trace: Trace): string[] {
  const { summary, notes, rule, beaten, misses, plugins, backends } = trace;
  const others = (rules: Trace['beaten']): string[] =>
    rules.map((one) => `${describeRule(one)}: ${one.matches}; ${one.why}`);
  const endpointsOf = (endpoints?: readonly string[]): string =>
    endpoints ? endpoints.join(', ') || 'no ready endpoint' : 'the input has no endpoints';
  return [
    summary,
    ...notes,
    ...section('Nearest misses', others(misses)),
    ...section(trace.request, entryRows(trace)),
    ...section('Rule', rule ? [`${describeRule(rule)}: ${rule.matches}`] : []),
    ...section('It beats', others(beaten)),
    ...section('Plugins, in order', pluginTable(plugins)),
    ...section("The backend gets, beside Kong's X-Forwarded headers", forwardedRows(trace)),
    ...section(
      'Endpoints',
      table(
        backends.map(({ service, port, percent, endpoints }) => [
          `${describeKey(service)} port ${port}`,
          `${percent}%`,
          endpointsOf(endpoints),
        ]),
      ),
    ),
  ];
}

export function pluginTable(plugins: Trace['plugins']): string[] {
  return table(plugins.map(({ type, guard, text }) => [guard ? `${type} (guard)` : type, text]));
}
