// Real Kong under a controller with default flags. `default` is the platform's namespace, and the others are tenants'.
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { needRealKong } from '../../support/needs.ts';
import {
  deployGateways,
  namespace,
  startController,
  usesRealKong,
  type Cluster,
  type Controller,
  type GatewayOptions,
  type Gateways,
} from '../harness/index.ts';
import { addBackend, startWebCluster, warningsOn } from '../support/index.ts';

export const FLAVORS = ['traditional', 'traditional_compatible', 'expressions'] as const;
const TENANTS = ['shop', 'blog'];

export interface Stack {
  cluster: Cluster;
  gateways: Gateways;
  controller: Controller;
}

/** For the tests of a suite, which skip without real Kong. Each tenant has a Service `web`, which answers as `TENANT/web`. */
export function useStack(optionsFor: (cluster: Cluster) => GatewayOptions | Promise<GatewayOptions>): Stack {
  const stack = {} as Stack;
  beforeAll(async () => {
    if (!usesRealKong) return;
    const cluster = (stack.cluster = await startWebCluster());
    await cluster.api.applyAll(TENANTS.map(namespace));
    for (const tenant of TENANTS) await addBackend(cluster, `${tenant}/web`);
    stack.gateways = await deployGateways(cluster, await optionsFor(cluster));
    stack.controller = await startController(cluster);
    await stack.controller.waitReady();
    await stack.gateways.waitReady();
  });
  beforeEach((context) => void needRealKong(context));
  afterAll(() => stack.cluster?.stop());
  return stack;
}

export async function warningsText({ cluster }: Stack, kind: string, ref: string): Promise<string> {
  return (await warningsOn(cluster, kind, ref)).map((event) => event['message']).join('\n');
}
