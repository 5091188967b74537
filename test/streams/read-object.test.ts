import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { ALL_KINDS, KINDS } from '../../src/model/kinds.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { readObject, unsealDeep, Vault } from '../../src/streams/index.ts';
import { makeCertificate } from '../support/certificates.ts';
import { needFixture } from '../support/needs.ts';
import { raw } from './support.ts';

const vault = new Vault(Buffer.from('key'));
const read = (object: RawObject): any => readObject(object, vault);
const route = (spec: object) => read(raw('HTTPRoute', 'web', { spec }));

const rule = {
  matches: [{ path: { value: '/a' }, headers: [{ name: 'x', value: 'y' }] }],
  filters: [{ type: 'RequestRedirect', requestRedirect: { path: { type: 'ReplaceFullPath' } } }],
  backendRefs: [{ name: 'app', port: 80 }],
};
const secretKeyRef = { namespace: 'other', name: 's', key: 'k' };
const plugin = {
  plugin: 'acl',
  config: { a: ['b'] },
  configFrom: { secretKeyRef },
  configPatches: [{ path: '/a', valueFrom: { secretKeyRef } }],
};
const routeBody = { spec: { parentRefs: [{ name: 'gw' }], hostnames: ['a.test'], rules: [rule] } };
const allowedRoutes = { namespaces: { selector: { matchLabels: { b: '1', a: '2' } } } };
const SAMPLES = {
  Namespace: {},
  Service: {
    spec: { ports: [{ port: 80 }], clusterIP: 'None' },
    status: { loadBalancer: { ingress: [{ ip: '127.0.0.1' }] } },
  },
  EndpointSlice: {
    addressType: 'IPv4',
    ports: [{ port: 80 }, { name: 'all' }],
    endpoints: [{ addresses: ['127.0.0.2', '127.0.0.3'] }, { addresses: ['127.0.0.1'], conditions: { ready: false } }],
  },
  Secret: { data: { a: 'YQ==' }, stringData: { b: 'b' } },
  IngressClass: { spec: { controller: 'c' } },
  KongLicense: { rawLicenseString: 'made-up', enabled: true },
  KongVault: { spec: { backend: 'env', prefix: 'p', config: { prefix: 'X_' } } },
  GatewayClass: { spec: { controllerName: 'c', parametersRef: { group: '', kind: 'ConfigMap', name: 'p' } } },
  Gateway: {
    spec: {
      gatewayClassName: 'kong',
      addresses: [{ value: '127.0.0.1' }],
      listeners: [
        { name: 'https', port: 443, protocol: 'HTTPS', tls: { certificateRefs: [{ name: 'c' }] }, allowedRoutes },
      ],
      tls: { backend: { clientCertificateRef: { name: 'c' } }, frontend: { default: { validation: {} } } },
    },
  },
  ReferenceGrant: { spec: { from: [{ group: '', kind: 'A', namespace: 'n' }], to: [{ group: '', kind: 'B' }] } },
  HTTPRoute: routeBody,
  GRPCRoute: routeBody,
  TCPRoute: routeBody,
  TLSRoute: routeBody,
  UDPRoute: routeBody,
  ListenerSet: { spec: { parentRef: { name: 'gw' }, listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] } },
  BackendTLSPolicy: {
    spec: {
      targetRefs: [{ kind: 'Service', name: 's' }],
      validation: { hostname: 'a.test', caCertificateRefs: [{ kind: 'ConfigMap', name: 'c' }] },
    },
  },
  KongPlugin: plugin,
  KongClusterPlugin: plugin,
  KongConsumer: { custom_id: '7', credentials: ['s'] },
};

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])]);
}

/** A value for an OpenAPI schema: with every field, or with only those that have no default of their own. */
function instanceOf(schema: any, withDefaults: boolean): unknown {
  if (schema.type === 'array') return [instanceOf(schema.items, withDefaults)];
  if (schema.type !== 'object')
    return schema.default ?? { string: 'text', integer: 1, boolean: true }[schema.type as string];
  const fields = Object.entries<any>(schema.properties ?? {}).filter(
    ([, field]) => withDefaults || typeof field.default === 'object' || field.default === undefined,
  );
  return Object.fromEntries(fields.map(([name, field]) => [name, instanceOf(field, withDefaults)]));
}

