import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { daemonBundle } from '../harness/bundles.ts';
import type { Cluster } from '../harness/index.ts';

/** Runs `lockstep history`, `rollback`, `pause` or `resume` as an operator does. Rejects if it fails. */
export async function operate(cluster: Cluster, ...args: string[]): Promise<string> {
  const flags = [`--kubeconfig=${cluster.admin.kubeconfig}`, '--election-namespace=default'];
  return (await promisify(execFile)(process.execPath, [await daemonBundle(), ...args, ...flags])).stdout;
}
