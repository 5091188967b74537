import { describe, expect, it } from 'vitest';
import { GATEWAY_LABEL } from '../../src/model/fleets.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { faultsOf } from '../../src/query/index.ts';
import { INSTANT_TIMING } from '../../src/sandbox/gateway/index.ts';
import { World, type Replica } from '../support/daemon.ts';
import { annotated, clusterPlugin, consumer, ingress, plugin, route, secret, service } from '../support/manifests.ts';
import { checked, DEDICATED_CLASS, review, webhookFlags } from './judges.ts';
import { BASE, gatewayWith, reserving } from './platform.ts';

/** The webhook lets in, with a warning, what a later change to another object can mend. */
type Case = [object: RawObject, wrong?: RegExp, cause?: 'elsewhere'];

const keyOf = ({ kind, metadata }: RawObject) => `${kind}/${metadata.namespace ?? ''}/${metadata.name}` as ObjectKey;
const VAULTED = { config: { http_endpoint: '{vault://env/example}' } };

function toldBy({ core }: Replica, object: RawObject): string {
  const faults = core.fleets.flatMap(({ compiler }) => faultsOf(compiler.finding(keyOf(object))));
  return faults.map(({ message }) => message).join('\n');
}

/** The webhook is asked about each, and then all are given to the controller and to `check`. */
async function expectAgreement(world: World, existing: RawObject[], cases: Case[], users: RawObject[]): Promise<void> {
  world.cluster.apply(existing);
  const daemon = await world.addReplica({ flags: await webhookFlags() });
  await Promise.all([daemon.ready(), world.podsReady()]);
  const objects = cases.map(([object]) => object);
  const expected = cases.map(([, why]) => (why ? expect.stringMatching(why) : ''));

  const reviews = [];
  for (const object of objects) reviews.push(await review(daemon, object));
  expect
    .soft(reviews)
    .toEqual(cases.map(([, why, cause], index) => ({ allowed: !why || !!cause, said: expected[index] })));

  world.cluster.apply([...objects, ...users]);
  await expect.poll(() => objects.map((object) => toldBy(daemon, object)), { timeout: 10_000 }).toEqual(expected);

  const { problems } = await checked([...existing, ...objects, ...users]);
  const errorsOf = ({ kind, metadata: { namespace, name } }: RawObject) => {
    const named = `${kind} ${namespace}/${name}`;
    const own = problems.filter((one) => [one, ...one.takesDown].some(({ object }) => object === named));
    return own.flatMap(({ severity, message }) => (severity === 'error' ? message : [])).join('\n');
  };
  expect(objects.map(errorsOf)).toEqual(expected);
}

describe('the webhook, the controller and check agree', () => {
  it('on the shared fleet', async () => {
    const world = new World();
    await world.addPod({ timing: INSTANT_TIMING });
    const existing = [
      ...BASE,
      reserving('red', 'shop.test'),
      gatewayWith('kong/door', [{ hostname: 'inner.test' }]),
      secret('red/settings', { value: JSON.stringify(VAULTED.config) }),
      secret('red/forger-key', { group: 'lockstep/blue' }, 'acl'),
    ];
    const configFrom = { secretKeyRef: { name: 'settings', key: 'value' } };
    const cases: Case[] = [
      [plugin('red/lua', 'pre-function', { config: { access: ['return'] } }), /runs Lua/],
      [plugin('red/vaulted', 'http-log', { configFrom }), /vaults or environment/],
      [plugin('red/auth', 'key-auth')],
      [plugin('kong/template', 'request-transformer', { config: { add: { headers: ['a:$(tostring(1))'] } } })],
      [consumer('red/forger'), /may not start with/, 'elsewhere'],
      [route('red/shop', { hostnames: ['shop.test'] })],
      [route('blue/grab', { hostnames: ['shop.test'] }), /shop\.test is reserved/],
      [route('blue/both', { hostnames: ['shop.test', 'blue.test'] }), /shop\.test is reserved/],
      [ingress('blue/grab', { host: 'shop.test' }), /shop\.test is reserved/],
      [ingress('blue/inner', { host: 'inner.test' }), /allowedRoutes/],
      [route('green/large', { hostnames: ['green.test'], path: '~/(?:a{200}){200}' }), /more than 20000/],
    ];
    const users = ['red/lua', 'red/vaulted', 'red/auth', 'kong/template'].map((reference) =>
      route(reference, { plugins: reference.split('/')[1] }),
    );
    await expectAgreement(world, existing, cases, users);
  });

  it('on a fleet that a tenant runs, which gets no Secret of the platform that is not meant for it', async () => {
    const world = new World();
    const front = { namespace: 'red', name: 'kong', labels: { [GATEWAY_LABEL]: 'door' } };
    await world.addPod({ timing: INSTANT_TIMING });
    const { gateway } = await world.addPod({ timing: INSTANT_TIMING, service: front });
    const reading = (name: string) => [
      secret(`kong/${name}`, { value: `key_names: [${name}-value]` }),
      clusterPlugin(name, 'key-auth', { configFrom: { secretKeyRef: { namespace: 'kong', name, key: 'value' } } }),
    ];
    const [fitSecret, fit] = reading('fit') as [RawObject, RawObject];
    const ports = [
      { name: 'kong-admin-tls', port: 8444 },
      { name: 'http', port: 80, targetPort: 'proxy' },
    ];
    const existing = [
      ...BASE,
      DEDICATED_CLASS,
      gatewayWith('red/door', [{}], 'own'),
      { ...service('red/kong'), metadata: front, spec: { clusterIP: '127.0.9.1', ports } },
      ...reading('private'),
      fitSecret,
      annotated(fit, { 'lockstep.internal/fit-for-tenants': 'true' }),
    ];
    const onOwn = (name: string) => route(`red/${name}`, { parent: 'red/door', plugins: name });
    const template = { config: { add: { headers: ['a:$(tostring(1))'] } } };
    const cases: Case[] = [
      [onOwn('private'), /fleet that a tenant runs/, 'elsewhere'],
      [onOwn('fit')],
      [route('blue/shared', { plugins: 'private' })],
      [plugin('red/template', 'request-transformer', template)],
      [plugin('blue/template', 'request-transformer', template), /runs Lua/],
    ];
    await expectAgreement(world, existing, cases, [onOwn('template'), route('blue/template', { plugins: 'template' })]);
    await expect.poll(() => JSON.stringify(gateway.config), { timeout: 10_000 }).toContain('fit-value');
    expect(JSON.stringify(gateway.config)).not.toContain('private-value');
  });
});
