import { expect, it, onTestFinished } from 'vitest';
import { waitFor, type Controller } from '../harness/index.ts';
import { addBackend, answerOf, consumer, credential, hashes, launchController, operate } from '../support/index.ts';
import { plugin, route, served, settled, startStack } from '../support/index.ts';

const ID = '--election-id=lockstep';
const LEASE = ['--election-lease-duration=5s', '--election-renew-deadline=4s', '--election-retry-period=200ms'];

it('a revoked key stays revoked through a pause and a rollback, and a killed leader changes nothing', async () => {
  const { cluster, gateways } = await startStack({ flavor: 'expressions' });
  onTestFinished(() => cluster.stop());
  const { api } = cluster;
  const keyOf = (name: string) => credential(name, 'key-auth', { key: name });
  const holders = ['ann', 'bob', 'cyd'];
  await addBackend(cluster, 'other');
  await api.applyAll([
    plugin('auth', 'key-auth'),
    route('api'),
    route('shop', { plugins: 'auth' }),
    ...holders.flatMap((name) => [keyOf(name), consumer(name, [name])]),
  ]);
  const launch = () => launchController(cluster, { args: LEASE, env: { CONTROLLER_ELECTION_ID: 'lockstep' } });
  let leader = await launch();
  await served(gateways, '/api', 'web');
  const ask = async (path: string, headers = {}) => answerOf(await gateways.proxy(gateways.pod(), path, { headers }));
  const answers = () => Promise.all([ask('/api'), ...holders.map((apikey) => ask('/shop', { apikey }))]);

  /** The route is deleted while no replica runs. */
  async function killLeader(): Promise<Controller> {
    await settled(leader, gateways);
    const [before, answered] = [await hashes(gateways), await answers()];
    await leader.stop('SIGKILL');
    await api.deleteAll([route('api')]);
    const next = await launch();
    await waitFor('the next leader', () => next.logs().some(({ msg }) => msg.startsWith('Leading')));
    await settled(next, gateways);
    expect([await hashes(gateways), await answers()]).toEqual([before, answered]);
    return next;
  }

  await operate(cluster, 'pause', ID, 'incident');
  await waitFor('the pause', () => leader.logs().some(({ msg }) => msg.startsWith('Paused')));
  await api.apply(credential('ann', 'key-auth', { key: 'renewed' }));
  await expect.poll(answers).toEqual(['web', 401, 'web', 'web']);
  leader = await killLeader();
  await api.apply(route('api'));
  await operate(cluster, 'resume', ID);

  await api.deleteAll([keyOf('bob')]);
  await api.apply(route('api', { backends: ['other'] }));
  await expect.poll(answers).toEqual(['other', 401, 401, 'web']);
  const { changes } = JSON.parse(await operate(cluster, 'history', ID, '--json'));
  expect(changes.find(({ key }) => key === 'HTTPRoute/default/api')).toMatchObject({
    fields: ['spec.rules[0].backendRefs[0].name: web -> other'],
    manager: expect.any(String),
  });
  expect(await operate(cluster, 'rollback', ID, '--to=0')).toContain('Served by');
  expect(await answers()).toEqual(['web', 401, 401, 'web']);
  expect(await operate(cluster, 'trace', ID, 'shop.test/api')).toMatch(
    /^Forwarded to default\/web.*\n.*has a paused edit/,
  );
  expect(await operate(cluster, 'status', ID)).toContain('Rolled back everything to change 0');
  expect(await operate(cluster, 'explain', ID, 'HTTPRoute/default/api')).toContain('has a paused edit');
  await api.deleteAll([consumer('cyd', [])]);
  await expect.poll(answers).toEqual(['web', 401, 401, 401]);
  leader = await killLeader();

  await operate(cluster, 'resume', ID);
  await expect.poll(answers).toEqual([404, 401, 401, 401]);
});
