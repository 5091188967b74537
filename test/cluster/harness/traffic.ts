import type { KubeObject } from './api.ts';
import type { Cluster } from './cluster.ts';
import { request, type RequestOptions } from './http.ts';
import { hostPort } from './network.ts';
import { sleep, waitFor } from './wait.ts';

export interface TrafficOptions {
  /** One path, or the path of request number `index`. */
  path?: string | ((index: number) => string);
  headers?: Record<string, string>;
  perSecond?: number;
  /** It stops by itself after this long. */
  maxSeconds?: number;
  timeoutMs?: number;
  service?: string;
  namespace?: string;
  /** The name of the Service port. One that ends in `-tls` is spoken to over TLS. */
  port?: string;
}

export interface TrafficReport {
  completed: number;
  /** Errors, and answers other than 2xx. */
  failed: number;
  statuses: Record<number, number>;
  /** By code, such as `ECONNREFUSED`; also `timeout` and `no endpoints`. */
  errors: Record<string, number>;
  /** Requests by the pod they were sent to. */
  targets: Record<string, number>;
  /** Answers by the echo pod that gave them. */
  backends: Record<string, number>;
  /** How long each request took, in the order of the answers. */
  tookMs: number[];
  /** The first few failures. */
  failures: { time: string; target: string; path: string; outcome: string | number }[];
}

export interface Traffic {
  /** Grows while the traffic runs. */
  report: TrafficReport;
  /** Waits until this many more requests have completed. */
  waitForMore(count: number): Promise<void>;
  /** Waits for the requests in flight. */
  stop(): Promise<TrafficReport>;
}

// Below the listen backlog of an echo server, so that a starved machine slows the traffic rather than drops it.
const MAX_IN_FLIGHT = 400;
const MAX_FAILURES_KEPT = 20;

/** Sends requests at a steady rate, each on a new connection, to the endpoints that kube-proxy would pick. */
export async function startTraffic(cluster: Cluster, options: TrafficOptions = {}): Promise<Traffic> {
  const { path = '/', headers = {}, perSecond = 50, maxSeconds = 300, timeoutMs = 30_000 } = options;
  const { service = 'kong-proxy', namespace = 'default', port = 'kong-proxy' } = options;
  const labelSelector = `kubernetes.io/service-name=${service}`;
  const slices = await cluster.api.watch('EndpointSlice', { namespace, labelSelector });
  const report: TrafficReport = {
    completed: 0,
    failed: 0,
    statuses: {},
    errors: {},
    targets: {},
    backends: {},
    tookMs: [],
    failures: [],
  };

  const send = async (index: number): Promise<void> => {
    const targets = targetsOf([...slices.objects.values()], port);
    // A cycle as long as the list of paths would tie each path to one pod.
    const target = targets[Math.floor(((index * 0.618_033_988_75) % 1) * targets.length)];
    const sent = { time: new Date().toISOString(), path: typeof path === 'string' ? path : path(index) };
    const since = performance.now();
    const { outcome, backend } = target
      ? await attempt(target.origin + sent.path, { headers, timeoutMs })
      : { outcome: 'no endpoints' };

    report.completed += 1;
    report.tookMs.push(performance.now() - since);
    count(typeof outcome === 'number' ? report.statuses : report.errors, outcome);
    if (target) count(report.targets, target.name);
    if (backend) count(report.backends, backend);
    if (typeof outcome === 'number' && outcome < 300) return;
    report.failed += 1;
    if (report.failed <= MAX_FAILURES_KEPT) report.failures.push({ ...sent, target: target?.name ?? '', outcome });
  };

  let stopped = false;
  const run = async (): Promise<TrafficReport> => {
    const inFlight = new Set<Promise<unknown>>();
    const start = performance.now();
    const elapsedMs = (): number => performance.now() - start;
    for (let index = 0; !stopped && index < perSecond * maxSeconds && elapsedMs() < maxSeconds * 1000; index++) {
      const sending = send(index).finally(() => inFlight.delete(sending));
      inFlight.add(sending);
      if (inFlight.size >= MAX_IN_FLIGHT) await Promise.race(inFlight);
      // Even the shortest sleep is long on a busy machine, and one for each request would lower the rate.
      const aheadMs = ((index + 1) * 1000) / perSecond - elapsedMs();
      if (aheadMs > 0) await sleep(aheadMs);
    }
    await Promise.all(inFlight);
    slices.stop();
    return report;
  };
  const done = run();
  const stop = (): Promise<TrafficReport> => {
    stopped = true;
    return done;
  };
  cluster.cleanups.add(stop);

  const waitForMore = async (more: number): Promise<void> => {
    const goal = report.completed + more;
    await waitFor(`${more} more requests`, () => report.completed >= goal);
  };
  return { report, waitForMore, stop };
}

function count(counts: Record<string | number, number>, key: string | number): void {
  counts[key] = (counts[key] ?? 0) + 1;
}

async function attempt(url: string, options: RequestOptions): Promise<{ outcome: string | number; backend?: string }> {
  try {
    const { status, body } = await request(url, options);
    return { outcome: status, backend: /^\{"pod":"([^"]+)"/.exec(body)?.[1] };
  } catch (error) {
    const { code = String(error) } = error as NodeJS.ErrnoException;
    return { outcome: code === 'ABORT_ERR' ? 'timeout' : code };
  }
}

/** The Ready endpoints or, when there are none, those that are terminating but still serve. */
function targetsOf(slices: KubeObject[], portName: string): { name: string; origin: string }[] {
  const scheme = portName.endsWith('-tls') ? 'https' : 'http';
  const all = slices.flatMap(({ ports, endpoints }) => {
    const port = ports?.find(({ name }: { name: string }) => name === portName)?.port;
    return ((port && endpoints) ?? []).map(({ addresses: [address], conditions, targetRef }: any) => ({
      name: targetRef?.name ?? address,
      origin: `${scheme}://${hostPort(address, port)}`,
      ...conditions,
    }));
  });
  const ready = all.filter((endpoint) => endpoint.ready !== false);
  return ready.length > 0 ? ready : all.filter((endpoint) => endpoint.serving && endpoint.terminating);
}
