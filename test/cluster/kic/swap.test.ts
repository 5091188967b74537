// Real KIC and Lockstep take turns on one real Kong, sharing the Lease as in a rolling update of KIC's chart.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { needRealKong } from '../../support/needs.ts';
import { sleep, startCluster, waitFor, type Cluster } from '../harness/index.ts';
import { controllerForTest, gatewaysForTest, printFigures } from '../support/index.ts';
import { applyEstate, DIFFERING_REQUESTS, REQUESTS } from './estate.ts';
import { needKic, startKic } from './kic.ts';
import { answersOf, entitiesOn, isLockstepServing, keepAsking, QUIET_MS, type Identity } from './observe.ts';

/** The entities that only one of the two has, or that differ in id or tags. The manual explains each. */
const KNOWN_DIFFERENCES: Record<string, RegExp> = {
  'the marker route': /lockstep-marker/,
  'HTTPRoutes share the upstreams of their Services': /^(upstreams|targets .* of) (httproute\.|routed\.|\S+\.split$)/,
  'a missing Service has no Kong service or upstream':
    /^(services default\.absent\.80|upstreams absent\.default\.80\.svc)$/,
  "KIC's server names get a random id": /^snis /,
  'a backend of weight 0 does not count for the tags': /^services httproute\.default\.split\.0$/,
  'a wildcard host gets a route with which to outrank a pattern on no host': /^routes default\.wild\..*~/,
  'a route whose plugin is missing is closed': /^plugins request-termination on default\.unguarded\./,
  'a plugin made from a filter or a rewrite has an id and tags':
    /^plugins request-transformer on (default\.moved\.|httproute\.default\.site\.)/,
};

let started: Promise<Cluster> | undefined;

async function startEstate(): Promise<Cluster> {
  const cluster = await startCluster();
  await applyEstate(cluster);
  return cluster;
}

function compare(theirs: Record<string, Identity>, ours: Record<string, Identity>) {
  const names = [...new Set([...Object.keys(theirs), ...Object.keys(ours)])];
  const differing = names.filter((name) => !isDeepStrictEqual(theirs[name], ours[name]));
  const unexplained = differing
    .filter((name) => !Object.values(KNOWN_DIFFERENCES).some((pattern) => pattern.test(name)))
    .map((name) => ({ name, kic: theirs[name], lockstep: ours[name] }));
  return { equal: names.length - differing.length, differing: differing.length, unexplained };
}

test.for(['traditional', 'traditional_compatible', 'expressions'] as const)(
  'under %s, KIC to Lockstep and back keeps names, ids and answers, and fails no request',
  async (flavor, context) => {
    const kicPath = needKic(context);
    needRealKong(context);
    const cluster = await (started ??= startEstate());
    const gateways = await gatewaysForTest(cluster, { flavor, gate: false });
    const [pod] = await gateways.waitListening();
    const env = {
      CONTROLLER_ELECTION_ID: randomUUID(),
      CONTROLLER_ELECTION_NAMESPACE: 'default',
      CONTROLLER_FEATURE_GATES: 'RewriteURIs=true',
    };
    const outcomes = async (expected: Record<string, string>) => {
      const answers = await answersOf(pod, Object.keys(expected));
      return Object.fromEntries(Object.entries(answers).map(([request, { outcome }]) => [request, outcome]));
    };
    const observe = async () => {
      await sleep(QUIET_MS);
      return { entities: await entitiesOn(gateways, pod), answers: await answersOf(pod, Object.keys(REQUESTS)) };
    };

    const kic = startKic(cluster, kicPath, env);
    await expect.poll(() => outcomes(REQUESTS), { timeout: 120_000, interval: 1000 }).toEqual(REQUESTS);
    const underKic = await observe();

    const there = keepAsking(pod, REQUESTS);
    const lockstep = await controllerForTest(cluster, { env });
    kic.signal('SIGTERM');
    await waitFor('Lockstep to take over', () => isLockstepServing(gateways, pod));
    // The marker comes with the first of several staged pushes.
    const isStaged = async () => (await gateways.admin(pod, '/services/lockstep.parking')).status === 200;
    await waitFor('the staged pushes to end', async () => !(await isStaged()));
    const underLockstep = await observe();
    const differing = await outcomes(DIFFERING_REQUESTS);

    const back = keepAsking(pod, REQUESTS);
    const toLockstep = await there.stop();
    startKic(cluster, kicPath, env);
    await lockstep.stop();
    await waitFor('KIC to take over', async () => !(await isLockstepServing(gateways, pod)));
    const underKicAgain = await observe();
    const toKic = await back.stop();

    const { unexplained, ...entities } = compare(underKic.entities, underLockstep.entities);
    printFigures({ entities, answers: Object.keys(REQUESTS).length, toLockstep, toKic });
    expect.soft(unexplained).toEqual([]);
    expect.soft(underLockstep.answers).toEqual(underKic.answers);
    expect.soft(differing).toEqual(DIFFERING_REQUESTS);
    expect.soft(underKicAgain.answers).toEqual(underKic.answers);
    expect.soft({ toLockstep: toLockstep.wrong, toKic: toKic.wrong }).toEqual({ toLockstep: {}, toKic: {} });
  },
);
