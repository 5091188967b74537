import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { PAUSED_ANNOTATION } from '../../src/model/brake.ts';
import { failure } from '../../src/model/failure.ts';
import { request, sliceFor, until } from '../support/daemon.ts';
import type { Replica, World } from '../support/daemon.ts';
import { consumerWithKey, createdNow, plugin, route, secret, times } from '../support/manifests.ts';
import { Operator } from '../support/operator.ts';
import { answer, historySaved, savedText, emptyStage, settled, stage } from './stage.ts';

const expectSoon = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });
const heldBy = (daemon: Replica) => daemon.view().pause?.heldEdits.toSorted();

async function turn({ cluster, replicas }: World, reason: string | undefined): Promise<void> {
  const operator = new Operator(cluster.port('operator'));
  await (reason ? operator.pause(reason) : operator.resume());
  await expectSoon(() => replicas.at(-1)?.view().pause?.reason).toBe(reason);
}

const objects = [
  route('cart'),
  route('old'),
  route('shop', { plugins: 'auth' }),
  plugin('auth', 'key-auth'),
  ...consumerWithKey('alice', 'first-key'),
];
const HELD = ['HTTPRoute/default/cart', 'HTTPRoute/default/new', 'HTTPRoute/default/old'];

/** An edit, a creation, a deletion and a new credential, which no pause holds. */
function edit({ cluster }: World): void {
  cluster.apply([
    route('cart', { backend: 'other' }),
    createdNow(route('new')),
    secret('alice-key', { key: 'second-key' }, 'key-auth'),
  ]);
  cluster.remove('HTTPRoute', 'default', 'old');
}

const answers = (world: World) =>
  Promise.all([
    ...['/cart', '/new', '/old'].map((path) => answer(world, path)),
    answer(world, '/shop', { apikey: 'first-key' }),
  ]);
const BEFORE = ['web', 404, 'web', 401];
const AFTER = ['other', 'web', 404, 401];

async function savedPause(world: World, daemon: Replica): Promise<void> {
  await expectSoon(() => heldBy(daemon)).toEqual(HELD);
  await expectSoon(() => answers(world)).toEqual(BEFORE);
  await historySaved(daemon);
}

