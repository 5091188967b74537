import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { namespace, type Cluster } from '../harness/index.ts';
import { newFolder } from '../harness/network.ts';
import { program, REPOSITORY } from '../harness/prerequisites.ts';

/** Runs Helm on our chart. A text among the `values` is for `--set`, and an object is a values file. */
export async function runHelm(
  cluster: Cluster | undefined,
  command: string,
  release: string,
  ...values: (string | object)[]
): Promise<string> {
  const home = newFolder();
  const given = ['controller.image.repository=lockstep', ...values].flatMap((value, index) => {
    if (typeof value === 'string') return ['--set', value];
    writeFileSync(join(home, `${index}.json`), JSON.stringify(value));
    return ['--values', join(home, `${index}.json`)];
  });
  const args = [command, release, join(REPOSITORY, 'deploy/chart'), '--namespace', release, ...given];
  const env = { HOME: home, KUBECONFIG: cluster?.admin.kubeconfig };
  return (await promisify(execFile)(program('helm'), args, { env })).stdout;
}

/** Where Pod Security turns away all but the most confined pods. */
export function restricted(name: string) {
  return { ...namespace(name), metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } } };
}
