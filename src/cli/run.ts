import { addAbortListener } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import type { Logger } from 'pino';
import { createFolderCluster } from '../adapters/files/index.ts';
import { createKubernetesCluster } from '../adapters/kubernetes/index.ts';
import { systemResolver } from '../adapters/resolver.ts';
import type { ClusterPort } from '../model/ports/cluster.ts';
import { systemClock } from '../runtime/clock.ts';
import { startDaemon } from '../runtime/index.ts';
import { clusterRunnablesOf } from './runnables.ts';
import { configure } from './configure.ts';
import type { Environment, Flags } from './flags/index.ts';
import { shutdownSignal } from './signals.ts';

function openSource(flags: Flags, log: Logger): ClusterPort {
  if (flags.manifests) {
    return createFolderCluster(flags.manifests, {
      onProblem: ({ message }) => log.error({ logger: 'manifests' }, message),
    });
  }
  return createKubernetesCluster({
    kubeconfig: flags.kubeconfig,
    apiserverHost: flags['apiserver-host'],
    qps: flags['apiserver-qps'],
    burst: flags['apiserver-burst'],
  });
}

/**
 * By default V8 lets the old heap reach four times what is live, and on Node 24 the young one nearly 200 MB. A memory
 * limit would have to allow for both. These two flags, unlike the maximum sizes, still take effect after the start.
 */
function keepHeapTight(): void {
  setFlagsFromString('--heap-growing-percent=12');
  setFlagsFromString('--semi-space-growth-factor=1');
}

/** Runs until SIGTERM or SIGINT, and gives the exit status. Throws one line when it cannot start. */
export async function run(flags: Flags, env: Environment): Promise<number> {
  keepHeapTight();
  const shutdown = shutdownSignal();
  const options = configure(flags, env);
  const runnables = [...(options.runnables ?? []), ...clusterRunnablesOf(flags)];
  const cluster = openSource(flags, options.log);
  const ended = new AbortController();
  try {
    await options.issuer?.start(
      cluster,
      { clock: systemClock, log: options.log },
      AbortSignal.any([shutdown, ended.signal]),
    );
    if (shutdown.aborted) {
      cluster.close();
      return 0;
    }
    const daemon = await startDaemon({ ...options, runnables, cluster, resolver: systemResolver() });
    addAbortListener(shutdown, () => {
      options.log.info(`Stopping on ${String(shutdown.reason)}`);
      void daemon.stop(flags['term-delay'] || undefined);
    });
    return (await daemon.ended) === 'stopped' ? 0 : 1;
  } finally {
    ended.abort();
  }
}
