import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { GatewayView } from '../../../src/model/view.ts';
import { customPlugin } from '../../support/custom-plugin.ts';
import { namespace, sleep, waitFor, type Cluster, type Controller, type Gateways, type Pod } from '../harness/index.ts';
import { newFolder } from '../harness/network.ts';
import {
  addBackend,
  answerOf,
  answers,
  applyForTest,
  conditionIn,
  controllerForTest,
  fleetOf,
  moveBackend,
  plugin,
  pushes,
  route,
  routeCondition,
  rule,
  served,
  settled,
  startStack,
  warningsOn,
} from '../support/index.ts';

let cluster: Cluster;
let gateways: Gateways;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ replicas: 2, env: customPlugin(newFolder(), 'house-rule') }));
  await cluster.api.createAll([namespace('careful'), namespace('careless')]);
  for (const ref of ['careful/web', 'careless/web']) await addBackend(cluster, ref);
});

describe("one team's mistakes", () => {
  const sound = [
    route('careless/regex'),
    plugin('careless/limit', 'rate-limiting', { minute: 100_000 }),
    route('careless/limited', { plugins: 'limit' }),
    route('careless/also-limited', { rules: [rule('/also-limited', 'limit')] }),
    route('careless/unknown'),
    plugin('careless/typo', 'key-atuh'),
  ];
  const mistakes = [
    route('careless/regex', { rules: [rule('~/regex(?=ahead)')] }),
    plugin('careless/limit', 'rate-limiting', { minute: 'many' }),
    route('careless/unknown', { plugins: 'typo' }),
  ];
  // The routes of a retained plugin are served as written, so they are told but not held.
  const AFFECTED = [
    { kind: 'HTTPRoute', name: 'also-limited', says: /KongPlugin.+limit.+config\.minute.+a number/ },
    { kind: 'HTTPRoute', name: 'limited', says: /KongPlugin.+limit.+config\.minute.+a number/ },
    { kind: 'HTTPRoute', name: 'regex', state: 'retained', says: /invalid (paths|spec\.rules).+(regex|look-around)/s },
    { kind: 'HTTPRoute', name: 'unknown', state: 'closed', says: /KongPlugin.+typo.+key-atuh/ },
    { kind: 'KongPlugin', name: 'limit', state: 'retained', says: /^invalid config\.minute: expected a number/ },
    { kind: 'KongPlugin', name: 'typo', state: 'closed', says: /^invalid (name|plugin): .*key-atuh/ },
  ];

  async function heldBy(controller: Controller): Promise<object[]> {
    const { samples } = await controller.metrics();
    return samples
      .filter(({ name }) => name === 'lockstep_object_held_since_timestamp_seconds')
      .map(({ labels }) => labels);
  }

  async function makeMistakes(): Promise<Controller> {
    await applyForTest(cluster, sound);
    const controller = await controllerForTest(cluster);
    await settled(controller, gateways);
    await gateways.waitReady();
    await cluster.api.applyAll(mistakes);
    await expect
      .poll(() => heldBy(controller))
      .toMatchObject(
        AFFECTED.flatMap(({ kind, name, state }) => (state ? { namespace: 'careless', kind, name, state } : [])),
      );
    await settled(controller, gateways);
    return controller;
  }

  it('are told once, with the field and the reason, on the object and on each dependant (F12)', async () => {
    const controller = await makeMistakes();
    const told = () => Promise.all(AFFECTED.map(({ kind, name }) => warningsOn(cluster, kind, `careless/${name}`)));
    await expect
      .poll(told)
      .toMatchObject(AFFECTED.map(({ says }) => [{ message: expect.stringMatching(says), count: 1 }]));
    const first = await told();
    expect(first[4]?.[0]?.['reason']).toBe('KongConfigurationApplyFailed');

    for (const name of ['one', 'two', 'three']) {
      await applyForTest(cluster, [route(`careful/${name}`)]);
      await routeCondition(cluster, `careful/${name}`, 'Programmed', 'True');
    }
    await settled(controller, gateways);
    expect(await told()).toEqual(first);
    expect(await cluster.api.list('Event', { namespace: 'careful' })).toEqual([]);
    expect(conditionIn((await cluster.api.get('KongPlugin', 'careless/limit'))['status'], 'Programmed')).toMatchObject({
      status: 'False',
      message: expect.stringContaining('config.minute'),
    });

    await cluster.api.apply(plugin('careless/limit', 'rate-limiting', { hour: 'few' }));
    for (const [kind, ref] of [
      ['KongPlugin', 'careless/limit'],
      ['HTTPRoute', 'careless/limited'],
    ] as const) {
      await expect
        .poll(async () => (await warningsOn(cluster, kind, ref)).map((event) => event['message']))
        .toContainEqual(expect.stringContaining('config.hour'));
    }
  });

  it('hold back no other route, endpoint or new gateway, and a fix ends fallback (F12)', async () => {
    const controller = await makeMistakes();
    await applyForTest(cluster, [route('careful/shipped')]);
    await served(gateways, '/shipped', 'careful/web');
    await moveBackend(cluster, 'careful/web', 'moved');
    await served(gateways, '/shipped', 'moved');

    await gateways.scale(3);
    await gateways.waitReady();
    expect(await answers(gateways, '/shipped')).toEqual(['moved']);
    for (const path of ['/regex', '/limited', '/also-limited']) {
      expect(await answers(gateways, path), path).toEqual(['careless/web']);
    }
    expect(await answers(gateways, '/unknown')).toEqual([500]);

    await cluster.api.applyAll(sound);
    await served(gateways, '/unknown', 'careless/web');
    await expect.poll(() => heldBy(controller)).toEqual([]);
    expect((await controller.inspector('/debug/config/fallback')).json()).toEqual({ status: 'not-triggered' });
    for (const name of ['regex', 'limited', 'unknown']) {
      await routeCondition(cluster, `careless/${name}`, 'Programmed', 'True');
    }
  });
});

