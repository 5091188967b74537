import { once as nextEvent } from 'node:events';
import { startDaemon } from '../runtime/index.ts';
import { actionsOn, ADMIN_SERVICE, Demo, tellStory, type StoryDeps } from '../sandbox/demo/index.ts';
import { resume, rollback, type Say } from './brake/actions.ts';
import { Mailbox } from './mailbox.ts';
import { configure } from './configure.ts';
import { readFlags } from './flags/index.ts';
import { packagedFolder } from './packaged.ts';
import { shutdownSignal } from './signals.ts';

const ANY_PORT = '127.0.0.1:0';
const REPORT_PERIOD_MS = 15_000;
/** For the buttons: long enough to watch each state of a pod in the inspector. */
const POD_DELAY_MS = 2000;

const FLAGS = {
  'kong-admin-svc': `${ADMIN_SERVICE.namespace}/${ADMIN_SERVICE.name}`,
  'kong-admin-tls-skip-verify': 'true',
  'election-namespace': ADMIN_SERVICE.namespace,
  'election-id': 'demo',
  'publish-status-address': '127.0.0.1',
  'health-probe-bind-address': ANY_PORT,
  'metrics-bind-address': ANY_PORT,
  'log-level': 'error',
};

const say = (line = ''): void => void process.stdout.write(`${line}\n`);

function operatorOf({ cluster }: Demo, print: Say): ReturnType<StoryDeps['operator']> {
  const installation = { namespace: ADMIN_SERVICE.namespace, electionId: FLAGS['election-id'] };
  const mailbox = new Mailbox(cluster.port(), installation, REPORT_PERIOD_MS);
  const only = (namespace: string, reason: string) => ({ namespaces: [namespace], objects: [], reason });
  return {
    rollback: (namespace, at, reason) => rollback(mailbox, only(namespace, reason), { when: { at } }, print),
    resume: (namespace) => resume(mailbox, only(namespace, 'it is mended'), {}, print),
  };
}

export interface DemoOptions {
  readonly once?: boolean;
  /** The inspector's. By default, any that is free. */
  readonly port?: string;
}

/** Gives the exit status. The user's own variables play no part, so the demo cannot be aimed at anything real. */
export async function demo({ once = false, port = '0' }: DemoOptions): Promise<number> {
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new Error(`invalid --port: "${port}" is not a number from 0 to 65535`);
  const crash = new AbortController();
  const signal = AbortSignal.any([shutdownSignal(), crash.signal]);
  const stage = await Demo.open(packagedFolder('samples'), signal);
  try {
    let telling = true;
    const controls = {
      actions: actionsOn(stage),
      requests: () => stage.traffic.tally,
      occupied: () => (telling ? 'The story in the terminal is still playing' : undefined),
    };
    const daemon = await startDaemon({
      ...configure(readFlags({ ...FLAGS, 'inspector-bind-address': `127.0.0.1:${port}` }, {}), {
        POD_NAME: 'lockstep-demo',
      }),
      cluster: stage.cluster.port(),
      inspector: { demo: controls },
    });
    void daemon.ended.then((ending) => ending === 'crashed' && crash.abort());
    try {
      if (!once) say(`Watch it in the inspector: ${daemon.urls.inspector}/\n`);
      await tellStory(stage, {
        say,
        signal,
        view: () => daemon.core.view(),
        operator: (print) => operatorOf(stage, print),
      });
      telling = false;
      stage.podDelayMs = POD_DELAY_MS;
      if (!once) await keepRunning(stage, daemon.urls, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      await stage.traffic.stop();
      await daemon.stop();
    }
  } finally {
    await stage.close();
  }
  say(`\nIn all: ${stage.traffic.summary()}`);
  return crash.signal.aborted || (once && stage.traffic.tally.failed > 0) ? 1 : 0;
}

async function keepRunning(stage: Demo, urls: { inspector?: string; metrics?: string }, signal: AbortSignal) {
  say(`  curl ${urls.metrics}/metrics`);
  say('\nEverything keeps running until you press Ctrl-C. The inspector has buttons to do it all again:');
  say(`  ${urls.inspector}/\n`);
  const reporting = setInterval(() => say(`So far: ${stage.traffic.summary()}`), REPORT_PERIOD_MS);
  if (!signal.aborted) await nextEvent(signal, 'abort');
  clearInterval(reporting);
}
