import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { keyOf } from '../../src/model/keys.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { entitiesIn } from '../../src/model/plan.ts';
import { Preview } from '../../src/query/index.ts';
import { readObject, Vault } from '../../src/streams/index.ts';
import { COMPILE_SETTINGS, profileOf, START } from '../support/compile.ts';
import { FOUNDATION, plugin, route, service } from '../support/manifests.ts';

const [CART, AUTH] = ['HTTPRoute/default/cart', 'KongPlugin/default/auth'] as const;
const vault = new Vault(randomBytes(32));

const versions = (...objects: RawObject[]) =>
  new Map(objects.map((raw) => readObject(raw, vault)).map((object) => [keyOf(object), object]));

function shop(): Preview {
  const preview = new Preview(COMPILE_SETTINGS);
  preview.setProfile(profileOf('expressions'));
  const guarded = [plugin('auth', 'key-auth'), route('cart', { plugins: 'auth' })];
  preview.update(versions(...FOUNDATION, service('web'), ...guarded), START);
  return preview;
}

it('shows what a deletion would close, and leaves everything as it was', () => {
  const preview = shop();
  const before = entitiesIn(preview.plan);
  const { findings } = preview.whatIf(new Map([[AUTH, undefined]]), START);
  expect(findings.find(({ key }) => key === CART)?.hold).toMatchObject({ state: 'closed' });
  expect(preview.finding(CART).hold).toBeUndefined();
  expect(entitiesIn(preview.plan)).toEqual(before);
});

it('compiles the endpoints that it is given', () => {
  const slice = {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { namespace: 'default', name: 'web-1', labels: { 'kubernetes.io/service-name': 'web' } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 8080 }],
    endpoints: [{ addresses: ['10.0.0.7'] }],
  };
  const preview = shop();
  expect(JSON.stringify(preview.whatIf(versions(slice), START).plan?.targets)).toContain('10.0.0.7:8080');
  expect(JSON.stringify(preview.plan?.targets)).not.toContain('10.0.0.7');
});

it('puts an unused plugin in the plan only when asked to validate it', () => {
  const key = 'KongPlugin/default/spare';
  const owners = (validatePlugins: (typeof key)[]) =>
    entitiesIn(shop().whatIf(versions(plugin('spare', 'cors')), START, { validatePlugins }).plan).map(
      ({ owner }) => owner,
    );
  expect(owners([key])).toContain(key);
  expect(owners([])).not.toContain(key);
});

it('closes what depends on a plugin that Kong refuses, and says when an error changes nothing', () => {
  const preview = shop();
  const { section, body } = entitiesIn(preview.plan).find(({ owner }) => owner === AUTH)!;
  const errors = [{ entity: { section, id: body.id }, message: 'unknown field' }];
  expect(preview.quarantine(errors, START)).toBe(true);
  expect(preview.finding(CART).hold).toMatchObject({ state: 'closed', faults: [{ culprit: AUTH, kind: 'rejected' }] });
  expect(preview.quarantine(errors, START)).toBe(false);
});
