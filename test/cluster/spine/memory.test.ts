import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { gatewayClass, mapConcurrently, secret, startCluster, type Controller } from '../harness/index.ts';
import {
  FULL_SIZE,
  gatewaysForTest,
  launchController,
  printFigures,
  timed,
  TLS_HOST,
  tlsGateway,
  waitForCertificate,
} from '../support/index.ts';

const MB = 1e6;
const BOUND_MB = 50;
const SECRETS = 4000;
// The bound pays for the number of Secrets and none of their size, so the quick run keeps the number and the bound.
// Its large ones still come to 200 MB, and are listed together: keeping them, or one page of them, would show.
const LARGE = FULL_SIZE ? SECRETS : 400;

it(`F24: grows by under 50 MB at peak for 4,000 unrelated Secrets, ${LARGE} of them of 500 KB`, async () => {
  const cluster = await startCluster({ crds: ['gatewayclasses', 'gateways', 'httproutes'] });
  await cluster.api.createAll([gatewayClass(), ...(await tlsGateway())]);
  const gateways = await gatewaysForTest(cluster);
  const peakMb = (controller: Controller): number => controller.memory().peakRss / MB;
  /** A new certificate is served only once every Secret before it has been seen. */
  const renewCertificate = async (controller: Controller): Promise<void> => {
    await controller.waitReady();
    await gateways.waitReady();
    const hash = await gateways.hash(gateways.pod());
    await cluster.api.applyAll(await tlsGateway());
    await expect.poll(() => gateways.hash(gateways.pod())).not.toBe(hash);
    await waitForCertificate(gateways.pod(), TLS_HOST);
  };

  const watching = await launchController(cluster);
  await renewCertificate(watching);
  const baselineMb = peakMb(watching);

  // Random, as a Helm release is compressed already.
  const release = randomBytes(375_000).toString('base64');
  const indexes = Array.from({ length: SECRETS }, (_, index) => index);
  await mapConcurrently(indexes, 8, async (index) => {
    const name = `sh.helm.release.v1.app-${String(index).padStart(4, '0')}.v1`;
    const data = { release: index < LARGE ? release : release.slice(0, 100) };
    await cluster.api.create(secret({ name, type: 'helm.sh/release.v1', data }));
  });
  await renewCertificate(watching);
  const whileWatchingMb = peakMb(watching) - baselineMb;
  await watching.stop();

  const starting = await launchController(cluster);
  const startMs = await timed(() => starting.waitReady());
  await renewCertificate(starting);
  const atStartMb = peakMb(starting) - baselineMb;

  const rounded = Object.entries({ baselineMb, whileWatchingMb, atStartMb }).map(([name, mb]) => [
    name,
    Math.round(mb),
  ]);
  printFigures({ ...Object.fromEntries(rounded), startMs });
  expect(whileWatchingMb).toBeLessThan(BOUND_MB);
  expect(atStartMb).toBeLessThan(BOUND_MB);
}, 1_200_000);
