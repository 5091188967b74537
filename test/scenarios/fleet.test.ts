import { describe, expect, it } from 'vitest';
import { Core } from '../../src/machines/core.ts';
import { failure } from '../../src/model/failure.ts';
import { request, sliceFor, until } from '../support/daemon.ts';
import { consumer, gateway, plugin, route, secret, service, times } from '../support/manifests.ts';
import { answer, emptyStage, expectFlow, historySaved, settled, stage } from './stage.ts';

const SLOW = { load: { baseMs: 300, perEntityMs: 0 }, rebuild: { baseMs: 300, perEntityMs: 0 } };

/** Waits until the replica has probed its nodes a few more times, in which anything it meant to do would show. */
async function probesPass(daemon: { requests(type: 'probe'): unknown[] }, count = 4): Promise<void> {
  const before = daemon.requests('probe').length;
  await until('more probes', () => daemon.requests('probe').length >= before + count);
}

describe('a new node', () => {
  it('has its gate opened only once every worker serves (F1)', async () => {
    const world = await emptyStage();
    const pod = await world.addPod({ workers: 4, timing: SLOW });
    await world.addReplica();
    await until('the gate to open', () => pod.gateOpen);
    const replies = await Promise.all(times(12, () => request(`${pod.gateway.proxyUrl}/bystander`)));
    expect(replies.map(({ status }) => status)).toEqual(times(12, () => 200));
  });

  it('is awaited by a controller that is ready without any (F2)', async () => {
    const world = await emptyStage();
    const daemon = await world.addReplica();
    await daemon.ready();
    await world.addPod();
    await world.podsReady();
    expect(await answer(world, '/bystander')).toBe('web');
  });

  it('is configured beside nodes of another version and flavor (F5)', async () => {
    const world = await emptyStage();
    await world.addPod({ version: '3.8.0', routerFlavor: 'traditional' });
    await world.addPod({ version: '3.9.3', routerFlavor: 'expressions' });
    const daemon = await world.addReplica();
    await world.answers('/bystander', 200);
    await settled(daemon);
    const { gateways } = JSON.parse((await daemon.get('/api/status')).body).fleets[0];
    expect(gateways.map((each) => each.version).sort()).toEqual(['3.8.0', '3.9.3']);
    expect(new Set(gateways.map((each) => each.runningHash))).toEqual(
      new Set(world.pods.map((pod) => pod.gateway.hash)),
    );
  });

  it.each([
    ['3.3.0', 'traditional'],
    ['3.5.0', 'expressions'],
  ] as const)('is set aside when it has Kong %s and the %s router', async (version, flavor) => {
    const world = await emptyStage();
    const pod = await world.addPod({ version, routerFlavor: flavor });
    const daemon = await world.addReplica();
    await daemon.ready();
    await settled(daemon);
    expect(daemon.notes('incompatible')[0]?.why).toMatch(new RegExp(`${version}.* ${flavor} router`));
    expect(pod.gateway.posts).toEqual([]);
  });

  it('is said to weaken a promise when it has no gate', async () => {
    const world = await emptyStage();
    await world.addPod({ gated: false });
    const daemon = await world.addReplica();
    await world.podsReady();
    await settled(daemon);
    expect(daemon.notes('weakened').map(({ weakness }) => weakness.id)).toEqual(['no-readiness-gate']);
    expect(daemon.view().weaknesses[0]?.remedy).toContain('readinessGates');
  });

  it('goes by the hash and a wait when the marker cannot be read', async () => {
    const world = await emptyStage();
    await world.addPod();
    const confirm = async () => ({ confirmed: false, why: 'connection refused' });
    const daemon = await world.addReplica({ wrapKong: (port) => Object.assign(port, { confirm }) });
    await world.podsReady();
    expect(daemon.fleet().gateways[0]?.confirmed).toBe(false);
    expect(daemon.view().weaknesses.map(({ id }) => id)).toEqual(['marker-unreadable']);
  });
});

