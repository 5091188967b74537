// What the journal costs the daemon, and how fast it replays. The cost is CPU time; replay wants an idle machine.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildId } from '../scripts/build-id.mjs';
import { journalFiles, journalFolder } from '../src/adapters/journal/index.ts';
import { readNodeFacts } from '../src/adapters/kong/node-facts.ts';
import { configure } from '../src/cli/configure.ts';
import { readFlags } from '../src/cli/flags/index.ts';
import { Recorder } from '../src/journal/index.ts';
import { History } from '../src/query/index.ts';
import { Core } from '../src/machines/core.ts';
import type { Outcome } from '../src/model/failure.ts';
import { BUILDING_BLOCKS } from '../src/model/plan.ts';
import type { RawObject } from '../src/model/ports/cluster.ts';
import type { KongPort, NodeAddress } from '../src/model/ports/kong.ts';
import { BUILD } from '../src/runtime/journal/build.ts';
import { DiskWriter } from '../src/runtime/journal/disk-writer.ts';
import { Shell } from '../src/runtime/shell.ts';
import { MemoryCluster } from '../src/sandbox/cluster/index.ts';
import { VirtualClock } from '../test/simulator/clock.ts';
import { Vault } from '../src/streams/index.ts';
import { FOUNDATION, route, service, times } from '../test/support/manifests.ts';

const { values } = parseArgs({
  options: { routes: { type: 'string', default: '1000' }, inputs: { type: 'string', default: '100000' } },
});
const [routes, inputs] = [Number(values.routes), Number(values.inputs)];
if (!(routes >= 10 && inputs >= 1)) throw new Error('--routes must be at least 10, and --inputs at least 1');
const services = Math.floor(routes / 10);
const GATEWAYS = times(3, (i) => `http://127.0.0.${i + 1}:8001`);
const POST_MS = 200;

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

type Call = () => Promise<Outcome>;

/** In a process of its own, so that its CPU time is not counted. It reads each request, and says yes. */
const SINK = `
  const answer = (request, response) => response.writeHead(request.method === 'GET' ? 200 : 201).end('{}');
  const server = require('node:http').createServer((...call) => call[0].resume().on('end', () => answer(...call)));
  server.listen(0, '127.0.0.1', () => process.send(server.address().port));
  process.on('disconnect', () => process.exit());
`;

/** Nodes that take whatever they are sent. Each post and probe is also queued for the real adapter to make. */
function willingKong(clock: VirtualClock, admin: KongPort, sink: NodeAddress, calls: Call[]): KongPort {
  const hashes = new Map<string, string>();
  const after = <const T>(ms: number, answer: T): Promise<T> => clock.sleep(ms).then(() => answer);
  const facts = readNodeFacts({
    version: '3.9.3',
    plugins: { available_on_server: Object.fromEntries(BUILDING_BLOCKS.map((name) => [name, {}])) },
    configuration: { database: 'off', router_flavor: 'expressions', proxy_listeners: [{ ip: '127.0.0.1', port: 80 }] },
  });
  return {
    status({ url }) {
      calls.push(() => admin.status(sink, new AbortController().signal));
      return after(1, { ok: true, hash: hashes.get(url) });
    },
    describe: () => after(1, facts),
    survey: () => after(1, { ok: true, listing: {} }),
    vet: () => after(2, { ok: true, objections: [] }),
    confirm: () => after(POST_MS, { confirmed: true }),
    render: (plan) => admin.render(plan),
    post({ url }, plan, options) {
      const rendering = admin.render(plan);
      calls.push(() => admin.post(sink, plan, options, new AbortController().signal));
      hashes.set(url, rendering.hash);
      return after(POST_MS, { ok: true, verdict: 'loaded', rendering });
    },
    close: () => admin.close(),
  };
}

function endpoints(index: number, edit: number): RawObject {
  const name = `app-${index % services}`;
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { namespace: 'default', name, labels: { 'kubernetes.io/service-name': name } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 8080, protocol: 'TCP' }],
    endpoints: times(3, (pod) => ({ addresses: [`127.${pod + 1}.${(edit >> 8) % 256}.${edit % 256}`] })),
  };
}

const routeAt = (index: number, edit: number): RawObject =>
  route(`r-${index % routes}`, { path: `/r${index % routes}/v${edit}`, backend: `app-${(index % routes) % services}` });

