import { onTestFinished, type TestContext } from 'vitest';
import { hostPort, type Cluster } from '../harness/index.ts';
import { Process } from '../harness/process.ts';

export function needKic(context: TestContext): string {
  return process.env['KIC_BIN'] || context.skip('needs KIC: set KIC_BIN');
}

/** The kinds whose CRDs the tests do not have. */
const ABSENT_KINDS = ['kongingress', 'kong-license', 'kong-custom-entity', 'kong-service-facade'];

/** Starts KIC outside any pod, aimed at the default `deployGateways`. It ends with the test. */
export function startKic(cluster: Cluster, path: string, env: Record<string, string>): Process {
  const address = cluster.newAddress();
  const kic = new Process('kic', {
    path,
    args: [
      '--anonymous-reports=false',
      `--kubeconfig=${cluster.lockstep.kubeconfig}`,
      '--kong-admin-svc=default/kong-admin',
      '--kong-admin-tls-skip-verify',
      '--publish-service=default/kong-proxy',
      `--health-probe-bind-address=${hostPort(address, 10_254)}`,
      `--metrics-bind-address=${hostPort(address, 10_255)}`,
      ...ABSENT_KINDS.map((kind) => `--enable-controller-${kind}=false`),
    ],
    env: { POD_NAME: 'kic', POD_NAMESPACE: 'default', ...env },
  });
  onTestFinished(async () => {
    await kic.kill();
  });
  return kic;
}
