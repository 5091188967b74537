// What the features of the companion plugin translate to. test/scenarios shows them on real Kong.
import { describe, expect, it } from 'vitest';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { Entity, Profile } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { filtersOf } from '../../src/query/trace/plugins.ts';
import { caBundle, tlsPolicy } from '../scenarios/extensions.ts';
import { makeCertificate } from '../support/certificates.ts';
import { CompileBench, entitiesOf, profileOf } from '../support/compile.ts';
import { FOUNDATION, gateway, ingress, plugin, route, rule, service, tlsSecret } from '../support/manifests.ts';
import { expectFiledByKey, expectSound, Registry } from './scene.ts';

const STOCK = profileOf('expressions');
const COMPANION: Profile = { ...STOCK, id: 'companion', hasFilters: true, hasExtensions: true };
const REMEDY = 'companion plugin on every Kong node';
const APP = 'HTTPRoute/default/app';

const ca = await makeCertificate({ names: ['ca'], ca: true });
const [shop, blog] = [await makeCertificate({ names: ['shop'] }), await makeCertificate({ names: ['blog'] })];

function compiled(objects: readonly RawObject[], profiles = [COMPANION]) {
  const [bench, registry] = [new CompileBench({ profiles }), new Registry()];
  const plans = bench.apply(...[...FOUNDATION, service('web'), ...objects].map((one) => registry.admit(one))).compile();
  Object.values(plans).forEach(expectSound);
  expectFiledByKey(bench);
  const entities = (section: Entity['section'], { id } = COMPANION) =>
    entitiesOf(plans[id]!).filter((entity) => entity.section === section);
  return {
    entities,
    filters: (profile?: Profile) => Object.fromEntries(entities('plugins', profile).flatMap((one) => filtersOf(one))),
    forwards: (profile?: Profile) => entities('routes', profile).some(({ body }) => body['service']),
    told: (key: ObjectKey) => JSON.stringify(bench.verdicts.get(key)),
  };
}

function grant(kind: string, to: string): RawObject {
  const spec = { from: [{ group: 'gateway.networking.k8s.io', kind, namespace: 'default' }], to: [{ kind: to }] };
  const metadata = { namespace: 'far', name: 'grant' };
  return { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'ReferenceGrant', metadata, spec };
}

describe('a mirror', () => {
  function mirroring(more: object = {}, plugins?: string): RawObject {
    const requestMirror = { backendRef: { namespace: 'far', name: 'copy', port: 80 }, ...more };
    return route('app', { plugins, rules: [{ ...rule({}), filters: [{ type: 'RequestMirror', requestMirror }] }] });
  }
  const granted = grant('HTTPRoute', 'Service');

  it('needs a grant, and without one its rule still serves', () => {
    const refused = compiled([mirroring(), service('far/copy')]);
    expect([refused.forwards(), refused.filters(), refused.entities('upstreams').length]).toEqual([true, {}, 1]);
    expect(refused.told(APP)).toContain('RefNotPermitted');
    expect(compiled([mirroring({ percent: 20 }), service('far/copy'), granted]).filters()).toEqual({
      mirror: { mirrors: [{ upstream: 'copy.far.80.svc', numerator: 20, denominator: 100 }] },
    });
  });

  it("does not get past its Service's guard or path", () => {
    const guards = [plugin('auth', 'key-auth'), plugin('far/auth', 'basic-auth')];
    for (const annotation of ['plugins', 'path']) {
      const copy = service('far/copy', { [`konghq.com/${annotation}`]: annotation === 'path' ? '/open' : 'auth' });
      const { filters, forwards, told } = compiled([mirroring({}, 'auth'), copy, granted, ...guards]);
      expect([forwards(), filters()]).toEqual([true, {}]);
      expect(told(APP)).toContain('nothing is mirrored');
    }
  });

  it.each([
    { percent: 101 },
    { fraction: { numerator: 1, denominator: 0 } },
    { percent: 1, fraction: { numerator: 1 } },
  ])('makes its rule invalid with %j', (share) =>
    expect(compiled([mirroring(share), service('far/copy'), granted]).forwards()).toBe(false),
  );

  it('is left out by the nodes of a mixed fleet that lack the plugin', () => {
    const { filters, forwards, told } = compiled([mirroring(), service('far/copy'), granted], [COMPANION, STOCK]);
    expect([Object.keys(filters()), filters(STOCK), forwards(STOCK)]).toEqual([['mirror'], {}, true]);
    expect(told(APP)).toContain(REMEDY);
  });
});

