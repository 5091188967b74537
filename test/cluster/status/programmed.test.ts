import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { makeCertificate } from '../../support/certificates.ts';
import {
  endpointSlice,
  gateway,
  mapConcurrently,
  refOf,
  request,
  sleep,
  startEcho,
  tlsSecret,
  usesRealKong,
  waitFor,
  type Cluster,
  type FaultProxy,
  type Gateways,
  type KubeObject,
  type ProxiedRequest,
} from '../harness/index.ts';
import {
  addBackend,
  answerOf,
  answers,
  applyForTest,
  conditionIn,
  controllerForTest,
  fleetOf,
  hashes,
  isProgrammed,
  listenerOf,
  loads,
  median,
  moveBackend,
  named,
  printFigures,
  pushes,
  removeAfterTest,
  route,
  routeCondition,
  served,
  settled,
  startStack,
  times,
  type Answer,
} from '../support/index.ts';

let cluster: Cluster;
let gateways: Gateways;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ replicas: 2 }));
});

describe('a request sent the moment a route turns Programmed', () => {
  const TRIALS = 200;
  // Smaller batches mean more reloads to race with, and only Kong's prove anything.
  const AT_ONCE = usesRealKong ? 8 : 20;

  /** Returns a function that applies a route and asks every gateway for its path as soon as the watch says so. */
  async function startTrials(): Promise<(object: KubeObject) => Promise<{ given: Answer[]; tookMs: number }>> {
    const pathOf = (object: KubeObject): string => object['spec'].rules[0].matches[0].path.value;
    const waiting = new Map<string, () => void>();
    const watch = await cluster.api.watch('HTTPRoute', {}, (_, object) => {
      if (isProgrammed(object)) waiting.get(pathOf(object))?.();
    });
    onTestFinished(() => watch.stop());
    return async (object) => {
      const start = Date.now();
      const programmed = new Promise<void>((resolve) => waiting.set(pathOf(object), resolve));
      const asked = programmed.then(async () => ({
        tookMs: Date.now() - start,
        given: await answers(gateways, pathOf(object)),
      }));
      await cluster.api.apply(object);
      return asked;
    };
  }

  function tally(what: string, results: { given: Answer[]; tookMs: number }[], more = {}): number {
    const succeeded = results.filter(({ given }) => given.length === 1 && given[0] === 'web').length;
    const medianMs = median(results.map(({ tookMs }) => tookMs));
    const answered = [...new Set(results.flatMap(({ given }) => given))];
    printFigures({ what, succeeded, of: results.length, answered, medianMs, ...more });
    return succeeded;
  }

  it('succeeds on every gateway 200 times of 200, in a quiet cluster', async () => {
    const controller = await controllerForTest(cluster);
    await gateways.waitReady();
    const trial = await startTrials();
    const routes = times(TRIALS, (index) => route(`quiet-${index}`));
    removeAfterTest(cluster, routes);

    const results = [];
    for (let start = 0; start < TRIALS; start += AT_ONCE) {
      await settled(controller, gateways);
      results.push(...(await Promise.all(routes.slice(start, start + AT_ONCE).map(trial))));
    }
    expect(tally('quiet', results)).toBe(TRIALS);
  });

  it('succeeds on every gateway 200 times of 200 under steady churn, and after edits too', async () => {
    await addBackend(cluster, 'restless');
    const backends = await Promise.all(times(7, () => startEcho(cluster, 'restless')));
    const controller = await controllerForTest(cluster);
    await gateways.waitReady();
    const trial = await startTrials();
    const routes = times(TRIALS, (index) => route(`busy-${index}`));
    removeAfterTest(cluster, [...routes, route('restless')]);

    const stop = new AbortController();
    let changes = 0;
    const churn = (async () => {
      for (let round = 0; !stop.signal.aborted && round < 5000; round++) {
        const endpoints = [backends[round % backends.length]!] as const;
        await cluster.api.apply(endpointSlice({ ...named('restless'), endpoints: [...endpoints] }));
        await cluster.api.apply(route('restless', { path: `/restless-${round}`, backends: ['restless'] }));
        changes += 2;
        await sleep(50);
      }
    })();
    onTestFinished(() => (stop.abort(), churn));

    const created = await mapConcurrently(routes, 2 * AT_ONCE, trial);
    const figures = { changes, pushesPerNode: await pushes(controller, gateways) };
    const edits = times(48, (index) => route(`busy-${index}`, { path: `/edited-${index}` }));
    const edited = await mapConcurrently(edits, 2 * AT_ONCE, trial);
    expect([tally('under churn', created, figures), tally('edited under churn', edited)]).toEqual([
      TRIALS,
      edits.length,
    ]);
  });
});