describe('a node that loses its configuration (F3)', () => {
  it('has its gate shut before the repair, and opened after', async () => {
    const world = await emptyStage();
    const pod = await world.addPod({ timing: SLOW });
    const daemon = await world.addReplica();
    await world.podsReady();
    await settled(daemon);
    const seen = daemon.commands.length;
    pod.gateway.wipe();
    await until('the gate to shut', () => !pod.gateOpen);
    await until('the gate to open', () => pod.gateOpen);
    const calls = daemon.commands
      .slice(seen)
      .flatMap((command) => (command.type === 'request' ? [command.request] : []));
    const story = calls.flatMap((call) =>
      call.type === 'gate' ? `gate ${call.open}` : call.type === 'post' ? 'post' : [],
    );
    expect(story).toEqual(['gate false', 'post', 'gate true']);
    expect(await answer(world, '/bystander')).toBe('web');
  });

  it('is repaired even while the API server is down', async () => {
    const world = await emptyStage();
    const pod = await world.addPod();
    const daemon = await world.addReplica({ flags: { 'force-leader-election': 'disabled' } });
    await world.podsReady();
    await settled(daemon);
    const { hash } = pod.gateway;
    world.cluster.intercept = () => new Promise(() => {});
    pod.gateway.wipe();
    await world.answers('/bystander', 200);
    expect(pod.gateway.hash).toBe(hash);
  });

  it('is repaired when someone else posted to it', async () => {
    const world = await emptyStage();
    const node = await world.addGateway();
    const daemon = await world.addReplica({ flags: { 'kong-admin-url': node.adminUrl } });
    await settled(daemon);
    const { hash } = node;
    const body = JSON.stringify({ _format_version: '3.0', upstreams: [{ name: 'stray' }] });
    await fetch(`${node.adminUrl}/config`, { method: 'POST', headers: { 'content-type': 'text/yaml' }, body });
    expect(node.hash).not.toBe(hash);
    await until('the repair', () => node.hash === hash);
    expect(daemon.notes('drifted')).toMatchObject([{ empty: false }]);
  });
});

describe('a hung node (F4, F19)', () => {
  it('delays no other, blames nothing, and catches up', async () => {
    const world = await emptyStage();
    const [hung, sound] = [await world.addPod(), await world.addPod()];
    const daemon = await world.addReplica({ flags: { 'proxy-timeout-seconds': '1' } });
    await settled(daemon);
    const resume = hung.gateway.hangAdmin();
    for (const name of ['one', 'two']) {
      world.cluster.apply(route(name));
      await until(`/${name}`, async () => (await request(`${sound.gateway.proxyUrl}/${name}`)).status === 200);
    }
    const late = await world.addPod();
    await until('the new pod', () => late.ready);
    expect(daemon.fleet().gateways.find(({ name }) => name === hung.name)?.differsSince).toBeTypeOf('number');
    resume();
    await world.answers('/two', 200);
    await settled(daemon);
    expect(hung.gateway.hash).toBe(sound.gateway.hash);
    expect(daemon.notes('held')).toEqual([]);
  });
});

describe('loading (F6, F7)', () => {
  const guarded = [
    route('vault', { plugins: 'auth' }),
    plugin('auth', 'key-auth', { configFrom: { secretKeyRef: { name: 'auth', key: 'config' } } }),
    secret('auth', { config: '{}' }),
  ];

  it.each(['HTTPRoute', 'EndpointSlice', 'KongPlugin', 'ConfigMap', 'the fetch of a Secret'])(
    'pushes nothing while %s is outstanding, and then reloads nothing',
    async (slow) => {
      const world = await emptyStage(guarded);
      const node = await world.addGateway();
      const first = await world.addReplica({ flags: { 'kong-admin-url': node.adminUrl } });
      await settled(first);
      const posts = node.posts.length;

      let release = (): void => {};
      const held = new Promise<void>((resolve) => (release = resolve));
      world.cluster.intercept = ({ verb, resource, name }) =>
        verb === 'list' && (resource === slow || (slow.endsWith('Secret') && name === 'auth')) ? held : undefined;
      const second = await first.restart();
      await probesPass(second);
      expect((await second.get('/readyz')).status).toBe(500);
      expect((await second.get('/healthz')).status).toBe(200);
      release();
      await second.ready();
      expect(node.posts).toHaveLength(posts);
    },
  );

  it('removes nothing on errors, says its view is stale, and catches up', async () => {
    const { world, cluster, daemon } = await stage({ objects: [route('doomed')] });
    cluster.intercept = ({ resource }) => (resource === 'HTTPRoute' ? failure('error', 'etcd is down') : undefined);
    cluster.cutWatches();
    cluster.remove('HTTPRoute', 'default', 'doomed');
    cluster.forgetHistory();
    await until(
      'staleness',
      () => daemon.view().watches.find(({ id }) => id === 'HTTPRoute')?.error === 'etcd is down',
    );
    await probesPass(daemon);
    expect(await answer(world, '/doomed')).toBe('web');
    cluster.intercept = undefined;
    await world.answers('/doomed', 404);
    await until('freshness', () => daemon.view().watches.every(({ staleSince }) => staleSince === undefined));
  });
});