describe('a pause', () => {
  it('holds edits until it ends, while endpoints and new pods flow', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    await turn(world, 'incident');
    edit(world);
    await expectSoon(() => heldBy(daemon)).toEqual(HELD);
    await world.pods[0]?.remove();
    await world.addTestPod({ flavor: 'expressions' });
    await world.podsReady();
    expect(await answers(world)).toEqual(BEFORE);
    const message = expect.stringMatching(/^Edits to this object are held by a pause since \d{4}-\S+Z: incident$/);
    const programmed = (name: string) =>
      (cluster.read('HTTPRoute', 'default', name) as any).status?.parents[0].conditions.find(
        ({ type }) => type === 'Programmed',
      );
    await expectSoon(() => programmed('cart')).toMatchObject({ status: 'Unknown', observedGeneration: 2, message });
    await expectSoon(() => programmed('new')).toMatchObject({ status: 'Unknown', reason: 'Paused', message });
    const told = () => cluster.all('Event').filter(({ reason }) => reason === 'KongConfigurationPaused');
    await expectSoon(() =>
      told()
        .map((event: any): string => event.involvedObject.name)
        .sort(),
    ).toEqual(['cart', 'new']);
    expect((await daemon.get('/metrics')).body).toMatch(/^lockstep_paused 1\n[^]*^lockstep_paused_edits 3$/m);

    expect((await daemon.get('/api/explain/HTTPRoute/default/cart')).body).toContain('has a paused edit: incident');

    cluster.apply(sliceFor('default', 'web', await world.addBackend('moved')));
    await expectSoon(() => answer(world, '/cart')).toBe('moved');

    await turn(world, undefined);
    await expectSoon(() => answers(world)).toEqual(['other', 'moved', 404, 401]);
    await expectSoon(() => JSON.stringify(cluster.read('HTTPRoute', 'default', 'new')?.['status'])).toContain(
      'ConfiguredInGateway',
    );
    expect(daemon.notes('brake').map(({ reason }) => reason)).toEqual(['incident', undefined]);
  });

  it.for(['a restart', 'a failover'])('outlives %s, with no push', async (event) => {
    const { world, daemon } = await stage({ objects });
    const standby = event === 'a failover' ? await world.addReplica() : undefined;
    await standby?.ready();
    await turn(world, 'incident');
    edit(world);
    await savedPause(world, daemon);

    await daemon.stop();
    const next = standby ?? (await world.addReplica());
    await until('it to lead', () => next.view().leadership.leading);
    await settled(next);
    expect(heldBy(next)).toEqual(HELD);
    expect(await answers(world)).toEqual(BEFORE);
    expect(next.requests('post')).toEqual([]);
    expect(JSON.stringify(next.inputs)).not.toContain('first-key');

    await turn(world, undefined);
    await expectSoon(() => answers(world)).toEqual(AFTER);
  });

  it('is named in the explanation of what depends on a held edit', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    await turn(world, 'incident');
    cluster.apply(plugin('auth', 'basic-auth'));
    await expectSoon(() => heldBy(daemon)).toEqual(['KongPlugin/default/auth']);
    const explained = async (name: string) => (await daemon.get(`/api/explain/HTTPRoute/default/${name}`)).body;
    expect(await explained('shop')).toContain('default/auth, which has a paused edit');
    expect(await explained('cart')).not.toContain('pause');
  });

  it("holds a plugin's Secret, and copies only the key in use", async () => {
    const settings = (name: string) =>
      secret('settings', { config: JSON.stringify({ key_names: [name] }), other: 'not-ours' });
    const fromSecret = plugin('auth', 'key-auth', {
      configFrom: { secretKeyRef: { name: 'settings', key: 'config' } },
    });
    const { world, cluster, daemon } = await stage({ objects: [...objects, settings('apikey'), fromSecret] });
    await turn(world, 'incident');
    await historySaved(daemon);
    await daemon.stop();
    cluster.apply(settings('token'));
    const next = await world.addReplica();
    await settled(next);
    expect(heldBy(next)).toEqual(['Secret/default/settings']);
    expect(await answer(world, '/shop', { apikey: 'first-key' })).toBe('web');
    const saved = savedText(world);
    expect(saved).toContain('key_names');
    expect(saved).not.toMatch(/not-ours|first-key/);

    await turn(world, undefined);
    await expectSoon(() => answer(world, '/shop', { token: 'first-key' })).toBe('web');
  });

  it('holds the edits that are made while no replica runs, even if it began then too', async () => {
    const { world, daemon } = await stage({ objects });
    await historySaved(daemon);
    await daemon.stop();
    await new Operator(world.cluster.port('operator')).pause('incident');
    edit(world);
    let next = await world.addReplica();
    await savedPause(world, next);
    next = await next.restart();
    await settled(next);
    expect(heldBy(next)).toEqual(HELD);
    expect(await answers(world)).toEqual(BEFORE);
  });

  it('can be of some objects, and can end for one', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    const operator = new Operator(cluster.port('operator'));
    await operator.pause('incident', { objects: ['HTTPRoute/default/cart', 'HTTPRoute/default/old'] });
    await expectSoon(() => daemon.view().pause).toBeDefined();
    edit(world);
    await expectSoon(() => answers(world)).toEqual(['web', 'web', 'web', 401]);

    const cart = { objects: ['HTTPRoute/default/cart'] } as const;
    expect(await operator.resume({ ...cart, dryRun: true })).toContain(
      'spec.rules[0].backendRefs[0].name: web -> other',
    );
    expect(heldBy(daemon)).toHaveLength(2);
    expect(await operator.resume(cart)).toContain('Other edits are still paused');
    await expectSoon(() => answers(world)).toEqual(['other', 'web', 'web', 401]);
    expect(await operator.resume({ namespaces: ['default'] })).toContain('The paused edits now take effect');
    await expectSoon(() => answers(world)).toEqual(AFTER);
    expect(daemon.view().pause).toBeUndefined();
  });

  it('of a renamed guarded route holds the deletion of the old one too, across a restart', async () => {
    const { world, cluster, daemon } = await stage({ objects: [...objects, route('front', { path: '/' })] });
    await new Operator(cluster.port('operator')).pause('incident', { objects: ['HTTPRoute/default/store'] });
    await expectSoon(() => daemon.view().pause).toBeDefined();
    cluster.apply(route('store', { path: '/shop', plugins: 'auth' }));
    cluster.remove('HTTPRoute', 'default', 'shop');
    cluster.apply(route('front', { path: '/', backend: 'other' }));
    await expectSoon(() => answer(world, '/elsewhere')).toBe('other');
    const held = ['HTTPRoute/default/shop', 'HTTPRoute/default/store'];
    expect(heldBy(daemon)).toEqual(held);
    expect(await answer(world, '/shop')).toBe(401);

    await historySaved(daemon);
    const next = await daemon.restart();
    await settled(next);
    expect(heldBy(next)).toEqual(held);
    expect(next.requests('post')).toEqual([]);
  });

  it('that replaces another while no replica runs keeps what serves', async () => {
    const { world, daemon } = await stage({ objects });
    await turn(world, 'first');
    edit(world);
    await savedPause(world, daemon);
    await daemon.stop();
    const operator = new Operator(world.cluster.port('operator'));
    await operator.resume();
    await operator.pause('second');
    const next = await world.addReplica();
    await settled(next);
    expect(await answers(world)).toEqual(BEFORE);
    expect(next.view().pause).toMatchObject({ reason: 'second' });
  });

  it('passes nothing kept for an object to one that replaced it', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    await turn(world, 'incident');
    cluster.remove('HTTPRoute', 'default', 'cart');
    cluster.apply([route('cart', { path: '~/cart(' }), route('fleeting')]);
    cluster.remove('HTTPRoute', 'default', 'fleeting');
    await expectSoon(() => heldBy(daemon)).toEqual(['HTTPRoute/default/cart']);
    expect(await answer(world, '/cart')).toBe('web');
    await turn(world, undefined);
    await expectSoon(() => answer(world, '/cart')).not.toBe('web');
  });

  it('still holds, and says that a restart would not, when it cannot be saved', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    cluster.intercept = ({ verb, resource }) =>
      ['create', 'update'].includes(verb) && resource === 'Secret' ? failure('forbidden', 'no') : undefined;
    await turn(world, 'incident');
    edit(world);
    await expectSoon(() => daemon.view().weaknesses.map(({ id }) => id)).toContain('brake-unusable');
    await expectSoon(() => answers(world)).toEqual(BEFORE);
  });

  it("labels its ConfigMap, so that deleting Lockstep's objects by label leaves no pause", async () => {
    const { world, cluster } = await stage();
    await turn(world, 'incident');
    expect(cluster.read('ConfigMap', 'kong', 'lockstep-brake')?.metadata['labels']).toEqual({
      'app.kubernetes.io/managed-by': 'lockstep',
    });
  });

  it('is refused for an installation that is not there, and leaves an earlier one as it is', async () => {
    const { world, cluster } = await stage();
    const mistyped = new Operator(cluster.port('operator'), { namespace: 'kong', electionId: 'typo' });
    await expect(mistyped.pause('why')).rejects.toThrow('kong/typo');
    const operator = new Operator(cluster.port('operator'));
    expect(await operator.resume()).toBe('It was not paused.');
    await turn(world, 'first');
    expect(await operator.pause('second')).toBe('It is paused already: first');
  });
});

