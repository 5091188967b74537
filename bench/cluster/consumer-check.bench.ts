// What keeping out other namespaces' consumers adds to a request, in CPU time of Kong's one worker.
import { readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { deployGateways, namespace, startController } from '../../test/cluster/harness/index.ts';
import * as support from '../../test/cluster/support/index.ts';
import { needRealKong } from '../../test/support/needs.ts';
import { percentile, record, samples } from './results.ts';

const { consumer, credential, plugin, pluginFromSecret, route, served, settings, times } = support;
const [ROUNDS, CONNECTIONS, REQUESTS_EACH] = [9, 8, 500];
const ALICE = { headers: { apikey: 'alice' } };
const ROUTES = {
  'key-auth': 'auth',
  'key-auth and acl': 'auth,staff',
  'key-auth and acl from a Secret': 'auth,secret',
};

it('a request is checked', async (context) => {
  needRealKong(context);
  const cluster = await support.startWebCluster();
  onTestFinished(() => cluster.stop());
  await cluster.api.applyAll(['shop', 'blog'].map(namespace));
  await support.addBackend(cluster, 'shop/web');
  await cluster.api.applyAll([
    plugin('shop/auth', 'key-auth'),
    plugin('shop/staff', 'acl', { allow: ['staff'] }),
    settings('shop/secret', { allow: ['staff'] }),
    pluginFromSecret('shop/secret', 'acl'),
    credential('shop/key', 'key-auth', { key: 'alice' }),
    credential('shop/group', 'acl', { group: 'staff' }),
    consumer('shop/alice', ['key', 'group']),
    ...Object.values(ROUTES).map((plugins, index) => route(`shop/r${index}`, { plugins })),
  ]);
  const gateways = await deployGateways(cluster, { env: { KONG_NGINX_WORKER_PROCESSES: '1' } });
  const controller = await startController(cluster);
  await served(gateways, '/r2', 'shop/web', ALICE);
  const pod = gateways.pod();
  const [worker] = (await gateways.admin(pod, '/')).json().pids.workers as number[];
  const cpuMicros = (): number => Number(readFileSync(`/proc/${worker}/schedstat`, 'utf8').split(' ')[0]) / 1000;

  const agent = new Agent({ keepAlive: true });
  async function microsPerRequest(path: string): Promise<number> {
    const before = cpuMicros();
    const send = async (): Promise<number> => (await gateways.proxy(pod, path, { ...ALICE, agent })).status;
    const statuses = await Promise.all(times(CONNECTIONS, () => samples(REQUESTS_EACH, send)));
    expect(new Set(statuses.flat())).toEqual(new Set([200]));
    return (cpuMicros() - before) / (CONNECTIONS * REQUESTS_EACH);
  }

  // The two states take turns, so that a drift of the machine's speed touches both.
  const stranger = [credential('blog/key', 'key-auth', { key: 'mallory' }), consumer('blog/mallory', ['key'])];
  const taken: { name: string; checked: boolean; micros: number }[] = [];
  for (const checked of times(2 * ROUNDS, (round) => round % 2 === 1)) {
    await (checked ? cluster.api.applyAll(stranger) : cluster.api.deleteAll(stranger));
    await served(gateways, '/r0', checked ? 403 : 401, { headers: { apikey: 'mallory' } });
    await support.settled(controller, gateways);
    for (const [index, name] of Object.keys(ROUTES).entries())
      taken.push({ name, checked, micros: await microsPerRequest(`/r${index}`) });
  }
  agent.destroy();
  for (const name of Object.keys(ROUTES)) {
    const median = (checked: boolean): number =>
      percentile(
        taken.flatMap((one) => (one.name === name && one.checked === checked ? one.micros : [])),
        0.5,
      );
    record(`Kong's CPU for a request, ${name}, µs`, { 'no stranger': median(false), checked: median(true) });
  }
});
