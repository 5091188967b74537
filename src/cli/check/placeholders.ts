import { randomUUID } from 'node:crypto';
import { FLEET_ANNOTATION } from '../../model/fleets.ts';
import { objectKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import type { Kind } from '../../model/kinds.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import { selfSigned } from '../../sandbox/gateway/self-signed.ts';
import type { Assumable } from './options.ts';
import { referencesOf, type Reference } from './references.ts';

/** The class of a placeholder Gateway. */
export const ASSUMED_CLASS: ObjectKey = 'GatewayClass//assumed';

const LISTENER_PROTOCOLS: Record<string, string> = { TCPRoute: 'TCP', UDPRoute: 'UDP', TLSRoute: 'TLS' };
const FIRST_SPARE_PORT = 20_000;

function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function gatewayFor(asks: readonly Reference['asks'][], sparePort: () => number): object {
  const wanted = distinct(
    asks.map(({ sectionName, port, kind }) => ({
      sectionName,
      port,
      protocol: LISTENER_PROTOCOLS[String(kind)] ?? 'HTTP',
    })),
  );
  const listeners = new Map<unknown, object>();
  // One that is asked for by name and port goes last, and serves those that ask by name alone.
  wanted.sort((a, b) => Number(a.port ?? 0) - Number(b.port ?? 0));
  for (const [index, { sectionName, port, protocol }] of wanted.entries()) {
    const name = sectionName ?? `any-${index}`;
    const tls = protocol === 'TLS' ? { mode: 'Passthrough' } : undefined;
    listeners.set(name, {
      name,
      port: port ?? sparePort(),
      protocol,
      tls,
      allowedRoutes: { namespaces: { from: 'All' } },
    });
  }
  const allowedListeners = asks.some(({ kind }) => kind === 'ListenerSet')
    ? { namespaces: { from: 'All' } }
    : undefined;
  return {
    spec: { gatewayClassName: parseKey(ASSUMED_CLASS).name, allowedListeners, listeners: [...listeners.values()] },
  };
}

function secretFor(key: ObjectKey, asks: readonly Reference['asks'][]): { labels: object; stringData: object } {
  const pair = asks.some(({ tls }) => tls) ? selfSigned() : undefined;
  const credential = asks.some((one) => one['credential']);
  const authority = asks.some((one) => one['authority']);
  const stringData = {
    ...Object.fromEntries(asks.flatMap((one) => (typeof one['key'] === 'string' ? [[one['key'], '{}']] : []))),
    ...(pair && { 'tls.crt': pair.cert, 'tls.key': pair.key }),
    ...(credential && { key: JSON.stringify({ key }) }),
    ...(authority && { id: randomUUID(), cert: selfSigned({ ca: true }).cert }),
  };
  const labels = {
    ...(credential && { 'konghq.com/credential': 'key-auth' }),
    ...(authority && { 'konghq.com/ca-cert': 'true' }),
  };
  return { labels, stringData };
}

function placeholderFor(
  key: ObjectKey,
  asks: readonly Reference['asks'][],
  settings: Settings,
  sparePort: () => number,
): RawObject {
  const { kind, namespace, name } = parseKey(key);
  const metadata = { namespace, name };
  if (kind === 'GatewayClass') {
    const annotations = asks.some((one) => one['provisioned']) ? { [FLEET_ANNOTATION]: 'provisioned' } : {};
    return { metadata: { ...metadata, annotations }, spec: { controllerName: settings.controllerName } };
  }
  if (kind === 'Gateway') return { metadata, ...gatewayFor(asks, sparePort) };
  if (kind === 'KongPlugin') return { metadata, plugin: `assumed-${name}`, protocols: ['http', 'https', 'tcp'] };
  if (kind === 'Secret') {
    const { labels, stringData } = secretFor(key, asks);
    return { metadata: { ...metadata, labels }, stringData };
  }
  const ports = distinct(asks.map((one) => [one['name'], one['number'], one['kind'] === 'UDPRoute' ? 'UDP' : 'TCP']));
  const spec = {
    ports: ports.map(([named, number, protocol], index) => ({
      name: named ?? `port-${index}`,
      port: number ?? sparePort(),
      protocol,
    })),
  };
  return { metadata, spec };
}

/**
 * Placeholders for objects that are referred to but not in the input. A route cannot be checked without a Gateway, so
 * Gateways and their classes are assumed by default when the input has none. If it has some, a missing one may be a typo.
 */
export function placeholdersFor(
  objects: ReadonlyMap<ObjectKey, RawObject>,
  assume: readonly Assumable[],
  settings: Settings,
): Map<ObjectKey, RawObject> {
  const lacksAll = (kind: Kind): boolean => ![...objects.keys()].some((key) => key.startsWith(`${kind}/`));
  const assumed: Partial<Record<Kind, boolean>> = {
    Secret: assume.includes('secrets'),
    Service: assume.includes('services'),
    KongPlugin: assume.includes('plugins'),
    Gateway: assume.includes('gateways') || lacksAll('Gateway'),
    GatewayClass: assume.includes('gateways') || lacksAll('GatewayClass'),
  };
  const needs = new Map<ObjectKey, Reference['asks'][]>();
  for (const { key, asks } of [...objects.values()].flatMap(referencesOf)) {
    const { kind, name } = parseKey(key);
    const exists = objects.has(key) || (kind === 'KongPlugin' && objects.has(objectKey('KongClusterPlugin', '', name)));
    if (assumed[kind] && !exists) needs.set(key, [...(needs.get(key) ?? []), asks]);
  }
  // Gateways share a fleet, so no two are given the same port.
  let nextPort = FIRST_SPARE_PORT;
  const sparePort = (): number => nextPort++;
  const placeholders = new Map([...needs].map(([key, asks]) => [key, placeholderFor(key, asks, settings, sparePort)]));
  if ([...needs.keys()].some((key) => key.startsWith('Gateway/'))) {
    placeholders.set(ASSUMED_CLASS, placeholderFor(ASSUMED_CLASS, [], settings, sparePort));
  }
  return placeholders;
}