describe('needless reloads (F10, F11)', () => {
  it('sends the same bytes whatever the replica and the order of arrival', async () => {
    const objects = [
      ...times(6, (i) => route(`tie-${i}`, { path: '/same', plugins: 'limit' })),
      plugin('limit', 'rate-limiting', { config: { minute: 5, policy: 'local' } }),
    ];
    const world = await emptyStage();
    const nodes = [await world.addGateway(), await world.addGateway()];
    const early = await world.addReplica({ flags: { 'kong-admin-url': nodes[0]!.adminUrl } });
    for (const object of objects) {
      world.cluster.apply(object);
      await settled(early);
    }
    await settled(await world.addReplica({ flags: { 'kong-admin-url': nodes[1]!.adminUrl } }));
    expect(nodes[1]!.hash).toBe(nodes[0]!.hash);
  });

  it('neither pushes nor writes in ten idle minutes', async () => {
    const { daemon } = await stage({ flags: { 'force-leader-election': 'disabled' } });
    await until('status to be written', () => daemon.fleet().statusBacklog === 0);
    await historySaved(daemon);
    await daemon.abort();
    const core = new Core(daemon.settings);
    let commands = daemon.inputs.flatMap((input) => core.step(input));
    const answered = new Set(daemon.inputs.flatMap((input) => (input.type === 'result' ? input.id : [])));
    const hash = core.view().fleets[0]?.gateways[0]?.runningHash;
    const asked = new Set<string>();
    const start = core.view().at;
    for (let at = start; at < start + 600_000; at += 500) {
      const probes = commands.filter(
        (one) => one.type === 'request' && one.request.type === 'probe' && !answered.has(one.id),
      );
      commands = [
        ...probes.flatMap(({ id }) => core.step({ type: 'result', id, result: { ok: true, hash }, at })),
        ...core.step({ type: 'tick', at }),
      ];
      for (const command of commands) if (command.type === 'request') asked.add(command.request.type);
    }
    expect([...asked]).toEqual(['probe']);
  });

  it('merges a burst, with one post in flight, and the newest state wins', async () => {
    const world = await emptyStage();
    const pod = await world.addPod({ timing: SLOW });
    const daemon = await world.addReplica();
    await settled(daemon);
    const before = pod.gateway.posts.length;
    for (let port = 1; port <= 40; port++) {
      world.cluster.apply(sliceFor('default', 'web', { address: '127.0.0.1', port }));
      await until(
        'the change to be seen',
        () => daemon.core.object('EndpointSlice/default/web')?.ports[0].port === port,
      );
    }
    await settled(daemon);
    expect(pod.gateway.config.targets.map(({ target }) => target)).toEqual(['127.0.0.1:40']);
    expect(pod.gateway.posts.length - before).toBeLessThan(20);

    let inFlight: string | undefined;
    for (const { input, commands } of daemon.steps) {
      if (input.type === 'result' && input.id === inFlight) inFlight = undefined;
      for (const command of commands.filter((one) => one.type === 'request' && one.request.type === 'post')) {
        expect(inFlight).toBeUndefined();
        inFlight = command.id;
      }
    }
  });

  it('neither pushes nor fetches for objects that nothing refers to', async () => {
    const { cluster, daemon } = await stage();
    const posts = daemon.requests('post').length;
    cluster.apply([
      service('unused'),
      sliceFor('default', 'unused', { address: '127.0.0.1', port: 1 }),
      secret('unused', { a: 'b' }),
      plugin('unused', 'cors'),
    ]);
    await until('them to be seen', () => daemon.core.object('KongPlugin/default/unused'));
    await probesPass(daemon);
    expect(daemon.requests('post')).toHaveLength(posts);
    expect(daemon.requests('fetch-secret')).toEqual([]);
  });
});

it('survives sparse and misshapen objects (F16)', async () => {
  const staged = await stage();
  const bare = (object, spec?) => ({
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata: object.metadata,
    spec,
  });
  staged.cluster.apply([
    bare(route('no-spec')),
    bare(route('no-rules'), { parentRefs: [{ name: 'edge' }] }),
    route('empty-rule', { rules: [{}], hostnames: ['empty.test'] }),
    route('misshapen', { rules: [{ matches: 7, backendRefs: [null] }], hostnames: ['odd.test'] }),
    bare(service('portless')),
    route('to-portless', { backend: 'portless' }),
    consumer('custom-id-only', { username: undefined, custom_id: '7', credentials: undefined }),
    { ...bare(gateway(), { gatewayClassName: 'kong' }), metadata: { namespace: 'default', name: 'deaf' } },
    { ...sliceFor('default', 'other', { address: '127.0.0.1', port: 1 }), endpoints: null, ports: null },
  ]);
  await expectFlow(staged);
  expect(await answer(staged.world, '/to-portless')).toBe(500);
});
