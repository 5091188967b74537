// What one tenant's object can cost another, with no webhook to refuse it.
import { it, onTestFinished } from 'vitest';
import { deployGateways, namespace, sleep, startController, usesRealKong } from '../../test/cluster/harness/index.ts';
import type { KubeObject } from '../../test/cluster/harness/index.ts';
import {
  addBackend,
  moveBackend,
  served,
  settled,
  startWebCluster,
  timed,
  times,
} from '../../test/cluster/support/index.ts';
import { Dice } from '../../test/simulator/dice.ts';
import { attackFor, bystanders, TENANT } from '../tenants/hostile.ts';
import { costsOf, worstOf } from '../tenants/search.ts';
import { expectWithin, percentile, record, samples } from './results.ts';

/** `FIRST,COUNT`. */
const [FIRST = 1, COUNT = 150] = process.env['LOCKSTEP_SEEDS']?.split(',').map(Number) ?? [];
const BYSTANDERS = 100;
const WORST = 4;
const PARENT = 'default/kong';
const ON = usesRealKong ? '' : ' (stand-in)';

it.for(['traditional', 'traditional_compatible', 'expressions'] as const)('under %s', async (flavor) => {
  const worst = worstOf(
    await costsOf(
      times(COUNT, (i) => FIRST + i),
      flavor,
      BYSTANDERS,
    ),
    WORST,
  );

  const cluster = await startWebCluster(['kongupstreampolicies']);
  onTestFinished(() => cluster.stop());
  await cluster.api.applyAll(['shop', TENANT].map(namespace));
  await addBackend(cluster, 'shop/web');
  await cluster.api.createAll(bystanders(BYSTANDERS, PARENT) as KubeObject[]);
  const gateways = await deployGateways(cluster, { flavor });
  const controller = await startController(cluster, { env: { CONTROLLER_JOURNAL_DIR: '' } });
  await controller.waitReady();
  await settled(controller, gateways);

  let moves = 0;
  function changeEndpoint(): Promise<number> {
    const name = `moved-${moves++}`;
    return timed(() =>
      moveBackend(cluster, 'shop/web', name).then(() => served(gateways, '/', name, { headers: { host: 'r2.test' } })),
    );
  }
  // Changes follow each other without a break, here and below, so each one also waits for the end of the last push.
  const usual = percentile(await samples(15, changeEndpoint), 0.5);

  const rows = [];
  for (const cost of worst) {
    const { given = [], object } = attackFor(new Dice(cost.seed), PARENT) as {
      given?: KubeObject[];
      object: KubeObject;
    };
    await addBackend(cluster, `${TENANT}/web`);
    await cluster.api.applyAll(given);
    await sleep(500);
    await settled(controller, gateways);

    // Not by server-side apply, whose list of fields would take up the room.
    const { kind, metadata } = object;
    const old = await cluster.api.get(kind, `${TENANT}/${metadata['name']}`).catch(() => undefined);
    const edit = {
      ...object,
      metadata: { ...metadata, resourceVersion: old?.metadata['resourceVersion'], managedFields: [{}] },
    };
    await (old ? cluster.api.update(edit) : cluster.api.create(object));
    const taken = await samples(6, changeEndpoint);
    rows.push({
      ...cost,
      delayMs: Math.max(...taken) - usual,
      peakMb: Math.round(controller.memory().peakRss / 1e6),
    });
    await cluster.api.deleteAll([object, ...given]);
    await sleep(500);
    await settled(controller, gateways);
  }

  console.table(rows);
  const [delay, memory] = [
    `Longest delay by another tenant's object, ${flavor}, ms${ON}`,
    `Peak memory with such objects, ${flavor}, MB`,
  ];
  record(delay, { lockstep: Math.max(...rows.map(({ delayMs }) => delayMs)), usual });
  record(memory, { lockstep: controller.memory().peakRss / 1e6 });
  expectWithin(delay, () => 2000);
  expectWithin(memory, () => 500);
});