describe('a gateway that differs from the fleet', () => {
  async function shown(controller: Controller, { name: gateway }: Pod) {
    const metrics = await controller.metrics();
    const info = metrics.samples.find(
      ({ name, labels }) => name === 'lockstep_gateway_info' && labels['gateway'] === gateway,
    );
    const view: GatewayView | undefined = (await fleetOf(controller)).gateways.find(({ name }) => name === gateway);
    return {
      wanted: info?.labels['wanted_hash'],
      running: info?.labels['running_hash'],
      seconds: metrics.sum('lockstep_gateway_divergence_seconds', { gateway }),
      failed: metrics.sum('lockstep_pushes_total', { gateway, outcome: 'failed' }),
      rejected: metrics.sum('lockstep_pushes_total', { gateway, outcome: 'rejected' }),
      view,
    };
  }

  async function startFleet(args: string[] = []): Promise<Controller> {
    await gateways.scale(3);
    await gateways.waitForPods();
    const controller = await controllerForTest(cluster, { args });
    await gateways.waitReady();
    await settled(controller, gateways);
    return controller;
  }

  it('shows with both hashes, for how long, and as a transport error when it hangs (F28)', async () => {
    const controller = await startFleet(['--proxy-timeout-seconds=4']);
    const [healthy, hung] = [gateways.pod(0), gateways.pod(2)];
    const old = await gateways.hash(hung);
    hung.container().freeze();
    onTestFinished(() => hung.container().thaw());
    const changedAt = Date.now();
    await applyForTest(cluster, [route('missed')]);

    await waitFor('the hang to be noticed', async () => (await shown(controller, hung)).view?.lastError);
    await waitFor('the route', async () => answerOf(await gateways.proxy(healthy, '/missed')) === 'web');
    const wanted = await gateways.hash(healthy);
    await expect
      .poll(() => shown(controller, healthy))
      .toMatchObject({ wanted, running: wanted, seconds: 0, failed: 0, view: { runningHash: wanted } });
    const first = await shown(controller, hung);
    expect(first).toMatchObject({ wanted, running: old, rejected: 0 });
    expect(first.view).toMatchObject({ wantedHash: wanted, runningHash: old, lastError: { kind: 'transport' } });
    expect(first.view?.differsSince).toBeGreaterThanOrEqual(changedAt);
    await sleep(1000);
    expect((await shown(controller, hung)).seconds).toBeGreaterThan(first.seconds + 0.9);
    expect((await fleetOf(controller)).holds).toEqual([]);

    hung.container().thaw();
    await expect.poll(() => shown(controller, hung)).toMatchObject({ wanted, running: wanted, seconds: 0 });
  });

  /** Starts a rollout that sticks at its first pod, and returns that pod. */
  async function oddPod(env: Record<string, string>): Promise<Pod> {
    const fleet = gateways.pods();
    await gateways.startRollout(env);
    onTestFinished(async () => {
      await cluster.kubectl(['rollout', 'undo', 'deployment/kong']);
      await gateways.waitReady();
    });
    return waitFor('a new pod', () => gateways.pods().find((pod) => !fleet.includes(pod)));
  }

  it('shows failed pushes, and blames no object, when it cannot take a body of that size (F19, F28)', async () => {
    const controller = await startFleet();
    const odd = await oddPod({ KONG_NGINX_ADMIN_CLIENT_MAX_BODY_SIZE: '100' });

    await expect.poll(async () => (await shown(controller, odd)).failed).toBeGreaterThan(1);
    const state = await shown(controller, odd);
    const wanted = await gateways.hash(gateways.pod(0));
    expect(state).toMatchObject({ wanted, running: '', rejected: 0, view: { lastError: { kind: 'transport' } } });
    expect(state.seconds).toBeGreaterThan(0);
    expect((await fleetOf(controller)).holds).toEqual([]);
  });

  it('shows as a rejection when it lacks a plugin that the others serve (F28)', async () => {
    await applyForTest(cluster, [plugin('house-rule', 'house-rule'), route('custom', { plugins: 'house-rule' })]);
    const controller = await startFleet();
    const fleet = gateways.pods();
    const odd = await oddPod({ KONG_PLUGINS: 'bundled' });

    await expect
      .poll(() => shown(controller, odd))
      .toMatchObject({
        wanted: await gateways.hash(gateways.pod(0)),
        running: '',
        failed: 0,
        view: {
          activity: 'incompatible',
          lastError: { kind: 'rejection', message: expect.stringContaining('house-rule') },
        },
      });
    const { seconds, rejected } = await shown(controller, odd);
    expect(seconds).toBeGreaterThan(0);
    expect(rejected).toBeGreaterThan(0);
    expect(odd.ready).toBe(false);
    expect((await pushes(controller, gateways, 'rejected')).slice(0, 3)).toEqual([0, 0, 0]);
    for (const pod of fleet) expect(answerOf(await gateways.proxy(pod, '/custom'))).toBe('web');
  });
});
