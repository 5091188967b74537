// Real KIC and Lockstep each configure a real Kong from the same objects, and both Kongs are sent the same requests.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { times } from '../../support/manifests.ts';
import { needRealKong } from '../../support/needs.ts';
import { visit } from '../../support/visit.ts';
import { gateway, gatewayClass, sleep, startCluster, startEcho, waitFor } from '../harness/index.ts';
import type { Cluster, Gateways, Pod } from '../harness/index.ts';
import { controllerForTest, gatewaysForTest, printFigures } from '../support/index.ts';
import { differingFacts, explain, type Case, type Seen } from './differences.ts';
import { needKic, startKic } from './kic.ts';
import { QUIET_MS } from './observe.ts';
import { BACKENDS, randomSet, type RandomSet, type Request } from './random-sets.ts';

const GUIDE = new URL('../../../docs/migrating-from-kic.md', import.meta.url);
const SETS = Number(process.env['SETS'] ?? 300);
const FIRST_SEED = Number(process.env['SEED'] ?? 1);
/** These differ from one request or node to the next, or follow from the rest. */
const VOLATILE = /^(date|content-length|x-kong-.*(latency|request-id)|kong-.*|.*ratelimit-(reset|remaining.*))$/;

let started: Promise<{ cluster: Cluster; sets: RandomSet[] }> | undefined;

async function startSets() {
  const cluster = await startCluster();
  const backends = Object.fromEntries(
    await Promise.all(BACKENDS.map(async (name) => [name, await startEcho(cluster, name)])),
  );
  const sets = times(SETS, (index) => randomSet(FIRST_SEED + index, backends));
  const allowedRoutes = { namespaces: { from: 'All' } };
  const listeners = [{ name: 'http', protocol: 'HTTP', port: 80, allowedRoutes }];
  await cluster.api.applyAll([gatewayClass(), gateway({ listeners }), ...sets.map(({ objects }) => objects[0])]);
  await cluster.api.applyAll(sets.flatMap(({ objects }) => objects.slice(1)));
  return { cluster, sets };
}

const steady = (headers: object): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !VOLATILE.test(name)));

async function seenAt(pod: Pod, { line, headers }: Request): Promise<Seen> {
  const node = { proxyUrl: pod.url(8000, ''), proxyTlsUrl: pod.url(8443, '', 'https') };
  const answer = await visit(node, line, { ...headers, 'kong-debug': '1' });
  const echo = answer.body.startsWith('{"pod"') ? JSON.parse(answer.body) : undefined;
  const sent = echo && Object.entries(steady(echo.headers)).map(([name, value]) => [`sent ${name}`, value]);
  return {
    route: String(answer.headers['kong-route-name'] ?? ''),
    facts: {
      status: String(answer.status),
      ...steady(answer.headers),
      ...(echo && { backend: echo.pod, 'sent request': `${echo.method} ${echo.url}`, ...Object.fromEntries(sent) }),
    },
  };
}

/** KIC pushes as it learns of objects. Lockstep's staged pushes park routes on a disabled service until their turn. */
async function atRest(gateways: Gateways, pod: Pod): Promise<void> {
  async function list(path: string): Promise<any[]> {
    const { data, next } = (await gateways.admin(pod, path)).json();
    return [...Object.values(data), ...(next ? await list(next) : [])];
  }
  const counts = () =>
    Promise.all(['routes', 'plugins', 'key-auths'].map(async (name) => (await list(`/${name}?size=1000`)).length));
  const isSteady = async (): Promise<boolean> => {
    const before = await counts();
    const isParking = (await list('/services?size=1000')).some(({ enabled }) => !enabled);
    await sleep(3 * QUIET_MS);
    return !isParking && !before.includes(0) && isDeepStrictEqual(before, await counts());
  };
  await waitFor('a steady configuration', isSteady, { timeoutMs: 240_000 });
}

test.for(['traditional', 'traditional_compatible', 'expressions'] as const)(
  'under %s, random manifests are served as by KIC, but for what the migration guide lists',
  { timeout: 900_000 },
  async (flavor, context) => {
    const kicPath = needKic(context);
    needRealKong(context);
    const { cluster, sets } = await (started ??= startSets());
    const options = { flavor, gate: false, env: { KONG_ALLOW_DEBUG_HEADER: 'on', KONG_NGINX_WORKER_PROCESSES: '1' } };
    const fleets = await Promise.all(['kong', 'ours'].map((name) => gatewaysForTest(cluster, { ...options, name })));
    const pods = await Promise.all(fleets.map(async (fleet) => (await fleet.waitListening())[0]));
    const env = () => ({
      CONTROLLER_ELECTION_ID: randomUUID(),
      CONTROLLER_ELECTION_NAMESPACE: 'default',
      CONTROLLER_FEATURE_GATES: 'RewriteURIs=true',
    });
    const kicProcess = startKic(cluster, kicPath, env());
    // KIC reads the status that it writes.
    const controller = await controllerForTest(cluster, {
      env: { ...env(), CONTROLLER_KONG_ADMIN_SVC: 'default/ours-admin', CONTROLLER_UPDATE_STATUS: 'false' },
    });
    await Promise.all(fleets.map((fleet, index) => atRest(fleet, pods[index])));
    await kicProcess.kill();
    await sleep(2 * QUIET_MS);

    const told = controller.process.stderr().matchAll(/"object":"\w+\/([^"]+)".*cannot be made to rank/g);
    const unranked = Array.from(told, ([, name]) => name);
    const cases: Case[] = [];
    for (const set of sets) {
      for (const request of set.requests) {
        const [kic, lockstep] = await Promise.all(pods.map((pod) => seenAt(pod, request)));
        cases.push({ flavor, set, request, kic, lockstep, unranked });
      }
    }
    const differing = cases.filter((one) => differingFacts(one).length > 0);
    const unexplained = differing.filter((one) => !explain(one));
    const rows = differing.flatMap((one) => explain(one) ?? []);
    const byRow = Object.fromEntries(rows.map((row) => [row, rows.filter((other) => other === row).length]));
    const routed = cases.filter(({ kic }) => kic.route).length;
    printFigures({ sets: SETS, requests: cases.length, routed, differing: differing.length, byRow });
    expect(routed).toBeGreaterThan(cases.length / 3);
    expect(unexplained.map(({ request, kic, lockstep }) => ({ request, kic, lockstep }))).toEqual([]);
    for (const row of Object.keys(byRow)) expect(readFileSync(GUIDE, 'utf8')).toContain(`| ${row} `);
  },
);
