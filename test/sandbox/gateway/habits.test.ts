import { createHash } from 'node:crypto';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { EMPTY_HASH, INSTANT_TIMING, type EmbeddedGateway } from '../../../src/sandbox/gateway/index.ts';
import { backend, call, declarative, post, fakeKong } from './helpers.ts';

const SECOND = { baseMs: 1000, perEntityMs: 0 };
const SLOW_REBUILD = { ...INSTANT_TIMING, rebuild: SECOND };
const TEAPOT = {
  routes: [{ name: 'tea', paths: ['/'] }],
  plugins: [{ name: 'request-termination', route: 'tea', config: { status_code: 418 } }],
};

const upstreams = (count: number) => ({ upstreams: Array.from({ length: count }, (_, i) => ({ name: `u${i}` })) });
const statusOf = async (url: string) => (await call(url)).status;
const hashOf = async ({ adminUrl }: EmbeddedGateway) => (await call(`${adminUrl}/status`)).body.configuration_hash;

describe('with the clock held', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
  afterEach(() => void vi.useRealTimers());

  const loadsUnderWay = (count: number) =>
    vi.waitFor(() => expect(vi.getTimerCount()).toBe(count), { interval: 1, timeout: 30_000 });

  test('the hash and readiness come before the 201, and the 201 before serving', async () => {
    const gateway = await fakeKong({ timing: { load: { baseMs: 1e6, perEntityMs: 0 }, rebuild: SECOND } });
    expect(await statusOf(`${gateway.statusUrl}/status/ready`)).toBe(503);
    const answered = vi.fn();
    const posting = post(gateway, TEAPOT).finally(answered);
    await loadsUnderWay(1);

    await vi.advanceTimersToNextTimerAsync();
    expect(await hashOf(gateway)).toBe(createHash('md5').update(declarative(TEAPOT)).digest('hex'));
    expect(await statusOf(`${gateway.statusUrl}/status/ready`)).toBe(200);
    expect(answered).not.toHaveBeenCalled();

    await vi.advanceTimersToNextTimerAsync();
    expect((await posting).status).toBe(201);
    expect(await statusOf(gateway.proxyUrl)).toBe(404);
    await vi.runAllTimersAsync();
    expect(await statusOf(gateway.proxyUrl)).toBe(418);
  });

  test.for([
    ['expressions', [200, 500]],
    ['traditional_compatible', [200, 500]],
    ['traditional', [404, 404]],
  ] as const)(
    'under %s, a new guarded route and a new upstream answer %j mid-rebuild',
    async ([routerFlavor, midway]) => {
      const [gateway, { service, target }] = await Promise.all([
        fakeKong({ routerFlavor, timing: SLOW_REBUILD }),
        backend(),
      ]);
      await post(gateway, {
        services: [service, { name: 'balanced', host: 'new.svc' }],
        routes: [
          { name: 'guarded', service: 'svc', paths: ['/guarded'] },
          { service: 'balanced', paths: ['/balanced'] },
        ],
        plugins: [{ name: 'key-auth', route: 'guarded' }],
        upstreams: [{ name: 'new.svc' }],
        targets: [{ upstream: 'new.svc', target }],
      });
      const statuses = () => Promise.all(['/guarded', '/balanced'].map((path) => statusOf(gateway.proxyUrl + path)));

      await vi.advanceTimersByTimeAsync(750);
      expect(await statuses()).toEqual(midway);
      await vi.runAllTimersAsync();
      expect(await statuses()).toEqual([401, 200]);
    },
  );

  test('workers switch at different times, and a tracker names them', async () => {
    const gateway = await fakeKong({ workers: 2, routerFlavor: 'traditional', timing: SLOW_REBUILD });
    const tracker = { header_name: 'x-worker', generator: 'tracker', echo_downstream: true };
    await post(gateway, { ...TEAPOT, plugins: [...TEAPOT.plugins, { name: 'correlation-id', config: tracker }] });
    const [first, second] = (await call(gateway.adminUrl)).body.pids.workers;
    async function sample() {
      const answers = await Promise.all(Array.from({ length: 40 }, () => call(gateway.proxyUrl)));
      return new Set(
        answers.map(({ status, headers }) => `${status} ${String(headers['x-worker']).split('-')[2] ?? 'unnamed'}`),
      );
    }

    await vi.advanceTimersByTimeAsync(1000);
    expect(await sample()).toEqual(new Set([`418 ${first}`, '404 unnamed']));
    await vi.runAllTimersAsync();
    expect(await sample()).toEqual(new Set([`418 ${first}`, `418 ${second}`]));
  });

  test('a slow post whose client hung up lands on top of a newer one', async () => {
    const gateway = await fakeKong({ timing: { ...INSTANT_TIMING, load: { baseMs: 0, perEntityMs: 1e6 } } });
    const client = new AbortController();
    const older = post(gateway, upstreams(5), '', { signal: client.signal });
    await loadsUnderWay(1);
    client.abort();
    await expect(older).rejects.toThrow('aborted');
    const newer = post(gateway, upstreams(1));
    await loadsUnderWay(2);

    await vi.advanceTimersByTimeAsync(1e6);
    expect((await newer).status).toBe(201);
    expect(gateway.config.upstreams).toHaveLength(1);
    await vi.runAllTimersAsync();
    expect(gateway.config.upstreams).toHaveLength(5);
  });
});

