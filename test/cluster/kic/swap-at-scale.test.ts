// With many routes a reload is long enough for requests to fall between a router that is edited live and the new upstreams.
import { expect, test } from 'vitest';
import { needRealKong } from '../../support/needs.ts';
import { gateway, gatewayClass, manyRoutes, sleep, startCluster, startEcho, waitFor } from '../harness/index.ts';
import { controllerForTest, gatewaysForTest, printFigures, times } from '../support/index.ts';
import { needKic, startKic } from './kic.ts';
import { answerOf, isLockstepServing, keepAsking, QUIET_MS } from './observe.ts';

const ROUTES = 200;

test('HTTPRoutes go from KIC to Lockstep, and by --upstream-per-service back, with no failed request', async (context) => {
  const kicPath = needKic(context);
  needRealKong(context);
  const cluster = await startCluster();
  await cluster.api.applyAll([gatewayClass(), gateway(), ...manyRoutes(ROUTES, await startEcho(cluster, 'web'))]);
  const gateways = await gatewaysForTest(cluster, { flavor: 'expressions', gate: false });
  const [pod] = await gateways.waitListening();
  const expected = Object.fromEntries(
    times(ROUTES, (index) => [`http://a.test/route-${index}`, `web /route-${index}`]),
  );
  const env = { CONTROLLER_ELECTION_ID: 'shared', CONTROLLER_ELECTION_NAMESPACE: 'default' };
  const upstreamNames = async (): Promise<string[]> =>
    (await gateways.admin(pod, '/upstreams?size=1000')).json().data.map(({ name }) => name);
  const untilUpstreams = (pattern: RegExp) =>
    waitFor(`only upstreams like ${pattern}`, async () => (await upstreamNames()).every((name) => pattern.test(name)));

  async function underTraffic(change: () => Promise<unknown>) {
    const traffic = keepAsking(pod, expected);
    await change();
    await sleep(QUIET_MS);
    return traffic.stop();
  }

  const kic = startKic(cluster, kicPath, { ...env, CONTROLLER_APISERVER_QPS: '1000' });
  await waitFor('KIC to serve every route', async () => {
    await sleep(1000);
    for (const [request, outcome] of Object.entries(expected)) {
      if ((await answerOf(pod, request)).outcome !== outcome) return false;
    }
    return true;
  });

  const lockstep = await controllerForTest(cluster, { env });
  const toLockstep = await underTraffic(async () => {
    kic.signal('SIGTERM');
    await untilUpstreams(/\.svc$/);
  });
  const renaming = await controllerForTest(cluster, { env, args: ['--upstream-per-service'] });
  const renamed = await underTraffic(async () => {
    await lockstep.stop();
    await waitFor("KIC's names", async () => (await upstreamNames()).some((name) => name.startsWith('httproute.')));
  });
  const toKic = await underTraffic(async () => {
    startKic(cluster, kicPath, env);
    await renaming.stop();
    await waitFor('KIC to take over', async () => !(await isLockstepServing(gateways, pod)));
  });

  printFigures({ routes: ROUTES, toLockstep, renamed, toKic });
  expect([toLockstep.wrong, renamed.wrong, toKic.wrong]).toEqual([{}, {}, {}]);
});
