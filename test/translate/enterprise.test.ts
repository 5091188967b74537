import { expect, it } from 'vitest';
import { readNodeFacts } from '../../src/adapters/kong/node-facts.ts';
import { renderDocument } from '../../src/adapters/kong/render.ts';
import { BUILDING_BLOCKS } from '../../src/model/plan.ts';
import { CompileBench } from '../support/compile.ts';
import { FOUNDATION, ingress, route, service } from '../support/manifests.ts';
import { Registry } from './scene.ts';

function profileOf(version: string, lua = 'sandbox') {
  const plugins = { available_on_server: Object.fromEntries(BUILDING_BLOCKS.map((name) => [name, {}])) };
  const configuration = { database: 'off', router_flavor: 'expressions', untrusted_lua: lua };
  return readNodeFacts({ version, plugins, configuration }).facts.profile;
}

/** What each node is sent. */
function compile(profiles, objects) {
  const [registry, bench] = [new Registry(), new CompileBench({ profiles })];
  const plans = bench.apply(...[...FOUNDATION, ...objects].map((object) => registry.admit(object))).compile();
  return { bench, sent: profiles.map(({ id }) => renderDocument(plans[id], (sealed) => bench.vault.open(sealed))) };
}

const license = (name: string, enabled = true) => ({
  apiVersion: 'configuration.konghq.com/v1alpha1',
  kind: 'KongLicense',
  metadata: { name },
  rawLicenseString: `text of ${name}`,
  enabled,
});

it('the newest enabled KongLicense goes to Kong Enterprise alone, and stays sealed in the core', () => {
  const profiles = [profileOf('3.10.0.2'), profileOf('3.9.3')];
  const { bench, sent } = compile(profiles, [license('old'), license('new'), license('off', false)]);
  expect(sent.map(({ licenses }) => licenses)).toEqual([
    [{ id: expect.any(String), payload: 'text of new' }],
    undefined,
  ]);
  expect(bench.verdicts.get('KongLicense//old')?.warnings).toMatchObject([
    { message: expect.stringContaining('newer') },
  ]);
  expect(JSON.stringify([...bench.compiler.store.objects()])).not.toContain('text of');

  const [plan] = Object.values(bench.reject('KongLicense//new', 'refused').compile());
  expect(renderDocument(plan, (sealed) => bench.vault.open(sealed))['licenses']).toMatchObject([
    { payload: 'text of old' },
  ]);
});

it.each(['ws', 'wss'])('a Service with the protocol %s is left for Kong to judge', (protocol) => {
  const objects = [service('web', { 'konghq.com/protocol': protocol }), route('a'), ingress('b')];
  const { sent } = compile([profileOf('3.10.0.2')], objects);
  expect(sent[0].services.map((one) => one.protocol)).toEqual([protocol, protocol]);
});

it.each([
  ['strict', false],
  ['lax', true],
])('under untrusted_lua=%s, filters on a backendRef serve: %s', (lua, serves) => {
  const filters = [{ type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'a', value: 'b' }] } }];
  const backendRefs = [
    { name: 'web', port: 80, filters },
    { name: 'api', port: 80 },
  ];
  const objects = [service('web'), service('api'), route('a', { rules: [{ backendRefs }] })];
  const { bench, sent } = compile([profileOf('3.14.0.0', lua)], objects);
  expect(JSON.stringify(sent).includes('set_upstream')).toBe(serves);
  expect(JSON.stringify(bench.verdicts.get('HTTPRoute/default/a')).includes('untrusted_lua=lax')).toBe(!serves);
});