test('errors come in three phases, the last without a culprit, and leave the old config serving', async () => {
  const gateway = await fakeKong();
  await post(gateway, TEAPOT);
  async function blamed(method: string, secondName: string) {
    const routes = [
      { name: 'one', methods: [method] },
      { name: secondName, paths: ['/'] },
    ];
    const consumers = ['ann', 'bob'].map((username) => ({ username, custom_id: '7' }));
    const { status, body } = await post(gateway, { routes, consumers }, '?flatten_errors=1');
    expect(status).toBe(400);
    return body.flattened_errors;
  }

  expect(await blamed('get', 'one')).toMatchObject([{ errors: [{ field: 'methods.1' }] }]);
  expect(await blamed('GET', 'one')).toMatchObject([{ entity: { paths: ['/'] }, errors: [{ type: 'entity' }] }]);
  expect(await blamed('GET', 'two')).toEqual({});
  expect(await statusOf(gateway.proxyUrl)).toBe(418);
});

test('a plugin on a missing route is a 500', async () => {
  expect((await post(await fakeKong(), { plugins: TEAPOT.plugins })).status).toBe(500);
});

test('answers echo secrets, whether they accept or refuse', async () => {
  const gateway = await fakeKong();
  for (const [extra, status] of [
    [{}, 201],
    [{ nope: 1 }, 400],
  ] as const) {
    const keyauth_credentials = [{ consumer: 'ann', key: 'hunter2', ...extra }];
    const answer = await post(gateway, { consumers: [{ username: 'ann' }], keyauth_credentials }, '?flatten_errors=1');
    expect([answer.status, JSON.stringify(answer.body)]).toEqual([status, expect.stringContaining('hunter2')]);
  }
});

test('an empty config has the zero hash and makes a ready node unready', async () => {
  const gateway = await fakeKong();
  await post(gateway, TEAPOT);
  await post(gateway, { routes: [] });
  expect(await hashOf(gateway)).toBe(EMPTY_HASH);
  expect(await statusOf(`${gateway.statusUrl}/status/ready`)).toBe(503);
});

test('posts are logged and counted', async () => {
  const gateway = await fakeKong({ maxBodyBytes: 500 });
  for (const tables of [TEAPOT, TEAPOT, { nope: 1 }, upstreams(100)]) await post(gateway, tables, '?check_hash=1');
  expect(gateway.posts.map(({ outcome, status }) => `${outcome} ${status}`)).toEqual([
    'accepted 201',
    'unchanged 304',
    'rejected 400',
    'rejected 413',
  ]);
  expect(gateway.counters).toMatchObject({ accepted: 1, unchanged: 1, rejected: 2 });
});

test('a listing comes in pages', async () => {
  const gateway = await fakeKong();
  await post(gateway, upstreams(5));
  const pages: string[][] = [];
  for (let next = '/upstreams?size=2'; next && pages.length < 5;) {
    const { body } = await call(gateway.adminUrl + next);
    pages.push(body.data.map(({ name }: { name: string }) => name));
    next = body.next;
  }
  expect(pages.map(({ length }) => length)).toEqual([2, 2, 1]);
  expect(pages.flat().sort()).toEqual(['u0', 'u1', 'u2', 'u3', 'u4']);
});

describe('injected faults', () => {
  test('a hung Admin API holds a post, while the other ports answer', async () => {
    const gateway = await fakeKong();
    const resume = gateway.hangAdmin();
    const posting = post(gateway, TEAPOT);
    await expect.poll(() => gateway.counters.adminRequests, { timeout: 30_000 }).toBe(1);
    expect(await statusOf(`${gateway.statusUrl}/status/ready`)).toBe(503);
    expect(gateway.posts).toEqual([]);
    resume();
    expect((await posting).status).toBe(201);
  });

  test.for([400, 500] as const)('chosen configs fail with %i and no culprit', async (status) => {
    const gateway = await fakeKong();
    const heal = gateway.failConfigs(({ routes }) => routes.some(({ name }) => name === 'tea'), status);
    const answer = await post(gateway, TEAPOT, '?flatten_errors=1');
    expect(answer.status).toBe(status);
    expect(JSON.stringify(answer.body)).not.toContain('tea');
    expect((await post(gateway, upstreams(1))).status).toBe(201);
    heal();
    expect((await post(gateway, TEAPOT)).status).toBe(201);
  });

  test('a wiped gateway is as new', async () => {
    const gateway = await fakeKong();
    await post(gateway, TEAPOT);
    gateway.wipe();
    expect(await hashOf(gateway)).toBe(EMPTY_HASH);
    expect(await statusOf(gateway.proxyUrl)).toBe(404);
  });
});
