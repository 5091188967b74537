import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { describe, expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import type { Config } from '../../src/sandbox/gateway/index.ts';
import { INSTANT_TIMING } from '../../src/sandbox/gateway/index.ts';
import { makeCertificate } from '../support/certificates.ts';
import { customPlugin } from '../support/custom-plugin.ts';
import { request, sliceFor, until } from '../support/daemon.ts';
import { gateway, plugin, route, times, tlsSecret } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { answer, culprits, emptyStage, expectFlow, expectHolds, settled, stage } from './stage.ts';

const poisoned = (config: Config): boolean => JSON.stringify([config.routes, config.plugins]).includes('poison');
const cors = (name: string, origin: string) => plugin(name, 'cors', { config: { origins: [origin] } });

async function muteFleet(status: 400 | 500 = 400, objects: Parameters<typeof emptyStage>[0] = []) {
  const world = await emptyStage(objects);
  const pod = await world.addPod({ timing: INSTANT_TIMING, routerFlavor: 'traditional' });
  pod.gateway.failConfigs(poisoned, status);
  const daemon = await world.addReplica();
  await daemon.ready();
  return { world, cluster: world.cluster, daemon, pod };
}

describe('a culprit that Kong does not name (F14)', () => {
  it.each([
    [0, 400],
    [100, 500],
    [255, 400],
  ] as const)(
    'is found at place %i of 256 changes in at most 12 pushes, and no bystander is blamed',
    async (place, status) => {
      const staged = await muteFleet(status);
      const { world, cluster, daemon, pod } = staged;
      await settled(daemon);
      const before = pod.gateway.posts.length;
      const name = (i: number): string => `r${String(i).padStart(3, '0')}`;
      cluster.apply(times(256, (i) => route(name(i), i === place ? { path: '/poison' } : {})));
      await until('the blame', () => daemon.fleet().holds.length > 0);
      await expectHolds(daemon, { [`HTTPRoute/default/${name(place)}`]: 'closed' });
      expect(pod.gateway.posts.length - before).toBeLessThanOrEqual(12);
      expect(daemon.notes('held').map(({ hold }) => hold.key)).toEqual([`HTTPRoute/default/${name(place)}`]);
      expect(await answer(world, `/${name(place ^ 1)}`)).toBe('web');
      await expectFlow(staged);
    },
  );

  it.for([
    { changes: 256, most: 12 },
    { changes: 4, most: 6 },
  ])('is found among $changes changes when its schema crashes real Kong', async ({ changes, most }, context) => {
    needRealKong(context);
    const root = mkdtempSync(join(tmpdir(), 'plugin-'));
    context.onTestFinished(() => rmSync(root, { recursive: true }));
    const moody = (i: number, mood: string) => plugin(`p${i}`, 'moody', { config: { mood } });
    const world = await emptyStage(
      times(changes, (i) => [moody(i, 'calm'), route(`r${i}`, { plugins: `p${i}` })]).flat(),
    );
    await world.addTestPod({ flavor: 'expressions', workers: 2, env: customPlugin(root, 'moody') });
    const daemon = await world.addReplica();
    await settled(daemon);

    const before = daemon.requests('post').length;
    world.cluster.apply(times(changes, (i) => moody(i, i === 2 ? 'poison' : 'merry')));
    await until('the blame', () => daemon.fleet().holds.length > 0, { timeoutMs: 240_000 });
    await expectHolds(daemon, { 'KongPlugin/default/p2': 'retained' });
    const pushes = daemon.requests('post').length - before;
    await context.annotate(`${pushes} pushes`);
    expect(pushes).toBeLessThanOrEqual(most);
    expect(daemon.notes('held').map(({ hold }) => hold.key)).toEqual(['KongPlugin/default/p2']);
    await expectFlow({ world, cluster: world.cluster, daemon });
  });

  it.each([
    ['KongPlugin/default/p3', 'poison', '/r3'],
    ['HTTPRoute/default/r3', 'fine', '/poison'],
  ])('is told apart from what it came with: %s', async (culprit, origin, path) => {
    const { cluster, daemon } = await muteFleet();
    await settled(daemon);
    cluster.apply(
      times(8, (i) => [
        cors(`p${i}`, i === 3 ? origin : 'fine'),
        route(`r${i}`, { plugins: `p${i}`, ...(i === 3 && { path }) }),
      ]).flat(),
    );
    await until('the blame', () => culprits(daemon).length > 0);
    await settled(daemon);
    expect(culprits(daemon)).toEqual([culprit]);
  });

  it('is found when there are two', async () => {
    const { world, cluster, daemon } = await muteFleet(
      400,
      times(8, (i) => route(`r${i}`)),
    );
    await settled(daemon);
    cluster.apply(times(8, (i) => route(`r${i}`, { path: i % 5 === 1 ? `/poison-${i}` : `/new-${i}` })));
    await expectHolds(daemon, { 'HTTPRoute/default/r1': 'retained', 'HTTPRoute/default/r6': 'retained' });
    expect([await answer(world, '/r1'), await answer(world, '/new-7')]).toEqual(['web', 'web']);
  });

  it('is reported, and nothing is resent, when there is no accepted state to start from', async () => {
    const { world, cluster, daemon, pod } = await muteFleet(400, [route('shop', { path: '/poison' })]);
    await until('pushes to be held', () => daemon.fleet().pushesHeld);
    cluster.apply(sliceFor('default', 'web', await world.addBackend('moved')));
    const { revision } = daemon.fleet();
    await until('the next revision', () => daemon.fleet().revision !== revision);
    expect(pod.gateway.posts).toHaveLength(2);
    expect(culprits(daemon)).toEqual([]);
    cluster.apply(route('shop'));
    await world.answers('/shop', 200);
    expect(daemon.fleet().pushesHeld).toBeUndefined();
  });

  it('is nobody when the node refuses everything', async () => {
    const { cluster, daemon, pod } = await muteFleet();
    await settled(daemon);
    pod.gateway.failConfigs(() => true);
    cluster.apply([...times(4, (i) => route(`r${i}`)), sliceFor('default', 'web', { address: '127.0.0.1', port: 1 })]);
    await until('pushes to be held', () => daemon.fleet().pushesHeld);
    expect(culprits(daemon)).toEqual([]);
  });
});

describe('only a verdict on content blames (F19)', () => {
  it.each(['timeout', 'interrupted', 'too-large', 'throttled', 'error'] as const)('not %s', async (reason) => {
    let failing = 0;
    const { world, cluster, daemon } = await stage({
      wrapKong(port) {
        const post = port.post.bind(port);
        return Object.assign(port, {
          post: async (node, plan, ...rest) =>
            failing-- > 0 ? { ...failure(reason, 'no luck'), rendering: port.render(plan) } : post(node, plan, ...rest),
        });
      },
    });
    failing = 1;
    cluster.apply(route('shop'));
    await world.answers('/shop', 200);
    expect(daemon.notes('push-failed')).toMatchObject([{ failure: { reason } }]);
    expect([...daemon.notes('held'), ...daemon.notes('bisecting')]).toEqual([]);
  });
});

describe('a node with the wrong image', () => {
  const objects = [plugin('custom', 'home-made'), route('shop', { plugins: 'custom' })];

  it('stays unready and names the objects while others serve, and is believed once none does', async () => {
    const world = await emptyStage(objects);
    const right = await world.addPod({ customPlugins: ['home-made'] });
    const daemon = await world.addReplica();
    await world.podsReady();
    const wrong = await world.addPod();
    await until('it to be set aside', () => daemon.notes('incompatible')[0]?.why.includes('KongPlugin default/custom'));
    world.cluster.apply(route('later'));
    await until('the next change', async () => (await request(`${right.gateway.proxyUrl}/later`)).status === 200);
    await expectHolds(daemon, {});
    expect(wrong.ready).toBe(false);
    expect(wrong.gateway.posts).toHaveLength(1);

    await right.remove();
    await world.podsReady();
    await expectHolds(daemon, { 'KongPlugin/default/custom': 'closed', 'HTTPRoute/default/shop': 'closed' });
  });

  it('takes its quarantine with it', async () => {
    const world = await emptyStage(objects);
    const wrong = await world.addPod();
    const daemon = await world.addReplica();
    await expectHolds(daemon, { 'KongPlugin/default/custom': 'closed', 'HTTPRoute/default/shop': 'closed' });
    await world.addPod({ customPlugins: ['home-made'] });
    await world.podsReady();
    expect((await world.ask('/shop')).map(({ status }) => status)).toEqual([500, 500]);
    await wrong.remove();
    await world.answers('/shop', 200);
  });
});

describe('an unusable TLS Secret (F15)', () => {
  function certificateFor(url: string, servername: string): Promise<string> {
    const { hostname, port } = new URL(url);
    return new Promise((resolve, reject) => {
      const socket = connect({ host: hostname, port: Number(port), servername, rejectUnauthorized: false }, () => {
        resolve(socket.getPeerX509Certificate()?.toString().trim() ?? '');
        socket.destroy();
      }).on('error', reject);
    });
  }

  it('touches only its own hosts, which keep the last good pair during a renewal', async () => {
    const [a, b, renewed] = await Promise.all(
      ['a.test', 'b.test', 'b.test'].map((name) => makeCertificate({ names: [name] })),
    );
    const objects = [gateway({ 'a.test': 'a', 'b.test': 'b' }), tlsSecret('a', a), tlsSecret('b', b)];
    const { world, cluster, daemon } = await stage({ objects });
    const served = (host: string) => certificateFor(world.pods[0]!.gateway.proxyTlsUrl, host);

    cluster.apply(tlsSecret('b', { cert: renewed.cert, key: b.key }));
    await expectHolds(daemon, { 'Secret/default/b': 'retained' });
    expect(await served('b.test')).toBe(b.cert.trim());
    await until('its owner to be told', () =>
      cluster.all('Event').some(({ involvedObject }) => involvedObject.name === 'b'),
    );

    cluster.remove('Secret', 'default', 'b');
    await until('the certificate to go', async () => (await served('b.test')) !== b.cert.trim());
    expect(await served('a.test')).toBe(a.cert.trim());
    cluster.apply(tlsSecret('b', renewed));
    await until('the new certificate', async () => (await served('b.test')) === renewed.cert.trim());
    expect(daemon.notes('push-rejected')).toEqual([]);
  });
});
