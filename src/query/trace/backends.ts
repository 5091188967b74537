import type { Translated } from '../../machines/compiler.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import type { HeaderModifier } from '../../model/objects/index.ts';
import type { Fields } from '../../model/router/match.ts';
import type { Trace, TracedBackend } from '../../model/trace.ts';
import { sum } from '../../translate/values.ts';
import type { Parts } from './configuration.ts';
import type { Outgoing } from './handling.ts';
import type { Request } from './request.ts';

const MOST_ENDPOINTS = 100;

/** The percentages add up to less than 100 where an invalid backend's share fails. */
export function sharesOf({ targets }: Parts, { invalidShare }: Outgoing): TracedBackend[] {
  const backends = targets?.upstream?.backends.filter(({ weight }) => weight > 0) ?? [];
  const total = sum(backends, ({ weight }) => weight) / (1 - invalidShare);
  return backends.map(({ service, port, weight }) => ({
    service,
    port,
    percent: Math.round((1000 * weight) / total) / 10,
  }));
}

export function withEndpoints(
  { store }: Translated,
  { targets }: Parts,
  backends: readonly TracedBackend[],
): TracedBackend[] {
  const isOf = (service: ObjectKey, source: ObjectKey): boolean => {
    const slice = store.get(source);
    const { namespace, name } = parseKey(service);
    return (
      source === service ||
      (slice?.kind === 'EndpointSlice' && slice.namespace === namespace && slice.serviceName === name)
    );
  };
  const ready = targets?.entities.filter(({ body }) => body['weight'] !== 0) ?? [];
  return backends.map((backend) => {
    const own = ready.filter(({ owner }) => backends.length === 1 || isOf(backend.service, owner));
    return { ...backend, endpoints: own.slice(0, MOST_ENDPOINTS).map(({ body }) => body['target'] as string) };
  });
}

export function describeBackend({ service, port, percent }: TracedBackend): string {
  return `${describeKey(service).replace(/^Service /, '')}:${port}${percent === 100 ? '' : ` (${percent}%)`}`;
}

function changed(fields: Fields, changes: readonly HeaderModifier[]): Fields {
  const headers = new Map(fields);
  for (const { remove, set, add } of changes) {
    for (const name of remove) headers.delete(name.toLowerCase());
    for (const { name, value } of set) headers.set(name.toLowerCase(), [value]);
    for (const { name, value } of add)
      headers.set(name.toLowerCase(), [...(headers.get(name.toLowerCase()) ?? []), value]);
  }
  return headers;
}

export function forwardedOf(
  { route, service, upstream }: Parts,
  request: Request,
  outgoing: Outgoing,
): NonNullable<Trace['forwarded']> {
  const { method, path, query, headerChanges } = outgoing;
  const headers = changed(request.headers, headerChanges);
  const unchanged = route.body['preserve_host']
    ? request.authority
    : (upstream?.body['host_header'] as string | undefined);
  return {
    protocol: outgoing.protocol ?? (service?.body['protocol'] as string | undefined) ?? 'http',
    method,
    path: path + (query && `?${query}`),
    host: headers.get('host')?.[0] ?? unchanged,
    headers: [...headers].flatMap(([name, values]) =>
      name === 'host' ? [] : values.map((value) => `${name}: ${value}`),
    ),
  };
}
