import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import { listen, type BindAddress, type Listening } from '../adapters/http/index.ts';
import { Core } from '../machines/core.ts';
import { messageOf } from '../model/failure.ts';
import type { ClusterPort } from '../model/ports/cluster.ts';
import type { KongPort } from '../model/ports/kong.ts';
import type { Resolver } from '../model/ports/resolver.ts';
import type { Unsealer } from '../model/sealed.ts';
import type { Settings } from '../model/settings.ts';
import { Vault } from '../streams/index.ts';
import { systemClock as clock } from './clock.ts';
import type { Runnable, StartRunnable } from './runnable.ts';
import type { CorePort } from './core-port.ts';
import type { ShellDeps } from './deps.ts';
import { liveInspector, type InspectorOptions } from './inspector.ts';
import { LiveJournal, type JournalOptions } from './journal/index.ts';
import { logSteps } from './logs/notes.ts';
import { Metrics } from './metrics/index.ts';
import { collectProcessMetrics } from './metrics/process.ts';
import { answerQuestions } from './questions.ts';
import { SERVER_NAMES, serverRoutes, type PerServer } from './servers.ts';
import { confined } from './shadow/confine.ts';
import { Shell, type Observer } from './shell.ts';

export interface DaemonOptions {
  readonly settings: Settings;
  /** The daemon closes both ports when it ends, or fails to start. */
  readonly cluster: ClusterPort;
  readonly kong: (unsealer: Unsealer) => KongPort;
  readonly resolver?: Resolver;
  readonly pluginFiles?: ShellDeps['pluginFiles'];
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
  const { settings, cluster, resolver, log, listen: addresses = {}, observers = [] } = options;
  const vault = new Vault(randomBytes(32));
  const core = new Core(settings);
  const kong = options.kong(vault);
  const deps = { settings, core, cluster, kong, resolver, vault, clock, log, pluginFiles: options.pluginFiles };

  const metrics = new Metrics();
  if (addresses.metrics) collectProcessMetrics(metrics.registry);
  const journal = new LiveJournal({ settings, core, clock, log, registry: metrics.registry }, options.journal);
  const runnables: Runnable[] = settings.brake
    ? [answerQuestions({ ...deps, core, history: journal.history }, settings.brake)]
    : [];
  const servers: Listening[] = [];
  const urls: PerServer<string> = {};
  async function closeAll(): Promise<void> {
    cluster.close();
    kong.close();
    await Promise.all([...servers, ...runnables].map(async (part) => part.close()));
  }
  try {
    for (const start of options.runnables ?? []) runnables.push(await start(deps, metrics.registry));
    const inspector = {
      host: addresses.inspector?.host ?? '',
      token: options.inspector?.token,
      routes: [
        liveInspector({ core, journal, clock, shadow: options.shadow }, options.inspector),
        journal.routes,
        ...runnables.flatMap(({ routes }) => routes ?? []),
      ],
    };
    const routes = serverRoutes(deps, metrics, inspector);
    for (const name of SERVER_NAMES) {
      const address = addresses[name];
      if (!address) continue;
      const server = await listen(name, address, routes[name]);
      servers.push(server);
      urls[name] = server.url;
    }
  } catch (error) {
    await closeAll();
    throw error;
  }

  let finish: (ending: Ending) => void;
  const ended = new Promise<Ending>((resolve) => (finish = resolve)).then(async (ending) => {
    shell.close();
    await closeAll();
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
  for (const { observe } of runnables) if (observe) shell.observe(observe);
  for (const observer of observers) shell.observe(observer);
  shell.observe(() => core.stopped && finish('stopped'));

  log.info({ identity: settings.identity, ...urls }, 'Started');
  shell.input({ type: 'started' });

  return {
    core,
    journal,
    urls,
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
