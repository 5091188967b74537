import { createKubernetesCluster } from '../adapters/kubernetes/index.ts';
import type { Environment, FlagName, Flags } from './flags/index.ts';
import { Mailbox } from './mailbox.ts';
import { ownNamespaceOf } from './settings.ts';
import { parseDuration } from './time.ts';

const LEADER_FLAGS: readonly FlagName[] = ['kubeconfig', 'apiserver-host', 'election-id', 'election-namespace'];

export const findsLeader = ({ name }: { name: FlagName }): boolean => LEADER_FLAGS.includes(name);

export async function withMailbox<T>(
  flags: Flags,
  env: Environment,
  timeout: string,
  use: (mailbox: Mailbox) => Promise<T>,
): Promise<T> {
  const namespace = flags['election-namespace'] || ownNamespaceOf(env);
  if (!namespace) throw new Error('give --election-namespace: the namespace that Lockstep runs in');
  const patienceMs = parseDuration('--timeout', timeout);
  const { kubeconfig, 'apiserver-host': apiserverHost, 'apiserver-qps': qps, 'apiserver-burst': burst } = flags;
  const cluster = createKubernetesCluster({ kubeconfig, apiserverHost, qps, burst });
  return use(new Mailbox(cluster, { namespace, electionId: flags['election-id'] }, patienceMs)).finally(() =>
    cluster.close(),
  );
}
