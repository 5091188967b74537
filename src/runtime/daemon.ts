import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import type { BindAddress } from '../adapters/http/index.ts';
import { Core } from '../machines/core.ts';
import { messageOf } from '../model/failure.ts';
import type { ClusterPort } from '../model/ports/cluster.ts';
import type { KongPort } from '../model/ports/kong.ts';
import type { Resolver } from '../model/ports/resolver.ts';
import type { Unsealer } from '../model/sealed.ts';
import type { Settings } from '../model/settings.ts';
import { Vault } from '../streams/index.ts';
import { systemClock as clock } from './clock.ts';
import { startRunnables, type StartRunnable } from './runnable.ts';
import type { CorePort } from './core-port.ts';
import { liveInspector, type InspectorOptions } from './inspector.ts';
import { LiveJournal, type JournalOptions } from './journal/index.ts';
import { logSteps } from './logs/notes.ts';
import { Metrics } from './metrics/index.ts';
import { startServers, type PerServer } from './servers.ts';
import { confined } from './shadow/confine.ts';
import { Shell, type Observer } from './shell.ts';

export interface DaemonOptions {
  readonly settings: Settings;
  /** The daemon closes both ports when it ends, or fails to start. */
  readonly cluster: ClusterPort;
  readonly kong: (unsealer: Unsealer) => KongPort;
  readonly resolver?: Resolver;
  readonly log: Logger;
  readonly listen?: PerServer<BindAddress>;
  readonly journal?: JournalOptions;
  readonly inspector?: InspectorOptions;
  readonly runnables?: readonly StartRunnable[];
  /** Nothing is written to the cluster, or pushed. */
  readonly shadow?: boolean;
  /** They see every step, from the first. */
  readonly observers?: readonly Observer[];
}

export type Ending = 'stopped' | 'crashed';

export interface Daemon {
  readonly core: CorePort;
  readonly journal: LiveJournal;
  readonly urls: PerServer<string>;
  /** Resolves once everything is closed. */
  readonly ended: Promise<Ending>;
  /** Gives the core time to release the Lease, then closes everything. */
  stop(timeoutMs?: number): Promise<Ending>;
  /** Closes everything without telling the core, as when the process is killed. */
  abort(): Promise<Ending>;
}

const STOP_TIMEOUT_MS = 3000;

/** Throws when it cannot listen on one of its addresses. */
export async function startDaemon(given: DaemonOptions): Promise<Daemon> {
  const options = given.shadow ? confined(given) : given;
  const { settings, cluster, resolver, log, listen = {}, observers = [] } = options;
  const vault = new Vault(randomBytes(32));
  const core = new Core(settings);
  const kong = options.kong(vault);
  const deps = { settings, core, cluster, kong, resolver, vault, clock, log };
  const closePorts = (): void => [cluster, kong].forEach((port) => port.close());

  const metrics = new Metrics();
  if (listen.metrics) collectDefaultMetrics({ register: metrics.registry });
  const journal = new LiveJournal({ settings, core, clock, log, registry: metrics.registry }, options.journal);
  const runnables = await startRunnables(options.runnables ?? [], deps, metrics.registry).catch((error: unknown) => {
    closePorts();
    throw error;
  });
  const inspector = {
    token: options.inspector?.token,
    routes: [
      liveInspector({ core, journal, clock, shadow: options.shadow }, options.inspector),
      journal.routes,
      runnables.routes,
    ],
  };
  const servers = await startServers(deps, metrics, listen, inspector).catch(async (error: unknown) => {
    await runnables.close();
    closePorts();
    throw error;
  });

  let finish: (ending: Ending) => void;
  const ended = new Promise<Ending>((resolve) => (finish = resolve)).then(async (ending) => {
    shell.close();
    closePorts();
    await Promise.all([servers.close(), runnables.close()]);
    await journal.close(ending);
    return ending;
  });
  const shell = new Shell({
    ...deps,
    onCrash(error, input) {
      if (input) journal.recorder.recordThrow(input, error);
      const stack = error instanceof Error ? error.stack : undefined;
      log.error({ stack }, `Ending because of a bug in Lockstep: ${messageOf(error)}`);
      finish('crashed');
    },
  });
  shell.observe((input, commands) => journal.observe(input, commands));
  shell.observe(logSteps(log));
  // Shadow mode only pretends to push, so its pushes are kept out of the metrics.
  if (!options.shadow) shell.observe((...step) => metrics.count(...step));
  shell.observe(runnables.observe);
  for (const observer of observers) shell.observe(observer);
  shell.observe(() => core.stopped && finish('stopped'));

  log.info({ identity: settings.identity, ...servers.urls }, 'Started');
  shell.input({ type: 'started' });

  return {
    core,
    journal,
    urls: servers.urls,
    ended,
    stop(timeoutMs = STOP_TIMEOUT_MS) {
      shell.input({ type: 'stopping' });
      const cancel = clock.at(clock.now() + timeoutMs, () => {
        log.warn('Stopping without having released the Lease; it will run out by itself');
        finish('stopped');
      });
      return ended.finally(cancel);
    },
    abort() {
      shell.close();
      finish('stopped');
      return ended;
    },
  };
}
