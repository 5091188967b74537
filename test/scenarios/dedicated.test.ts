import { once } from 'node:events';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { FLEET_ANNOTATION, GATEWAY_LABEL } from '../../src/model/fleets.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { lockstep, removeFolders, stored } from '../journal/terminal.ts';
import { makeCertificate } from '../support/certificates.ts';
import { request, until } from '../support/daemon.ts';
import type { Replica, World } from '../support/daemon.ts';
import { authority, consumerWithKey, gateway, GATEWAY_CLASS, plugin, route, service } from '../support/manifests.ts';
import { tlsSecret, upstreamPolicy } from '../support/manifests.ts';
import { Operator } from '../support/operator.ts';
import { emptyStage, historySaved } from './stage.ts';

const HOST = { host: 'shop.test' };

function dedicatedClass(fleet = 'dedicated'): RawObject {
  return { ...GATEWAY_CLASS, metadata: { name: 'own', annotations: { [FLEET_ANNOTATION]: fleet } } };
}

function gatewayOf(namespace: string, { certificates = {}, gatewayClassName = 'own' } = {}): RawObject {
  const { spec, ...rest } = gateway(certificates);
  return { ...rest, metadata: { namespace, name: 'door' }, spec: { ...(spec as object), gatewayClassName } };
}

const frontOf = (namespace: string) => ({ namespace, name: 'kong', labels: { [GATEWAY_LABEL]: 'door' } });

/** A Gateway `door`, its Service, and a route for shop.test/ to a backend that is named after the namespace. */
async function addTenant(world: World, namespace: string, clusterIP = '127.0.9.1', plugins?: string): Promise<void> {
  await world.addBackend(namespace, namespace);
  const ports = [
    { name: 'kong-admin-tls', port: 8444 },
    { name: 'http', port: 80, targetPort: 'proxy' },
    { name: 'https', port: 443, targetPort: 'proxy-tls' },
  ];
  world.cluster.apply([
    dedicatedClass(),
    gatewayOf(namespace),
    { apiVersion: 'v1', kind: 'Service', metadata: frontOf(namespace), spec: { clusterIP, ports } },
    route(`${namespace}/shop`, {
      parent: `${namespace}/door`,
      path: '/',
      hostnames: [HOST.host],
      backend: namespace,
      plugins,
    }),
  ]);
}

async function answerOf({ gateway: { proxyUrl } }, headers = {}, path = '/'): Promise<string | number> {
  const { status, body } = await request(proxyUrl + path, { ...HOST, ...headers });
  return status === 200 ? JSON.parse(body).backend : status;
}

/** What a node holds: real Kong tells, and the stand-in is read directly. */
async function configOf({ gateway: node }): Promise<string> {
  if (!node.real) return JSON.stringify(node.config);
  const [response] = await once(get(`${node.adminUrl}/config`, { rejectUnauthorized: false }), 'response');
  expect(response.statusCode).toBe(200);
  return text(response);
}

const expectSoon = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });
const statusOf = (world: World, kind, namespace: string, name: string) =>
  world.cluster.read(kind, namespace, name)?.['status'] as any;
const conditionOf = (holder, type: string) => holder?.conditions?.find((each) => each.type === type);
const fleetNames = (daemon: Replica) => daemon.view().fleets.map(({ name }) => name);

function programmedOn(world: World, namespace: string, name: string): string[] {
  return (statusOf(world, 'HTTPRoute', namespace, name)?.parents ?? [])
    .map((entry) => `${entry.parentRef.namespace} ${conditionOf(entry, 'Programmed')?.status}`)
    .sort();
}

