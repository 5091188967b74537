import { randomUUID } from 'node:crypto';
import { objectKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP, type Kind } from '../../model/kinds.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import { selfSigned } from '../../sandbox/gateway/self-signed.ts';
import type { Assumable } from './command.ts';
import { annotationOf, fieldsOf, walk } from './fields.ts';

/** One object's need of another, with what it takes for a stand-in to meet it. */
export interface Reference {
  readonly key: ObjectKey;
  readonly field: string;
  readonly asks: Readonly<Record<string, unknown>>;
}

/** The class of a stand-in Gateway. */
export const ASSUMED_CLASS: ObjectKey = 'GatewayClass//assumed';

const LISTENER_PROTOCOLS: Record<string, string> = { TCPRoute: 'TCP', UDPRoute: 'UDP', TLSRoute: 'TLS' };
const CA_SECRETS = 'konghq.com/ca-certificates-secrets';
const FIRST_SPARE_PORT = 20_000;

/** Read from the manifest as it is written, so that each comes with its field. */
export function referencesOf(object: RawObject): Reference[] {
  const references: Reference[] = [];
  const refer = (kind: Kind, field: string, target: unknown, asks: Reference['asks'] = {}): void => {
    const { name, namespace = object.metadata.namespace, kind: named = kind, group } = fieldsOf(target);
    if (
      named !== kind ||
      typeof name !== 'string' ||
      ((kind === 'Gateway' || kind === 'ListenerSet') && (group ?? GATEWAY_GROUP) !== GATEWAY_GROUP)
    )
      return;
    references.push({ key: objectKey(kind, kind === 'GatewayClass' ? '' : String(namespace), name), field, asks });
  };
  const { config: _config, data: _data, ...rest }: Record<string, unknown> = object;
  for (const [field, value] of walk(rest)) {
    const { port, sectionName, key } = fieldsOf(value);
    const at = (pattern: RegExp): boolean => pattern.test(field);
    const parent = fieldsOf(value)['kind'] === 'ListenerSet' ? 'ListenerSet' : 'Gateway';
    if (at(/^spec\.parentRef(s\[\d+\])?$/)) refer(parent, field, value, { port, sectionName, kind: object.kind });
    else if (at(/^spec\.gatewayClassName$/)) refer('GatewayClass', field, { name: value });
    else if (at(/backendRefs\[\d+\]$/)) refer('Service', field, value, { number: port, kind: object.kind });
    else if (at(/[bB]ackend\.service$/)) refer('Service', field, value, fieldsOf(port));
    else if (at(/certificateRefs\[\d+\]$/)) refer('Secret', field, value, { tls: true });
    else if (at(/\.secretName$|konghq\.com\/client-cert\]$/)) refer('Secret', field, { name: value }, { tls: true });
    else if (at(/^credentials\[\d+\]$/)) refer('Secret', field, { name: value }, { credential: true });
    else if (at(/\.secretKeyRef$/)) refer('Secret', field, value, { key });
    else if (at(/\.extensionRef$/)) refer('KongPlugin', field, value);
  }
  for (const item of annotationOf(object, 'konghq.com/plugins')?.split(',') ?? []) {
    const [name, namespace] = item.trim().split(':').reverse();
    if (name) refer('KongPlugin', 'metadata.annotations[konghq.com/plugins]', { name, namespace });
  }
  for (const item of annotationOf(object, CA_SECRETS)?.split(',') ?? []) {
    if (item.trim()) refer('Secret', `metadata.annotations[${CA_SECRETS}]`, { name: item.trim() }, { authority: true });
  }
  return references;
}

function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function gatewayFor(asks: readonly Reference['asks'][], className: string): object {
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
      port: port ?? FIRST_SPARE_PORT + index,
      protocol,
      tls,
      allowedRoutes: { namespaces: { from: 'All' } },
    });
  }
  const allowedListeners = asks.some(({ kind }) => kind === 'ListenerSet')
    ? { namespaces: { from: 'All' } }
    : undefined;
  return { spec: { gatewayClassName: className, allowedListeners, listeners: [...listeners.values()] } };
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

function standInFor(key: ObjectKey, asks: readonly Reference['asks'][], settings: Settings): RawObject {
  const { kind, namespace, name } = parseKey(key);
  const metadata = { namespace, name };
  if (kind === 'GatewayClass') return { metadata, spec: { controllerName: settings.controllerName } };
  if (kind === 'Gateway') return { metadata, ...gatewayFor(asks, parseKey(ASSUMED_CLASS).name) };
  if (kind === 'KongPlugin') return { metadata, plugin: `assumed-${name}`, protocols: ['http', 'https', 'tcp'] };
  if (kind === 'Secret') {
    const { labels, stringData } = secretFor(key, asks);
    return { metadata: { ...metadata, labels }, stringData };
  }
  const ports = distinct(asks.map((one) => [one['name'], one['number'], one['kind'] === 'UDPRoute' ? 'UDP' : 'TCP']));
  const spec = {
    ports: ports.map(([named, number, protocol], index) => ({
      name: named ?? `port-${index}`,
      port: number ?? FIRST_SPARE_PORT + index,
      protocol,
    })),
  };
  return { metadata, spec };
}

/**
 * What to put in the place of objects that are named and not there. Without a Gateway nothing could be said of a route,
 * so Gateways and their classes are assumed unasked when the input has none: among others, a missing one may be a typo.
 */
export function standInsFor(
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
  const standIns = new Map([...needs].map(([key, asks]) => [key, standInFor(key, asks, settings)]));
  if ([...needs.keys()].some((key) => key.startsWith('Gateway/'))) {
    standIns.set(ASSUMED_CLASS, standInFor(ASSUMED_CLASS, [], settings));
  }
  return standIns;
}