describe('a pod with the annotation', () => {
  it('is left alone by this leader and the next, and catches up once it is taken off', async () => {
    const world = await emptyStage();
    const [left, other] = [await world.addPod(), await world.addPod()];
    const daemon = await world.addReplica();
    await world.podsReady();
    const annotate = (annotations: object): void => {
      const pod = world.cluster.read('Pod', 'kong', left.name)!;
      world.cluster.apply({ ...pod, metadata: { ...pod.metadata, annotations } });
    };
    annotate({ [PAUSED_ANNOTATION]: 'true' });
    await expectSoon(() => daemon.notes('left-alone')).toHaveLength(1);
    const posts = left.gateway.posts.length;

    const next = await daemon.restart();
    world.cluster.apply(route('new'));
    const status = () => JSON.stringify(world.cluster.read('HTTPRoute', 'default', 'new')?.['status']);
    await expectSoon(status).toContain(`Waiting for Kong node ${left.name}`);
    await expectSoon(async () => (await request(`${other.gateway.proxyUrl}/new`)).status).toBe(200);
    expect(left.gateway.posts).toHaveLength(posts);
    expect(left.ready).toBe(true);
    expect((await next.get('/metrics')).body).toContain(
      `lockstep_gateway_left_alone{fleet="default",gateway="${left.name}"} 1`,
    );

    annotate({});
    await world.answers('/new', 200);
    await expectSoon(status).toContain('ConfiguredInGateway');
  });
});

