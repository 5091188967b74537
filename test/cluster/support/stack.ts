import {
  deployGateways,
  endpointSlice,
  gateway,
  gatewayClass,
  serviceFor,
  startCluster,
  startEcho,
  type Cluster,
  type GatewayOptions,
  type Gateways,
} from '../harness/index.ts';
import { named } from './objects.ts';

const CRDS = [
  'gatewayclasses',
  'gateways',
  'httproutes',
  'grpcroutes',
  'referencegrants',
  'kongplugins',
  'kongclusterplugins',
  'kongconsumers',
];

/** A cluster with the Gateway `kong`, and the Service `web` whose backend answers as `web`. */
export async function startWebCluster(moreCrds: string[] = []): Promise<Cluster> {
  const cluster = await startCluster({ crds: [...CRDS, ...moreCrds] });
  await cluster.api.applyAll([gatewayClass(), gateway()]);
  await addBackend(cluster, 'web');
  return cluster;
}

export async function startStack(options: GatewayOptions): Promise<{ cluster: Cluster; gateways: Gateways }> {
  const cluster = await startWebCluster();
  return { cluster, gateways: await deployGateways(cluster, options) };
}

/** A Service whose backend answers as `ref`. */
export async function addBackend(cluster: Cluster, ref: string): Promise<void> {
  await cluster.api.applyAll(serviceFor(await startEcho(cluster, ref), named(ref)));
}

/** Points a Service at a new backend, which answers as `name`. */
export async function moveBackend(cluster: Cluster, ref: string, name: string): Promise<void> {
  await cluster.api.apply(endpointSlice({ ...named(ref), endpoints: [await startEcho(cluster, name)] }));
}