/** Each second one Service's endpoints move, and every tenth a route is edited. */
async function record(path: string, sink: NodeAddress) {
  const clock = new VirtualClock();
  const cluster = new MemoryCluster({ now: () => clock.now() });
  const backends = times(services, (i) => [service(`app-${i}`), endpoints(i, 0)]).flat();
  cluster.apply([...FOUNDATION, ...backends, ...times(routes, (i) => routeAt(i, 0))]);
  const flags = readFlags({ 'kong-admin-url': GATEWAYS.join(), 'log-level': 'error' }, {});
  const { settings, log, kong: adapter } = configure(flags, { POD_NAME: 'bench', POD_NAMESPACE: 'kong' });
  const [core, vault] = [new Core(settings), new Vault(Buffer.from('bench'))];
  const fail = (error: unknown): never => {
    throw error;
  };
  const calls: Call[] = [];
  const kong = willingKong(clock, adapter(vault), sink, calls);
  const shell = new Shell({ settings, core, cluster: cluster.port(), kong, vault, clock, log, onCrash: fail });
  const [recorder, history] = [new Recorder({ settings, core, build: { ...BUILD, id: buildId() } }), new History()];
  const disk = { folder: journalFolder(path), bytes: Infinity, onError: fail, onGap: fail };
  const writer = new DiskWriter({ recorder, clock: new VirtualClock(), ...disk });

  const spent = { memory: 0, disk: 0, all: -cpuSeconds() };
  shell.observe((input, commands) => {
    // Reading the clock costs about as much as recording a step, so that is measured too, and taken out.
    const [before, began] = [cpuSeconds(), cpuSeconds()];
    history.observe(recorder.record(input, commands), input, commands);
    spent.memory += cpuSeconds() - began - (began - before);
    spent.all -= 3 * (began - before);
  });
  shell.input({ type: 'started' });
  for (let second = 1; recorder.seq < inputs; second++) {
    await clock.advance(1000, () => false);
    cluster.apply(second % 10 === 0 ? [endpoints(second, second), routeAt(second, second)] : endpoints(second, second));
    for (const outcome of await Promise.all(calls.splice(0).map((call) => call())))
      if (!outcome.ok) fail(new Error(outcome.message));
    spent.disk -= cpuSeconds();
    await writer.flush();
    spent.disk += cpuSeconds();
  }
  spent.all += cpuSeconds();
  shell.close();
  kong.close();
  await writer.close('stopped');
  return { spent, steps: recorder.seq, revisions: core.view().fleets[0]?.revision, heldBytes: recorder.bytes };
}

/** By the clock, from the start of the command to its end. */
function replaySeconds(dist: string, ...args: string[]): string {
  const began = performance.now();
  const said = execFileSync(process.execPath, [join(dist, 'lockstep.js'), 'replay', '--json', ...args]);
  const [{ verified, threads }] = JSON.parse(said.toString()).runs;
  if (verified < inputs) throw new Error(`only ${verified} steps replayed identically`);
  return `${((performance.now() - began) / 1000).toFixed(1)} s, threads: ${threads}`;
}

const folder = mkdtempSync(join(tmpdir(), 'bench-journal-'));
const sink = spawn(process.execPath, ['-e', SINK], { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
try {
  const [port] = await once(sink, 'message');
  const dist = join(folder, 'dist');
  execFileSync(process.execPath, ['scripts/build.mjs', '--outdir', dist]);
  writeFileSync(join(dist, 'package.json'), '{"type":"module"}');
  const { spent, steps, revisions, heldBytes } = await record(folder, { url: `http://127.0.0.1:${port}` });
  const files = await journalFiles(folder);

  const bare = spent.all - spent.memory - spent.disk;
  const share = (seconds: number): string => `${seconds.toFixed(2)} s, ${((100 * seconds) / bare).toFixed(1)}% more`;
  const mib = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  console.log(`${cpus()[0]?.model}, Node ${process.version}`);
  console.log(`${steps} inputs, ${routes} routes, ${GATEWAYS.length} gateways, ${revisions} revisions`);
  console.log(`Controller without a journal: ${bare.toFixed(1)} s`);
  console.log(`Journal in memory:            ${share(spent.memory)}; ${mib(heldBytes)} held`);
  console.log(`Also on disk:                 ${share(spent.memory + spent.disk)}; ${mib(files[0]?.bytes ?? 0)}`);
  console.log(`lockstep replay:              ${replaySeconds(dist, folder)}`);
  console.log(`The same with --threads 1:    ${replaySeconds(dist, folder, '--threads', '1')}`);
} finally {
  sink.kill();
  rmSync(folder, { recursive: true });
}
