// The real daemon, on an in-memory cluster with many routes. Its gateways are no servers: they take whatever is posted.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { readNodeFacts, withCompanion } from '../../src/adapters/kong/node-facts.ts';
import { configure } from '../../src/cli/configure.ts';
import { readFlags } from '../../src/cli/flags/index.ts';
import { BUILDING_BLOCKS } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { KongPort } from '../../src/model/ports/kong.ts';
import { startDaemon } from '../../src/runtime/index.ts';
import { MemoryCluster } from '../../src/sandbox/cluster/index.ts';
import { until } from '../../src/sandbox/demo/until.ts';
import { FOUNDATION, plugin, route, service, times } from '../../test/support/manifests.ts';

const [routes = 0, gateways = 0] = process.argv.slice(2).map(Number);
const SERVICES = 200;
const POST_MS = 300;
const EDIT_PERIOD_MS = 3000;
const COMPANION = process.argv.includes('with the plugin') && { protocol: 1, filters: true, extensions: true };

const FACTS = readNodeFacts({
  version: '3.9.3',
  plugins: { available_on_server: Object.fromEntries([...BUILDING_BLOCKS, 'key-auth'].map((name) => [name, {}])) },
  configuration: {
    database: 'off',
    router_flavor: 'expressions',
    untrusted_lua: 'sandbox',
    nginx_worker_processes: 1,
    proxy_listeners: [{ ip: '127.0.0.1', port: 80 }],
  },
});

function obliging(real: KongPort): KongPort {
  const hashes = new Map<string, string>();
  return {
    status: async ({ url }) => ({ ok: true, hash: hashes.get(url) }),
    describe: async () => (FACTS.ok && COMPANION ? { ok: true, facts: withCompanion(FACTS.facts, COMPANION) } : FACTS),
    render: (plan) => real.render(plan),
    async post({ url }, plan) {
      const rendering = real.render(plan);
      await sleep(POST_MS);
      hashes.set(url, rendering.hash);
      return { ok: true, verdict: 'loaded', rendering };
    },
    async delta({ url }, plan) {
      const rendering = real.render(plan);
      hashes.set(url, rendering.hash);
      return { ok: true, verdict: 'loaded', serving: true, rendering };
    },
    confirm: async () => ({ confirmed: true }),
    vet: async () => ({ ok: true, objections: [] }),
    survey: async () => ({ ok: true, listing: {} }),
    close: () => real.close(),
  };
}

const pods = times(gateways, (i) => ({ namespace: 'kong', name: `kong-${i + 1}`, uid: `uid-${i}` }));
const adminSlice: RawObject = {
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  metadata: { namespace: 'kong', name: 'admin', labels: { 'kubernetes.io/service-name': 'admin' } },
  addressType: 'IPv4',
  ports: [{ name: 'kong-admin-tls', port: 8444, protocol: 'TCP' }],
  endpoints: pods.map((pod, i) => ({
    addresses: [`127.1.${i >> 8}.${i & 255}`],
    conditions: { ready: true, serving: true },
    targetRef: { kind: 'Pod', ...pod },
  })),
};

/** One route in ten names a plugin that lacks its Secret, and is closed. */
const routeOf = (i: number, path = `/route-${i}`): RawObject =>
  route(`route-${i}`, { path, backend: `web-${i % SERVICES}`, plugins: i % 10 === 9 ? 'broken' : undefined });

const cluster = new MemoryCluster({ now: Date.now });
// As over a network, an answer comes in a later turn of the event loop.
cluster.intercept = () => nextTurn();
cluster.apply([
  ...FOUNDATION,
  ...pods.map((metadata) => ({ apiVersion: 'v1', kind: 'Pod', metadata, spec: {} })),
  adminSlice,
  plugin('broken', 'key-auth', { configFrom: { secretKeyRef: { name: 'absent', key: 'config' } } }),
  ...times(SERVICES, (i) => service(`web-${i}`)),
  ...times(routes, (i) => routeOf(i)),
]);

const flags = {
  'kong-admin-svc': 'kong/admin',
  'election-namespace': 'kong',
  // A machine that is busy enough could cost it the Lease while it loads.
  'force-leader-election': 'disabled',
  // The page does not read it, and writing it for every route is most of the start.
  'update-status': 'false',
  'health-probe-bind-address': 'off',
  'metrics-bind-address': 'off',
  'inspector-bind-address': '127.0.0.1:0',
  'log-level': 'error',
};
const options = configure(readFlags(flags, {}), {});
const daemon = await startDaemon({
  ...options,
  cluster: cluster.port(),
  kong: (vault) => obliging(options.kong(vault)),
});
process.once('disconnect', () => process.exit());

function isSettled(): boolean {
  const [fleet] = daemon.core.view().fleets;
  const serving = fleet?.gateways.filter(({ activity }) => activity === 'serving');
  return serving?.length === gateways;
}
await until('every gateway to serve', () => sleep(500).then(isSettled), {
  timeoutMs: 200_000,
});
console.log(`Loaded and pushed in ${process.uptime().toFixed(0)} s`);
let edits = 0;
if (!process.argv.includes('at rest')) setInterval(() => cluster.apply(routeOf(0, `/edit-${++edits}`)), EDIT_PERIOD_MS);
process.send?.(daemon.urls.inspector ?? '');
