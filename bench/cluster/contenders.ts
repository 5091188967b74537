import { readFileSync } from 'node:fs';
import { hostPort, sleep, startController, waitFor, type Cluster } from '../../test/cluster/harness/index.ts';
import { Process } from '../../test/cluster/harness/process.ts';

export type Contender = 'lockstep' | 'kic';

const KIC = process.env['KIC_BIN'];
const TICKS_PER_SECOND = 100;

export const CONTENDERS: Contender[] = KIC ? ['lockstep', 'kic'] : ['lockstep'];

/** With its defaults. It finds the pods of `deployGateways`, unless it is given Admin API URLs. */
export async function start(contender: Contender, cluster: Cluster, urls: string[] = []): Promise<Process> {
  // The last holder may have left a Lease to wait out.
  await cluster.api.deleteAll(await cluster.api.list('Lease', { namespace: 'default' }));
  const gateways = urls.length > 0 ? `--kong-admin-url=${urls.join()}` : '--kong-admin-svc=default/kong-admin';
  if (contender === 'lockstep')
    return (await startController(cluster, { args: [gateways], env: { CONTROLLER_JOURNAL_DIR: '' } })).process;

  const address = cluster.newAddress();
  const args = [
    gateways,
    '--anonymous-reports=false',
    // The test cluster lacks these CRDs, for which it would wait and then end.
    ...['kongingress', 'kong-custom-entity', 'kong-license'].map((kind) => `--enable-controller-${kind}=false`),
    `--kubeconfig=${cluster.lockstep.kubeconfig}`,
    '--kong-admin-tls-skip-verify',
    '--publish-service=default/kong-proxy',
    '--election-namespace=default',
    `--health-probe-bind-address=${hostPort(address, 10254)}`,
    `--metrics-bind-address=${hostPort(address, 10255)}`,
  ];
  return new Process('kic', { path: KIC ?? '', args, env: { POD_NAME: 'kic', POD_NAMESPACE: 'default' } });
}

export async function stop(controller: Process): Promise<void> {
  if (controller.exit) throw new Error(`It ended by itself\n${controller.tail()}`);
  await controller.kill();
}

/** User and system time of all its threads. */
export function cpuSeconds({ pid }: Process): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** The share of one core that it takes while `work` runs, in percent. */
export async function cpuDuring(controller: Process, work: () => Promise<unknown>): Promise<number> {
  const [before, since] = [cpuSeconds(controller), performance.now()];
  await work();
  return (1e5 * (cpuSeconds(controller) - before)) / (performance.now() - since);
}

/** Waits until no route has been written for longer than KIC takes between two rounds of status. */
export async function statusWritten(cluster: Cluster): Promise<void> {
  const writes = (): number => cluster.writes()['httproutes/status'] ?? 0;
  await waitFor(
    'status writes to end',
    async () => {
      const before = writes();
      await sleep(7000);
      return writes() === before;
    },
    { timeoutMs: 1800_000 },
  );
}
