import fc from 'fast-check';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { KeyPair } from '../support/certificates.ts';
import { COMPILE_SETTINGS } from '../support/compile.ts';

// A few names of every kind, chosen so that objects often refer to each other and often clash.

const pick = fc.constantFrom;
const few = <T>(item: fc.Arbitrary<T>, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const sometimes = <T>(value: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, { arbitrary: value, weight: 1 });
const mostly = <T>(usual: T, ...others: T[]) => pick(usual, usual, usual, usual, ...others);

const namespace = mostly('a', 'b');
const hostname = pick('x.test', 'y.x.test', '*.x.test', 'z.test');
const ingressClass = mostly('kong', 'other', '');
const pluginNames = sometimes(pick('p', 'q', 'p, q', 'b:p', 'r'));
const secretKeyRef = fc.record({ namespace, name: pick('s', 't'), key: pick('config', 'key') });

function object(
  kind: string,
  names: string[],
  fields: Record<string, fc.Arbitrary<unknown>>,
  metadata: Record<string, fc.Arbitrary<unknown>> = {},
): fc.Arbitrary<RawObject> {
  // Few ages, so that ties are common.
  const creationTimestamp = pick('2025-01-01T00:00:00Z', '2025-01-02T00:00:00Z');
  const identity = fc.record({ namespace, name: pick(...names), creationTimestamp, ...metadata });
  return fc.record({ kind: pick(kind), metadata: identity, ...fields }).map((raw) => JSON.parse(JSON.stringify(raw)));
}

const listener = fc
  .record({
    port: mostly(80, 443, 443, 8080, 9443, 9443),
    hostname: sometimes(hostname),
    from: mostly('All', 'Same', 'Selector'),
    certificate: fc.record({ name: pick('tls-1', 'tls-2'), namespace: sometimes(namespace) }),
  })
  .map(({ port, from, certificate, ...rest }) => ({
    ...rest,
    port,
    protocol: { 443: 'HTTPS', 9443: 'TLS' }[port] ?? 'HTTP',
    tls: port === 443 || port === 9443 ? { certificateRefs: [certificate] } : undefined,
    allowedRoutes: { namespaces: { from, selector: { matchLabels: { team: 'in' } } } },
  }));

function route(kind: string, match: fc.Arbitrary<unknown>): fc.Arbitrary<RawObject> {
  const filter = pick(
    { type: 'ExtensionRef', extensionRef: { group: 'configuration.konghq.com', kind: 'KongPlugin', name: 'q' } },
    { type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'h', value: 'v' }] } },
    { type: 'URLRewrite', urlRewrite: { hostname: 'inner.test' } },
    { type: 'RequestMirror' },
  );
  const backend = fc.record({
    name: pick('s', 't'),
    namespace: sometimes(namespace),
    port: pick(80),
    weight: mostly(1, 0, 3),
  });
  const rule = fc.record({ matches: few(match, 1), filters: sometimes(few(filter)), backendRefs: few(backend) });
  const parent = fc.record({
    kind: mostly('Gateway', 'ListenerSet'),
    name: mostly('g', 'h'),
    namespace,
    sectionName: sometimes(pick('l0', 'l1')),
  });
  const spec = fc.record({ parentRefs: few(parent, 1), hostnames: few(hostname), rules: few(rule, 1) });
  return object(kind, ['r', 's', 't'], { spec }, { annotations: fc.record({ 'konghq.com/plugins': pluginNames }) });
}

function ingress(): fc.Arbitrary<RawObject> {
  const backend = fc.record({ service: fc.record({ name: pick('s', 't'), port: pick({ number: 80 }) }) });
  const path = fc.record({
    path: mostly('/a', '/', '/a/b', '/~/a+', '/~/(?=c)', '/.well-known/acme-challenge/x'),
    pathType: pick('Prefix', 'Exact', 'ImplementationSpecific'),
    backend,
  });
  const spec = fc.record({
    ingressClassName: ingressClass,
    defaultBackend: sometimes(backend),
    tls: few(fc.record({ hosts: few(hostname), secretName: pick('tls-1', 'tls-2') })),
    rules: few(fc.record({ host: sometimes(hostname), http: fc.record({ paths: few(path, 1) }) })),
  });
  const annotations = fc.record({
    'konghq.com/plugins': pluginNames,
    'konghq.com/methods': sometimes(pick('GET', 'GET,?')),
  });
  return object('Ingress', ['i', 'j'], { spec }, { annotations });
}

const pluginFields = {
  plugin: pick('key-auth', 'ip-restriction', 'rate-limiting', 'request-transformer', 'http-log'),
  configFrom: sometimes(fc.record({ secretKeyRef })),
  disabled: mostly(false, true),
  instance_name: sometimes(pick('instance')),
};