describe('readObject', () => {
  it('takes a KongLicense as enabled unless it says otherwise', () => {
    expect(read({ ...raw('KongLicense', 'a'), rawLicenseString: 'made-up' })).toMatchObject({ enabled: true });
  });

  // The fixtures have no CRD of KongLicense.
  it.for(ALL_KINDS.filter((kind) => KINDS[kind].custom && kind !== 'KongLicense'))(
    'fills in the defaults of the %s CRD',
    (kind, context) => {
      const { group, plural } = KINDS[kind];
      const file = needFixture(
        context,
        'crds',
        group.endsWith('konghq.com') ? 'kong' : 'gateway-api',
        `${group}_${plural}.yaml`,
      );
      const schema = parse(readFileSync(file, 'utf8')).spec.versions[0].schema.openAPIV3Schema;
      const [sparse, full] = [false, true].map((all) =>
        read({ ...(instanceOf(schema, all) as object), ...raw(kind, 'a') }),
      );
      expect(sparse).toEqual(full);
      expect(full.defect).toBeUndefined();
    },
  );

  it('gives an HTTPRoute its default rule and match', () => {
    const matches = [{ path: { type: 'PathPrefix', value: '/' }, headers: [], queryParams: [] }];
    for (const rules of [undefined, null, [{ matches: [] }], [{ matches: [{}] }]]) {
      expect(route({ rules }).rules).toEqual([{ matches, filters: [], backendRefs: [] }]);
    }
  });

  it('fills in the defaults of core kinds', () => {
    expect(read(raw('Service', 'a', SAMPLES.Service))).toMatchObject({
      type: 'ClusterIP',
      ports: [{ name: '', port: 80, protocol: 'TCP', targetPort: 80 }],
      clusterIPs: ['None'],
      loadBalancer: ['127.0.0.1'],
    });
    const labels = { 'kubernetes.io/service-name': 'app' };
    expect(read(raw('EndpointSlice', 'a', SAMPLES.EndpointSlice, { labels }))).toMatchObject({
      serviceName: 'app',
      ports: [{ name: '', port: 80, protocol: 'TCP' }],
      endpoints: [
        { address: '127.0.0.1', ready: false, serving: false, terminating: false },
        { address: '127.0.0.2', ready: true, serving: true, terminating: false },
      ],
    });
    expect(read(raw('Namespace', 'a', {}, { labels: { team: 'x' } }))).toMatchObject({
      namespace: '',
      labels: { 'kubernetes.io/metadata.name': 'a', team: 'x' },
    });
  });

  it.each(ALL_KINDS)('turns a damaged %s into plain JSON without throwing', (kind) => {
    const metadata = { labels: { global: 'true' }, annotations: {}, creationTimestamp: '2024-01-01T00:00:00Z' };
    const sample = raw(kind, 'a', SAMPLES[kind], metadata);
    expect(read(sample).defect).toBeUndefined();
    const paths = pathsIn(sample).filter(
      (path) => !['kind', 'metadata', 'metadata.name', 'metadata.resourceVersion'].includes(path.join('.')),
    );
    const junk = fc.oneof(
      fc.constantFrom(undefined, null, [], {}, [null], 1.5, { $sealed: 'x' }),
      fc.jsonValue({ maxDepth: 1 }),
    );
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.constantFrom(...paths), junk), { maxLength: 3 }), (damage) => {
        const object = JSON.parse(JSON.stringify(sample));
        for (const [path, value] of damage.toSorted(([a], [b]) => b.length - a.length)) {
          path.slice(0, -1).reduce((at, step) => at[step], object)[path.at(-1)!] = structuredClone(value);
        }
        const slim = read(object);
        expect(JSON.parse(JSON.stringify(slim))).toStrictEqual(slim);
        expect(() => unsealDeep(slim, vault)).not.toThrow();
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('names the field it cannot read, and keeps the rest', () => {
    const slim = route({ ...routeBody.spec, rules: [{ ...rule, backendRefs: [{ name: 'a', port: 'PLANTED' }] }] });
    expect(slim).toMatchObject({
      defect: 'spec.rules[0].backendRefs[0].port: expected number, received string',
      parentRefs: [{ name: 'gw' }],
      rules: [{ matches: [{ path: { value: '/a' } }], backendRefs: [] }],
    });
  });

  it.each([
    { rules: [{ matches: [{ path: { value: 5 } }] }] },
    { rules: [{ matches: [{ headers: [{ name: 'x' }] }] }] },
    { rules: [{ matches: 'all' }] },
    { rules: 'all' },
    { hostnames: [5], rules: [rule] },
    { hostnames: 'a.test' },
  ])('does not widen what %j matches', (spec) => {
    expect(route({ parentRefs: [{ name: 'gw' }], ...spec })).toMatchObject({ parentRefs: [{ name: 'gw' }], rules: [] });
  });

  it('is unmoved by churn that means nothing, and by key order', () => {
    const annotations = { 'konghq.com/plugins': 'a', 'kubernetes.io/ingress.class': 'kong' };
    const quiet = read(raw('HTTPRoute', 'a', routeBody, { annotations }));
    const noise = {
      resourceVersion: '9',
      managedFields: [{}],
      labels: { app: 'a' },
      annotations: {
        'kubernetes.io/ingress.class': 'kong',
        'kubectl.kubernetes.io/last-applied-configuration': '{}',
        'konghq.com/plugins': 'a',
      },
    };
    expect(JSON.stringify(read(raw('HTTPRoute', 'a', { ...routeBody, status: { parents: [] } }, noise)))).toBe(
      JSON.stringify(quiet),
    );
    expect(quiet.annotations).toEqual(annotations);
    expect(read(raw('HTTPRoute', 'a', routeBody)).version).not.toBe(quiet.version);
  });

  it('seals and sorts plugin config, and versions it by generation', () => {
    const config = JSON.parse('{"b":[null,1,"PLANTED"],"__proto__":{"$sealed":"PLANTED"}}');
    const slim = read(raw('KongPlugin', 'p', { ...plugin, config }, { generation: 1 }));
    const handle = JSON.stringify(vault.seal('PLANTED'));
    expect(JSON.stringify(slim.config)).toBe(`{"__proto__":{"$sealed":${handle}},"b":[null,1,${handle}]}`);
    expect(slim.configFrom).toEqual({ name: 's', key: 'k' });
    expect(read(raw('KongPlugin', 'p', plugin, { generation: 1 })).version).toBe(slim.version);
    expect(read(raw('KongPlugin', 'p', plugin, { generation: 2 })).version).not.toBe(slim.version);
  });

  it('refuses config that is nested without end', () => {
    const config = JSON.parse(`${'{"a":'.repeat(9000)}1${'}'.repeat(9000)}`);
    expect(read(raw('KongPlugin', 'p', { plugin: 'acl', config })).defect).toMatch(/^config: is nested/);
  });
});

describe('Secrets', () => {
  it('seals each value and says its shape', () => {
    const annotations = { 'konghq.com/tags': 't', 'konghq.com/note': 'PLANTED' };
    const data = { text: btoa('PLANTED'), replaced: btoa('old'), bad: 'PLANTED!' };
    const stringData = { replaced: 'a: 1', empty: '', list: '[]', broken: '{PLANTED' };
    const slim = read(raw('Secret', 's', { data, stringData }, { annotations, resourceVersion: '5' }));
    expect(JSON.stringify(slim)).not.toContain('PLANTED');
    expect(slim).toMatchObject({ version: '5', defect: 'data.bad: expected base64' });
    expect(Object.entries<any>(slim.content.values).map(([key, it]) => [key, it.shape, vault.open(it.sealed)])).toEqual(
      [
        ['broken', 'unparsable', '{PLANTED'],
        ['empty', 'empty', ''],
        ['list', 'array', '[]'],
        ['replaced', 'object', 'a: 1'],
        ['text', 'string', 'PLANTED'],
      ],
    );
  });

  it('tells an empty Secret from an unknown one', () => {
    expect(read(raw('Secret', 's')).content).toEqual({ values: {} });
    expect(readObject(raw('Secret', 's', SAMPLES.Secret), vault, { metadataOnly: true })).not.toHaveProperty('content');
  });

  it('gives the facts of a certificate', async () => {
    const notAfter = new Date('2020-01-02T03:04:05Z');
    const ca = await makeCertificate({ names: ['ca.test'], ca: true });
    const { cert, key } = await makeCertificate({ names: ['B.test', '*.a.test', '127.0.0.1'], notAfter, issuer: ca });
    const facts = (crt?: string, pem?: string) =>
      read(raw('Secret', 's', { stringData: JSON.parse(JSON.stringify({ 'tls.crt': crt, 'tls.key': pem })) })).content
        .certificate;
    expect(facts(cert + ca.cert, key)).toEqual({
      usable: true,
      keyType: 'ec',
      names: ['*.a.test', 'b.test'],
      notAfter: +notAfter,
    });
    expect(facts(cert).problem).toBe('tls.key is missing');
    expect(facts('', key).problem).toBe('tls.crt is empty');
    expect(facts('PLANTED', key).problem).toBe('tls.crt is not a PEM certificate');
    expect(facts(cert, 'PLANTED').problem).toBe('tls.key is not an unencrypted PEM private key');
    expect(facts(cert, ca.key).problem).toMatch('does not match');
    expect(facts(ca.cert + cert, key).problem).toMatch('does not match');
    expect(facts(cert + ca.cert.slice(0, 200), key).problem).toMatch('certificate 2 of the chain');
  });
});
