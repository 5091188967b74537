// The objects of a provisioned fleet, as GEP-1762 lays them out.
import { GATEWAY_LABEL } from '../../model/fleets.ts';
import { apiVersionOf } from '../../model/kinds.ts';
import type { Resource } from '../../model/kinds.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import { OWN_PORTS, PROVISIONER_LABEL, RESTART_ANNOTATION } from '../../model/provisioning.ts';
import type { Infrastructure, Owner, ProvisioningSettings } from '../../model/provisioning.ts';
import { podSpecOf, portName } from './pod.ts';

export interface Blueprint {
  readonly settings: ProvisioningSettings & { readonly adminPortName: string };
  readonly owner: Owner;
  readonly wanted: Infrastructure | undefined;
  /** Changes when a renewal of the certificates needs new pods. */
  readonly restart: string | undefined;
}

/** Tells a Gateway's pods from those that it had under another class. */
const NAME_LABEL = 'lockstep.internal/deployment';

const adminServiceOf = ({ objectName }: Owner): string => `${objectName}-admin`;

/** A node's server name is `pod.` and this. */
export const adminDomainOf = (owner: Owner): string => `${adminServiceOf(owner)}.${owner.namespace}.svc`;

function selectorOf({ settings, owner }: Blueprint): Record<string, string> {
  return { [GATEWAY_LABEL]: owner.name, [PROVISIONER_LABEL]: settings.installation, [NAME_LABEL]: owner.objectName };
}

function manifest(
  blueprint: Blueprint,
  kind: Resource,
  body: object = {},
  name = blueprint.owner.objectName,
): RawObject {
  const { owner, wanted } = blueprint;
  const { apiVersion, namespace, uid } = owner;
  const metadata = {
    namespace,
    name,
    labels: { ...wanted?.labels, ...selectorOf(blueprint) },
    annotations: wanted?.annotations ?? {},
    ownerReferences: [{ apiVersion, kind: 'Gateway', name: owner.name, uid, controller: true }],
  };
  return { apiVersion: apiVersionOf(kind), kind, metadata, ...body };
}

/** The runtime adds the certificates, which the core never sees. */
export function secretOf(blueprint: Blueprint): RawObject {
  return manifest(blueprint, 'Secret');
}

function deploymentSpec(blueprint: Blueprint, wanted: Infrastructure): object {
  const { settings, owner, restart } = blueprint;
  const { replicas, podAnnotationPrefixes } = wanted.parameters;
  const isForPods = (key: string): boolean =>
    !key.includes('/') || podAnnotationPrefixes.some((prefix) => key.startsWith(`${prefix}/`));
  const matchLabels = selectorOf(blueprint);
  const spread = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels },
  }));
  const annotations = {
    ...Object.fromEntries(Object.entries(wanted.annotations).filter(([key]) => isForPods(key))),
    'lockstep.internal/plugin': settings.pluginDigest,
    ...(restart && { [RESTART_ANNOTATION]: restart }),
  };
  return {
    ...(replicas !== null && { replicas }),
    selector: { matchLabels },
    // No pod goes before its successor serves, so a bad image or setting takes none down.
    strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: '25%' } },
    template: {
      metadata: { labels: { ...wanted.labels, ...matchLabels }, annotations },
      spec: { topologySpreadConstraints: spread, ...podSpecOf(owner.objectName, wanted) },
    },
  };
}

function proxySpec(blueprint: Blueprint, { ports, address, parameters }: Infrastructure): object {
  const { serviceType: type, externalTrafficPolicy } = parameters;
  return {
    ...parameters.serviceSpec,
    type,
    selector: selectorOf(blueprint),
    ports: ports.map((one) => ({
      name: portName(one),
      port: one.port,
      protocol: one.transport,
      targetPort: portName(one),
    })),
    ...(type !== 'ClusterIP' && { externalTrafficPolicy }),
    // Unlike `externalIPs`, this cannot claim an address that the load balancer does not own.
    ...(type === 'LoadBalancer' && address && { loadBalancerIP: address }),
  };
}

function policySpec(blueprint: Blueprint, { ports }: Infrastructure): object {
  const tcp = (port: number): object => ({ port, protocol: 'TCP' });
  const controller = { matchLabels: { 'kubernetes.io/metadata.name': blueprint.settings.namespace } };
  return {
    podSelector: { matchLabels: selectorOf(blueprint) },
    policyTypes: ['Ingress'],
    ingress: [
      {
        ports: [
          tcp(OWN_PORTS.status),
          ...ports.map(({ target, transport }) => ({ port: target, protocol: transport })),
        ],
      },
      { ports: [tcp(OWN_PORTS.admin), tcp(OWN_PORTS.marker)], from: [{ namespaceSelector: controller }] },
    ],
  };
}

/** All but the Secret, in the order in which they are made: no pod before its policy. The runtime fills the ConfigMap. */
export function manifestsOf(blueprint: Blueprint): RawObject[] {
  const { settings, owner, wanted } = blueprint;
  if (!wanted) return [];
  const selector = selectorOf(blueprint);
  const adminPorts = [{ name: settings.adminPortName, port: OWN_PORTS.admin, protocol: 'TCP' }];
  const budget = { maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow', selector: { matchLabels: selector } };
  return [
    manifest(blueprint, 'ConfigMap'),
    manifest(blueprint, 'NetworkPolicy', { spec: policySpec(blueprint, wanted) }),
    manifest(blueprint, 'Deployment', { spec: deploymentSpec(blueprint, wanted) }),
    manifest(blueprint, 'Service', { spec: { clusterIP: 'None', selector, ports: adminPorts } }, adminServiceOf(owner)),
    manifest(blueprint, 'Service', { spec: proxySpec(blueprint, wanted) }),
    manifest(blueprint, 'PodDisruptionBudget', { spec: budget }),
  ];
}