describe('--max-concurrent-pushes', () => {
  /** The most posts and confirmations under way at once, from the step at `from` on. */
  function mostAtOnce({ steps }: Replica, from: number): number {
    const open = new Set<string>();
    let most = 0;
    for (const { input, commands } of steps.slice(from)) {
      if (input.type === 'result') open.delete(input.id);
      for (const command of commands) {
        if (command.type === 'request' && ['post', 'confirm'].includes(command.request.type)) open.add(command.id);
      }
      most = Math.max(most, open.size);
    }
    return most;
  }

  it('lets a node out of the queue once it takes no traffic', async () => {
    const world = await emptyStage();
    await Promise.all([world.addPod(), world.addPod()]);
    let hangs = 0;
    const daemon = await world.addReplica({
      flags: { 'max-concurrent-pushes': '1', 'proxy-timeout-seconds': '300' },
      wrapKong(port) {
        const post = port.post.bind(port);
        return Object.assign(port, {
          async post(node, plan, options, signal) {
            if (hangs-- > 0) await once(signal, 'abort');
            return post(node, plan, options, signal);
          },
        });
      },
    });
    await world.podsReady();
    await settled(daemon);
    await expectSoon(() =>
      daemon.inputs.findLast((input) => input.type === 'members')?.members.every(({ serving }) => serving),
    ).toBe(true);
    hangs = 1;
    world.cluster.apply(route('new'));
    const { name } = await until('a node to queue', () => daemon.fleet().gateways.find(({ queued }) => queued));

    const slice = world.cluster.read('EndpointSlice', 'kong', name) as any;
    world.cluster.apply({
      ...slice,
      endpoints: [{ ...slice.endpoints[0], conditions: { ready: false, serving: false } }],
    });
    const { proxyUrl } = world.pods.find((pod) => pod.name === name)!.gateway;
    await expectSoon(async () => (await request(`${proxyUrl}/new`)).status).toBe(200);
  });

  it.for([1, 2, 0])('of %i caps the reloads of serving nodes, but not of new ones', async (cap) => {
    const world = await emptyStage();
    for (const _ of times(4, String))
      await world.addPod({ timing: { load: { baseMs: 150, perEntityMs: 0 }, rebuild: { baseMs: 0, perEntityMs: 0 } } });
    const daemon = await world.addReplica({ flags: { 'max-concurrent-pushes': String(cap) } });
    await world.podsReady();
    await settled(daemon);
    await expectSoon(() =>
      daemon.inputs.findLast((input) => input.type === 'members')?.members.every(({ serving }) => serving),
    ).toBe(true);
    expect(mostAtOnce(daemon, 0)).toBeGreaterThan(cap);

    const from = daemon.steps.length;
    world.cluster.apply(route('new'));
    await world.answers('/new', 200);
    await settled(daemon);
    if (cap > 0) expect(mostAtOnce(daemon, from)).toBe(cap);
    else expect(mostAtOnce(daemon, from)).toBeGreaterThan(2);
  });
});