const grant = {
  from: ['HTTPRoute', 'Gateway'].flatMap((kind) =>
    ['a', 'b'].map((from) => ({ group: 'gateway.networking.k8s.io', kind, namespace: from })),
  ),
  to: [
    { group: '', kind: 'Service' },
    { group: '', kind: 'Secret' },
    { group: 'configuration.konghq.com', kind: 'KongPlugin' },
  ],
};

/** One arbitrary for each kind, and a second for Secrets. */
export function universe(pairs: KeyPair[]): fc.Arbitrary<RawObject>[] {
  const classAndPlugins = fc.record({ 'kubernetes.io/ingress.class': ingressClass, 'konghq.com/plugins': pluginNames });
  const listeners = few(listener, 1).map((all) => all.map((each, index) => ({ ...each, name: `l${index}` })));
  const path = fc.record({
    type: mostly('PathPrefix', 'Exact', 'RegularExpression'),
    value: mostly('/a', '/', '/b', '/(?=c)'),
  });
  const endpoint = fc.record({
    addresses: pick(['127.0.0.1'], ['127.0.0.2'], ['::1']),
    conditions: fc.record({ ready: mostly(true, false) }),
  });
  const tls = pick(...pairs.map(({ cert, key }) => ({ 'tls.crt': cert, 'tls.key': key })), {
    'tls.crt': 'junk',
    'tls.key': '',
  });
  return [
    object('Namespace', ['a', 'b'], {}, { labels: fc.record({ team: pick('in', 'out') }) }),
    object(
      'IngressClass',
      ['kong'],
      { spec: pick({ controller: 'x' }) },
      { annotations: fc.record({ 'ingressclass.kubernetes.io/is-default-class': pick('true', 'false') }) },
    ),
    object('GatewayClass', ['kong'], {
      spec: fc.record({ controllerName: mostly(COMPILE_SETTINGS.controllerName, 'example.com/other') }),
    }),
    object('Gateway', ['g', 'g', 'h'], {
      spec: fc.record({
        gatewayClassName: pick('kong'),
        listeners,
        allowedListeners: pick({ namespaces: { from: 'All' } }, undefined),
      }),
    }),
    object('ListenerSet', ['g', 'h'], {
      spec: fc.record({ parentRef: fc.record({ name: pick('g'), namespace }), listeners }),
    }),
    route('TLSRoute', pick({})),
    object('ReferenceGrant', ['g'], { spec: fc.record({ from: fc.subarray(grant.from), to: fc.subarray(grant.to) }) }),
    route('HTTPRoute', fc.record({ path, queryParams: sometimes(pick([{ name: 'q', value: 'v' }])) })),
    route('GRPCRoute', fc.record({ method: sometimes(pick({ service: 'pkg.Echo' }, { method: 'Say' })) })),
    object(
      'Service',
      ['s', 't'],
      { spec: fc.record({ ports: mostly([{ port: 80 }], [{ port: 81 }]) }) },
      {
        annotations: fc.record({
          'konghq.com/plugins': pluginNames,
          'konghq.com/retries': sometimes(pick('1', 'many')),
          'konghq.com/protocol': sometimes(pick('https')),
          'konghq.com/client-cert': sometimes(pick('tls-1')),
          'konghq.com/upstream-policy': sometimes(pick('u')),
        }),
      },
    ),
    object(
      'EndpointSlice',
      ['e', 'f'],
      { addressType: pick('IPv4'), ports: pick([{ port: 8080 }]), endpoints: few(endpoint) },
      { labels: fc.record({ 'kubernetes.io/service-name': pick('s', 't') }) },
    ),
    object('Secret', ['tls-1', 'tls-2'], { stringData: tls }),
    object(
      'Secret',
      ['s', 't'],
      {
        stringData: fc.record({ config: mostly('a: 1', 'text'), key: mostly('one', 'two', ''), group: pick('staff') }),
      },
      { labels: fc.record({ 'konghq.com/credential': mostly('key-auth', 'acl', 'unknown') }) },
    ),
    ingress(),
    object('KongUpstreamPolicy', ['u'], { spec: pick({ slots: 10 }, { hashOn: { input: 'ip', header: 'h' } }) }),
    object(
      'KongVault',
      ['v', 'w'],
      { spec: fc.record({ backend: pick('env'), prefix: mostly('one', 'two', '!') }) },
      { annotations: classAndPlugins },
    ),
    object('KongPlugin', ['p', 'q'], pluginFields),
    object('KongClusterPlugin', ['q', 'r'], pluginFields, {
      annotations: classAndPlugins,
      labels: fc.record({ global: pick('true', 'false') }),
    }),
    object(
      'KongConsumer',
      ['c', 'd'],
      {
        username: pick('ann', 'bo', undefined),
        custom_id: sometimes(pick('ann', '1')),
        credentials: fc.subarray(['s', 't']),
      },
      { annotations: classAndPlugins },
    ),
  ];
}
