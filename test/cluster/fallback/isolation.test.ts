import { beforeAll, describe, expect, it } from 'vitest';
import { mapConcurrently, sleep, type Cluster, type Controller, type Gateways } from '../harness/index.ts';
import {
  answerOf,
  answers,
  applyForTest,
  controllerForTest,
  fleetOf,
  moveBackend,
  printFigures,
  pushes,
  route,
  served,
  settled,
  startStack,
  times,
} from '../support/index.ts';
import { BREAKAGES } from './breakages.ts';

const BYSTANDERS = times(1000 - BREAKAGES.length, (index) => `route-${index}`);

let cluster: Cluster;
let gateways: Gateways;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ replicas: 2 }));
  await cluster.api.createAll(BYSTANDERS.map((name) => route(name)));
});

async function blamedBy(controller: Controller): Promise<string[]> {
  const { brokenObjects = [] } = (await controller.inspector('/debug/config/fallback')).json();
  return brokenObjects.map(({ kind, namespace, name }: any) => `${kind} ${namespace}/${name}`).sort();
}

/** Starts from the sound objects, breaks them all together, and waits until that has played out. */
async function breakAll(args: string[]): Promise<{ controller: Controller; tookMs: number }> {
  await moveBackend(cluster, 'web', 'web');
  await cluster.api.applyAll(BREAKAGES.flatMap(({ sound }) => sound));
  const controller = await controllerForTest(cluster, { args: ['--update-status=false', ...args] });
  await settled(controller, gateways);
  await gateways.waitReady();
  expect(await blamedBy(controller)).toEqual([]);
  for (const { name, before } of BREAKAGES) expect(await answers(gateways, `/${name}`), name).toEqual([before]);

  const start = Date.now();
  await Promise.all(BREAKAGES.map(({ edit }) => cluster.api.apply(edit)));
  await expect.poll(() => blamedBy(controller)).toEqual(BREAKAGES.map(({ culprit }) => culprit).sort());
  await settled(controller, gateways);
  return { controller, tookMs: Date.now() - start };
}

async function expectIsolated({ controller, tookMs }: Awaited<ReturnType<typeof breakAll>>): Promise<void> {
  await applyForTest(cluster, [route('newcomer')]);
  await served(gateways, '/newcomer', 'web');

  const faults = (await settled(controller, gateways)).holds.flatMap((hold) => hold.faults);
  const foundByKong = new Set(faults.filter(({ kind }) => kind === 'rejected').map(({ culprit }) => culprit)).size;
  const rejected = await pushes(controller, gateways, 'rejected');
  printFigures({ foundByKong, rejectedPushesPerNode: rejected, tookMs });
  expect(new Set(BREAKAGES.map(({ culprit }) => culprit)).size).toBe(20);
  expect(foundByKong).toBeGreaterThanOrEqual(15);
  expect(Math.max(...rejected)).toBeLessThanOrEqual(3);

  for (const { name, after } of BREAKAGES) expect(await answers(gateways, `/${name}`), name).toEqual([after]);
  const replies = await mapConcurrently(BYSTANDERS, 8, (name) => gateways.proxy(gateways.pod(), `/${name}`));
  expect(new Set(replies.map(answerOf))).toEqual(new Set(['web']));
}

async function expectOnePushPerEndpointChange(controller: Controller): Promise<void> {
  const before = await pushes(controller, gateways);
  const added = async () => (await pushes(controller, gateways)).map((count, index) => count - (before[index] ?? 0));

  for (const change of [1, 2, 3]) {
    await moveBackend(cluster, 'web', `web-${change}`);
    for (const path of ['/route-0', '/wrong-type', '/regex']) await served(gateways, path, `web-${change}`);
    await settled(controller, gateways);
    expect(await added()).toEqual([change, change]);
  }
  // Longer than a probe interval, after which a needless repair would show.
  await sleep(2500);
  printFigures({ pushesPerNode: await added() });
  expect(await added()).toEqual([3, 3]);
  expect((await fleetOf(controller)).isolating).toBe('fallback');
}

describe('among 1,000 routes, 20 objects broken at once are isolated in at most 3 rejected pushes (F12)', () => {
  it('without vetting', async () => {
    await expectIsolated(await breakAll(['--vet-limit=0']));
  });

  it('with vetting, after which an endpoint change costs exactly one push per node (F18, F19)', async () => {
    const broken = await breakAll([]);
    await expectIsolated(broken);
    await expectOnePushPerEndpointChange(broken.controller);
  });
});
