// The rights that Kong's Helm chart gives its ingress controller.
import type { PolicyRule } from '../harness/index.ts';

const GATEWAY_API = 'gateway.networking.k8s.io';
const KONG = 'configuration.konghq.com';
const READ = ['get', 'list', 'watch'];
const ORDINARY = [...READ, 'create', 'update', 'patch', 'delete'];

function rule(group: string, resources: string[], verbs: string[]): PolicyRule {
  return { apiGroups: [group], resources, verbs };
}

function withStatus(group: string, resources: string[], verbs = ['update', 'patch']): PolicyRule[] {
  const statuses = resources.map((resource) => `${resource}/status`);
  return [rule(group, resources, READ), rule(group, statuses, verbs)];
}

export const ON_CLUSTER_KINDS = [
  rule('', ['namespaces'], READ),
  rule('', ['nodes'], ['list', 'watch']),
  rule('apiextensions.k8s.io', ['customresourcedefinitions'], ['list', 'watch']),
  rule('networking.k8s.io', ['ingressclasses'], READ),
  ...withStatus(GATEWAY_API, ['gatewayclasses'], ['update']),
  ...withStatus(KONG, ['kongclusterplugins', 'kongvaults', 'konglicenses']),
];

export const ON_NAMESPACED_KINDS = [
  rule('', ['services', 'configmaps', 'pods'], READ),
  rule('', ['secrets'], ['list', 'watch']),
  rule('', ['events'], ['create', 'patch']),
  rule('', ['services/status'], ['update', 'patch']),
  rule('discovery.k8s.io', ['endpointslices'], READ),
  ...withStatus('networking.k8s.io', ['ingresses']),
  rule(GATEWAY_API, ['referencegrants'], READ),
  rule(GATEWAY_API, ['gateways'], ['update']),
  ...withStatus(GATEWAY_API, ['gateways', 'httproutes', 'tcproutes', 'tlsroutes', 'udproutes'], ['update']),
  ...withStatus(GATEWAY_API, ['grpcroutes', 'backendtlspolicies']),
  rule(KONG, ['ingressclassparameterses'], READ),
  ...withStatus(KONG, ['kongplugins', 'kongconsumers', 'kongconsumergroups', 'kongupstreampolicies']),
  ...withStatus(KONG, ['kongingresses', 'tcpingresses', 'udpingresses', 'kongcustomentities']),
];

export const IN_OWN_NAMESPACE = [
  rule('', ['secrets'], ['get']),
  rule('', ['configmaps'], ORDINARY),
  rule('coordination.k8s.io', ['leases'], ORDINARY),
];

/** The one right that the chart lacks and the readiness gate needs. */
export const FOR_THE_GATE = rule('', ['pods/status'], ['update']);

/** Kinds that Lockstep may try to list, and on which the chart gives no right by default. */
export const NOT_GRANTED = ['kongservicefacades', 'listenersets'];