it('erasing or spoiling all Gateway and route status leaves the configuration as it is (F8)', async () => {
  const pair = await makeCertificate({ names: ['secure.test'] });
  const tls = { certificateRefs: [{ name: 'secure' }] };
  const listeners = [{ name: 'https', port: 443, protocol: 'HTTPS', hostname: 'secure.test', tls }];
  await applyForTest(cluster, [
    tlsSecret({ name: 'secure', ...pair }),
    gateway({ name: 'secure', listeners }),
    route('secure', { parentRefs: [{ name: 'secure' }] }),
    route('plain'),
  ]);
  const overTls = async (): Promise<Answer> => {
    const options = { ca: pair.cert, servername: 'secure.test', headers: { host: 'secure.test' } };
    return answerOf(await request(gateways.pod().url(8443, '/secure', 'https'), options));
  };
  const allProgrammed = async (): Promise<void> => {
    for (const name of ['secure', 'plain']) await cluster.api.waitFor('HTTPRoute', name, isProgrammed);
    const programmed = (object: KubeObject) =>
      conditionIn(listenerOf(object, 'https'), 'Programmed')?.['status'] === 'True';
    await cluster.api.waitFor('Gateway', 'secure', programmed);
  };
  const rewriteStatus = async (rewrite: (status: object) => object | null): Promise<void> => {
    for (const kind of ['GatewayClass', 'Gateway', 'HTTPRoute']) {
      for (const object of await cluster.api.list(kind)) {
        const patch = { status: rewrite(object['status']) };
        await cluster.api.patch(kind, refOf(object), patch, { subresource: 'status' });
      }
    }
  };
  const erase = (): null => null;
  const spoil = (status: object): object => JSON.parse(JSON.stringify(status).replaceAll('"True"', '"False"'));

  const writing = await controllerForTest(cluster);
  await allProgrammed();
  await settled(writing, gateways);
  const before = { hashes: await hashes(gateways), pushes: await pushes(writing, gateways) };
  for (const rewrite of [spoil, erase]) {
    await rewriteStatus(rewrite);
    await allProgrammed();
    await settled(writing, gateways);
    expect({ hashes: await hashes(gateways), pushes: await pushes(writing, gateways) }).toEqual(before);
  }

  // This one starts from no status, and cannot mend that before it has compiled.
  await writing.stop();
  await rewriteStatus(erase);
  const mute = await controllerForTest(cluster, { args: ['--update-status=false'] });
  await settled(mute, gateways);
  expect(listenerOf(await cluster.api.get('Gateway', 'secure'), 'https')).toBeUndefined();
  expect(await hashes(gateways)).toEqual(before.hashes);
  expect(await pushes(mute, gateways, 'loaded')).toEqual([0, 0]);
  expect(await overTls()).toBe('web');
});

const statusWrites = ({ resource }: ProxiedRequest): boolean => resource.endsWith('/status');

it.each([
  { fault: 'hanging', block: (proxy: FaultProxy) => proxy.delay(statusWrites, 600_000) },
  { fault: 'throttled', block: (proxy: FaultProxy) => proxy.throttle(statusWrites) },
])(
  "with every status write $fault, endpoints reach all gateways within 1 s plus Kong's load time (F9)",
  async ({ block }) => {
    const proxy = await cluster.faultProxy();
    const controller = await controllerForTest(cluster, { args: ['--log-level=debug'], kubeconfig: proxy.kubeconfig });
    await gateways.waitReady();
    const unblock = block(proxy);
    await applyForTest(
      cluster,
      times(100, (index) => route(`unreported-${index}`)),
    );
    await waitFor('a backlog', async () => (await fleetOf(controller)).statusBacklog >= 90);
    await served(gateways, '/unreported-99', 'web');
    onTestFinished(() => moveBackend(cluster, 'web', 'web'));

    const samples = [];
    for (const backend of times(5, (index) => `web-${index}`)) {
      await moveBackend(cluster, 'web', backend);
      const changedAt = Date.now();
      await served(gateways, '/unreported-0', backend);
      const untilServed = Date.now() - changedAt;
      // The controller may have heard of the change a moment before this process did.
      const lastTwo = loads(controller).slice(-2);
      samples.push({ untilServed, untilPushed: Math.max(0, ...lastTwo.map(({ startedAt }) => startedAt - changedAt)) });
    }
    const untilPushedMs = samples.map(({ untilPushed }) => untilPushed);
    printFigures({
      untilPushedMs,
      untilServedMs: samples.map(({ untilServed }) => untilServed),
    });
    expect(median(untilPushedMs)).toBeLessThanOrEqual(1000);
    expect((await cluster.api.get('HTTPRoute', 'unreported-99'))['status']).toBeUndefined();

    unblock();
    await routeCondition(cluster, 'unreported-99', 'Programmed', 'True');
  },
);