describe('validation of clients', () => {
  function validating(reference: object = {}): RawObject[] {
    const tls = { certificateRefs: [{ name: 'shop' }] };
    const caCertificateRefs = [{ group: '', kind: 'ConfigMap', name: 'ca', ...reference }];
    const spec = {
      gatewayClassName: 'kong',
      listeners: [{ name: 'https', port: 443, protocol: 'HTTPS', tls }],
      tls: { frontend: { default: { validation: { caCertificateRefs } } } },
    };
    return [{ ...gateway(), spec }, tlsSecret('shop', shop), caBundle('ca', ca.cert), route('app')];
  }

  it("is a guard, and leaves the handshakes of others' hosts alone", () => {
    const others = [tlsSecret('far/blog', blog), ingress('far/blog', { host: 'blog.test', tls: 'blog' })];
    const { entities, filters } = compiled([...validating(), ...others]);
    const authorities = entities('ca_certificates').map(({ body }) => body.id);
    expect(filters()).toEqual({ client_check: { listeners: [{ scheme: 'https', authorities }] } });
    expect(entities('plugins').flatMap(({ guard, owner }) => (guard ? owner : []))).toEqual([APP]);
    expect(Object.fromEntries(entities('snis').map(({ body }) => [body['name'], body['tags']]))).toEqual({
      '*': ['lockstep-asks-on:any'],
      'blog.test': undefined,
    });
  });

  it('is refused on every node of a mixed fleet', () => {
    const { forwards, told } = compiled(validating(), [COMPANION, STOCK]);
    expect([forwards(), forwards(STOCK)]).toEqual([false, false]);
    expect(told('Gateway/default/edge')).toContain(REMEDY);
  });

  it("uses another namespace's CA only with a grant", () => {
    const objects = [...validating({ namespace: 'far' }), caBundle('ca', ca.cert, 'far')];
    const refused = compiled(objects);
    expect([refused.forwards(), refused.entities('ca_certificates')]).toEqual([false, []]);
    expect(refused.told('Gateway/default/edge')).toContain('RefNotPermitted');
    expect(compiled([...objects, grant('Gateway', 'ConfigMap')]).forwards()).toBe(true);
  });

  it('closes a rule whose own pre-function leaves no room for the check', () => {
    const configFrom = { secretKeyRef: { name: 'code', key: 'config' } };
    const code = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: 'default', name: 'code' },
      stringData: { config: '{}' },
    };
    const own = [plugin('own', 'pre-function', { configFrom }), code, route('app', { plugins: 'own' })];
    const { forwards, told } = compiled([...validating(), ...own]);
    expect(forwards()).toBe(false);
    expect(told(APP)).toContain('validates client certificates');
  });

  it('shares a CA with a BackendTLSPolicy', () => {
    expect(compiled([...validating(), tlsPolicy('web', 'web.test')]).entities('ca_certificates')).toHaveLength(1);
  });
});

describe("a policy's subjectAltNames", () => {
  const uri = { type: 'URI', uri: 'spiffe://test/web' };
  const inMixedFleet = (...names: object[]) =>
    compiled([route('app'), caBundle('ca', ca.cert), tlsPolicy('web', 'web.test', names)], [COMPANION, STOCK]);

  it('are refused in a mixed fleet', () => {
    const { forwards, told } = inMixedFleet(uri);
    expect([forwards(), forwards(STOCK)]).toEqual([false, false]);
    expect(told('BackendTLSPolicy/default/web')).toContain(REMEDY);
  });

  it('unless they list the hostname, which stock Kong then verifies', () => {
    const { filters, forwards } = inMixedFleet(uri, { type: 'Hostname', hostname: 'web.test' });
    expect(filters()).toMatchObject({ backend_tls: { names: { hostnames: ['web.test'], uris: [uri.uri] } } });
    expect([forwards(STOCK), Object.keys(filters(STOCK))]).toEqual([true, ['pool']]);
  });
});

it('a retry has defaults and bounds', () => {
  const retrying = (retry: object) => compiled([route('app', { rules: [{ ...rule({}), retry }] })]);
  expect(retrying({}).filters()).toEqual({ retry: { codes: [], attempts: 1, backoff_ms: 25 } });
  expect(retrying({ attempts: 1000 }).filters()).toMatchObject({ retry: { attempts: 10 } });
  expect(retrying({ codes: [200] }).forwards()).toBe(false);
});

it('a class lists these features only if every node has the plugin', () => {
  const features = /RequestMirror|FrontendClient|BackendTLSPolicy|Retry|H2C/g;
  const listed = (...profiles: Profile[]) => new Set(compiled([], profiles).told('GatewayClass//kong').match(features));
  expect([listed(COMPANION).size, listed(COMPANION, STOCK).size, listed().size]).toEqual([5, 0, 0]);
});