describe('dedicated fleets', () => {
  it("serve one port and host from different backends, and hold nothing of each other's", async () => {
    const world = await emptyStage(consumerWithKey('carol', 'key-of-default'));
    const keys = {};
    const pods = {};
    for (const [i, tenant] of ['red', 'blue'].entries()) {
      await addTenant(world, tenant, `127.0.9.${i + 1}`, 'auth');
      keys[tenant] = await makeCertificate({ names: [HOST.host] });
      world.cluster.apply([
        tlsSecret(`${tenant}/tls`, keys[tenant]),
        gatewayOf(tenant, { certificates: { [HOST.host]: 'tls' } }),
        plugin(`${tenant}/auth`, 'key-auth'),
        ...consumerWithKey(`${tenant}/alice`, `key-of-${tenant}`),
      ]);
      const front = frontOf(tenant);
      pods[tenant] = await (process.env['KONG_BIN']
        ? world.addTestPod({ flavor: 'expressions', workers: 2, service: front })
        : world.addPod({ routerFlavor: 'expressions', service: front }));
    }
    const shared = await world.addPod();
    const sent: Record<string, string> = {};
    await world.addReplica();
    await world.podsReady();

    for (const [name, pod] of Object.entries({ ...pods, shared })) {
      sent[name] = await configOf(pod);
    }
    for (const [own, other] of [
      ['red', 'blue'],
      ['blue', 'red'],
    ] as const) {
      expect(await answerOf(pods[own], { apikey: `key-of-${own}` })).toBe(own);
      expect(await answerOf(pods[own], { apikey: `key-of-${other}` })).toBe(401);
      const keyLine = keys[own].key.split('\n')[1];
      expect(sent[own]).toContain(keyLine);
      expect(sent[other]).not.toContain(keyLine);
      expect(sent['shared']).not.toContain(keyLine);
      for (const foreign of [`namespace:${other}`, `key-of-${other}`, 'key-of-default', 'bystander'])
        expect(sent[own]).not.toContain(foreign);
    }
    expect(await answerOf(shared)).toBe(404);
    await expectSoon(() => conditionOf(statusOf(world, 'Gateway', 'blue', 'door'), 'Programmed')?.status).toBe('True');
    expect(statusOf(world, 'Gateway', 'blue', 'door').addresses).toEqual([{ type: 'IPAddress', value: '127.0.9.2' }]);
    await expectSoon(() => statusOf(world, 'GatewayClass', '', 'own').supportedFeatures).toContainEqual({
      name: 'HTTPRouteQueryParamMatching',
    });
    await expectSoon(() => world.cluster.all('ConfigMap').map(({ metadata }) => metadata.namespace)).toEqual([
      'kong',
      'kong',
      'kong',
    ]);
  });

  it("get a guest namespace's consumers only while it has a guarded route there", async () => {
    const world = await emptyStage([plugin('auth', 'key-auth'), ...consumerWithKey('carol', 'key-of-default')]);
    await addTenant(world, 'red');
    world.cluster.apply(route('guest', { parent: 'red/door', hostnames: [HOST.host] }));
    const pod = await world.addPod({ service: frontOf('red') });
    await world.addReplica();
    await expectSoon(() => answerOf(pod, {}, '/guest')).toBe('web');
    expect(JSON.stringify(pod.gateway.config)).not.toContain('carol');

    world.cluster.apply(route('guest', { parent: 'red/door', hostnames: [HOST.host], plugins: 'auth' }));
    await expectSoon(() => answerOf(pod, {}, '/guest')).toBe(401);
    await expectSoon(() => answerOf(pod, { apikey: 'key-of-default' }, '/guest')).toBe('web');
  });

  it("neither read another tenant's CA nor lose an id to it, and get a guest's only while it is named", async () => {
    const ids = ['11111111-1111-4111-8111-111111111111', '22222222-2222-4222-8222-222222222222'] as const;
    const newCa = async () => (await makeCertificate({ names: ['ca.test'], ca: true })).cert;
    const [own, foreign, guests] = [await newCa(), await newCa(), await newCa()];
    const world = await emptyStage([
      authority('Secret', 'blue/ca', foreign, ids[0]),
      authority('ConfigMap', 'blue/broken', 'no certificate', ids[0]),
      authority('Secret', 'ca', guests, ids[1]),
      authority('ConfigMap', 'red/ca', own, ids[0]),
    ]);
    await addTenant(world, 'red');
    const pod = await world.addPod({ service: frontOf('red') });
    const daemon = await world.addReplica();
    await world.podsReady();
    const trusted = () => (pod.gateway.config as any).ca_certificates.map(({ cert }) => cert.trim()).sort();
    expect(trusted()).toEqual([own.trim()]);
    expect(daemon.view().fleets[1]?.holds).toEqual([]);

    const verified = { protocol: 'https', 'tls-verify': 'true', 'ca-certificates-secrets': 'ca' };
    world.cluster.apply([
      service(
        'other',
        Object.fromEntries(Object.entries(verified).map(([key, value]) => [`konghq.com/${key}`, value])),
      ),
      route('guest', { parent: 'red/door', backend: 'other' }),
    ]);
    await expectSoon(trusted).toEqual([own.trim(), guests.trim()].sort());
    world.cluster.remove('HTTPRoute', 'default', 'guest');
    await expectSoon(trusted).toEqual([own.trim()]);
  });

  it("write a policy's status even as the only Gateway, and take it back before they end", async () => {
    const world = await emptyStage();
    await addTenant(world, 'red');
    const policies = Array.from({ length: 12 }, (_, index) => `policy-${index}`);
    for (const name of policies) {
      world.cluster.apply([
        upstreamPolicy(`red/${name}`, { algorithm: 'least-connections' }),
        service(`red/${name}`, { 'konghq.com/upstream-policy': name }),
        route(`red/${name}`, { parent: 'red/door', backend: name }),
      ]);
    }
    await world.addPod({ service: frontOf('red') });
    const daemon = await world.addReplica({ flags: { 'gateway-to-reconcile': 'red/door' } });
    const ancestors = () =>
      policies.flatMap((name) => statusOf(world, 'KongUpstreamPolicy', 'red', name)?.ancestors ?? []);
    await expectSoon(ancestors).toHaveLength(policies.length);

    world.cluster.intercept = ({ resource }) =>
      resource === 'KongUpstreamPolicy' ? failure('error', 'not now') : undefined;
    world.cluster.remove('Gateway', 'red', 'door');
    await expectSoon(() => answerOf(world.pods[0]!)).toBe(404);
    await expectSoon(() => daemon.view().fleets[1]?.gateways[0]?.activity ?? 'serving').toBe('serving');
    world.cluster.intercept = () => undefined;
    await expectSoon(() => fleetNames(daemon)).toEqual(['default']);
    expect(ancestors()).toEqual([]);
  });

  it('outlive a restart in a pause that holds their end, and take a new key meanwhile', async () => {
    const world = await emptyStage([plugin('red/auth', 'key-auth'), ...consumerWithKey('red/alice', 'first-key')]);
    await addTenant(world, 'red', '127.0.9.1', 'auth');
    await world.addPod({ service: frontOf('red') });
    const daemon = await world.addReplica();
    await world.podsReady();
    await new Operator(world.cluster.port('operator')).pause('incident');
    await expectSoon(() => daemon.view().pause?.reason).toBe('incident');
    world.cluster.remove('Gateway', 'red', 'door');
    world.cluster.apply(consumerWithKey('red/alice', 'second-key'));
    await expectSoon(() => daemon.view().pause?.heldEdits).toEqual(['Gateway/red/door']);
    await historySaved(daemon);

    await daemon.restart();
    const pod = await world.addPod({ service: frontOf('red') });
    await expectSoon(() => answerOf(pod, { apikey: 'second-key' })).toBe('red');
    expect(await answerOf(pod, { apikey: 'first-key' })).toBe(401);
  });

  it('can be asked for by name in a replay', async () => {
    const world = await emptyStage();
    await addTenant(world, 'red');
    await Promise.all([world.addPod(), world.addPod({ service: frontOf('red') })]);
    const daemon = await world.addReplica();
    await world.podsReady();
    onTestFinished(removeFolders);
    const journal = stored((await daemon.get('/api/journal')).body);
    const shown = async (...args: string[]) => (await lockstep('replay', journal, '--config', ...args)).stdout;
    expect(await shown('--fleet', 'door.red')).toContain('namespace:red');
    expect(await shown()).toContain('bystander');
    expect(await shown()).not.toContain('namespace:red');
  });

  it("cannot lose a node to another tenant's claim", async () => {
    const world = await emptyStage();
    for (const tenant of ['red', 'blue']) await addTenant(world, tenant);
    const red = await world.addPod({ service: frontOf('red') });
    const slice = world.cluster.read('EndpointSlice', 'red', red.name) as any;
    const [endpoint] = slice.endpoints;
    world.cluster.apply({
      ...slice,
      metadata: { namespace: 'blue', name: 'copied', labels: slice.metadata.labels },
      endpoints: [
        { ...endpoint, conditions: { terminating: true }, targetRef: { ...endpoint.targetRef, namespace: 'blue' } },
      ],
    });
    await world.addReplica();
    await expectSoon(() => answerOf(red)).toBe('red');
  });

  it("are not shown the shared fleet's admin token", async () => {
    const world = await emptyStage();
    await addTenant(world, 'red');
    const shared = await world.addPod({ adminToken: 'shared-token' });
    const open = await world.addPod({ service: frontOf('red') });
    const curious = await world.addPod({ service: frontOf('red'), adminToken: 'shared-token' });
    const daemon = await world.addReplica({ flags: { 'kong-admin-token': 'shared-token' } });
    await until('the others to be Ready', () => shared.ready && open.ready);
    await expectSoon(
      () => daemon.view().fleets[1]?.gateways.find(({ name }) => name === curious.name)?.lastError?.message,
    ).toMatch(/401/);
    expect(curious.gateway.posts).toEqual([]);
  });

  it('cannot take a node of the shared fleet', async () => {
    const world = await emptyStage();
    await addTenant(world, 'red');
    const shared = await world.addPod();
    const slice = world.cluster.read('EndpointSlice', 'kong', shared.name) as any;
    const labels = { [GATEWAY_LABEL]: 'door', 'kubernetes.io/service-name': 'kong' };
    const endpoints = [{ ...slice.endpoints[0], targetRef: { kind: 'Pod', name: 'forged', uid: 'forged' } }];
    world.cluster.apply({ ...slice, metadata: { namespace: 'red', name: 'forged', labels }, endpoints });
    const own = await world.addPod({ service: frontOf('red') });
    const daemon = await world.addReplica();
    await world.podsReady();
    expect(daemon.view().fleets[1]?.gateways.map(({ name }) => name)).toEqual([own.name]);
    expect(await answerOf(shared)).toBe(404);
  });

  it('keep their trouble to themselves', async () => {
    const world = await emptyStage();
    for (const tenant of ['red', 'blue']) await addTenant(world, tenant);
    const [red, blue] = [
      await world.addPod({ service: frontOf('red') }),
      await world.addPod({ service: frontOf('blue') }),
    ];
    const daemon = await world.addReplica();
    await world.podsReady();
    const thaw = red.gateway.hangAdmin();
    world.cluster.apply([
      plugin('red/odd', 'key-auth', { config: { key_names: 7 } }),
      route('red/broken', { parent: 'red/door', backend: 'red', plugins: 'odd' }),
      route('blue/next', { parent: 'blue/door', backend: 'blue' }),
    ]);
    await expectSoon(() => programmedOn(world, 'blue', 'next')).toEqual(['blue True']);
    expect((await request(`${blue.gateway.proxyUrl}/next`)).status).toBe(200);
    thaw();
    await expectSoon(() => daemon.view().fleets.map(({ name, holds }) => [name, holds.length > 0])).toEqual([
      ['default', false],
      ['door.blue', false],
      ['door.red', true],
    ]);
    expect(daemon.view().readiness.filter(({ ok }) => !ok)).toEqual([]);
    const explained = JSON.parse((await daemon.get('/api/explain/HTTPRoute/red/broken')).body);
    expect(explained.standing).toBe('closed');
  });

  it("share a route's status with the shared fleet, and the writes end", async () => {
    const world = await emptyStage();
    await addTenant(world, 'red');
    const both = route('both') as any;
    both.spec.parentRefs.push({ namespace: 'red', name: 'door' });
    world.cluster.apply(both);
    await Promise.all([world.addPod(), world.addPod({ service: frontOf('red') })]);
    const daemon = await world.addReplica();
    await expectSoon(() => programmedOn(world, 'default', 'both')).toEqual(['default True', 'red True']);
    await expectSoon(() => daemon.view().fleets.map(({ statusBacklog }) => statusBacklog)).toEqual([0, 0]);

    world.cluster.apply(route('both'));
    await expectSoon(() => programmedOn(world, 'default', 'both')).toEqual(['default True']);
    await expectSoon(() => daemon.view().fleets.map(({ statusBacklog }) => statusBacklog)).toEqual([0, 0]);
  });

  it.for([
    ['deleted', (world: World) => world.cluster.remove('Gateway', 'red', 'door'), 404, []],
    ['moved to the shared fleet', (world: World) => world.cluster.apply(dedicatedClass('shared')), 'red', ['red True']],
  ] as const)('are emptied and ended when their Gateway is %s', async ([, change, onShared, entries]) => {
    const world = await emptyStage();
    world.cluster.remove('Gateway', 'default', 'edge');
    await addTenant(world, 'red');
    const [shared, own] = [await world.addPod(), await world.addPod({ service: frontOf('red') })];
    const daemon = await world.addReplica();
    await expectSoon(() => programmedOn(world, 'red', 'shop')).toEqual(['red True']);

    change(world);
    await expectSoon(() => fleetNames(daemon)).toEqual(['default']);
    expect(await answerOf(own)).toBe(404);
    await expectSoon(() => answerOf(shared)).toBe(onShared);
    await expectSoon(() => programmedOn(world, 'red', 'shop')).toEqual(entries);
    expect(daemon.view().watches.filter(({ id }) => id.includes('door'))).toEqual([]);

    world.cluster.apply([dedicatedClass(), gatewayOf('red')]);
    await expectSoon(() => answerOf(own)).toBe('red');
  });

  it('say what is missing, and take a misspelt annotation as dedicated', async () => {
    const world = await emptyStage([dedicatedClass('dedicted'), gatewayOf('red')]);
    await world.addPod();
    const daemon = await world.addReplica();
    await expectSoon(() => conditionOf(statusOf(world, 'Gateway', 'red', 'door'), 'Programmed')?.message).toContain(
      `${GATEWAY_LABEL}=door`,
    );
    await expectSoon(() => conditionOf(statusOf(world, 'GatewayClass', '', 'own'), 'Accepted')?.reason).toBe(
      'InvalidParameters',
    );
    expect(fleetNames(daemon)).toEqual(['default', 'door.red']);
    await world.podsReady();
    expect((await daemon.get('/api/trace?url=shop.test/&fleet=door.red')).body).toContain('has no configuration yet');
  });
});
