// The rights that Kong's Helm chart gives its ingress controller, for the kinds that Lockstep knows.
import type { PolicyRule } from '../harness/index.ts';

const GATEWAY_API = 'gateway.networking.k8s.io';
const KONG = 'configuration.konghq.com';
const READ = ['get', 'list', 'watch'];
const ORDINARY = [...READ, 'create', 'update', 'patch', 'delete'];

function rule(group: string, resources: string[], verbs: string[]): PolicyRule {
  return { apiGroups: [group], resources, verbs };
}

export const ON_CLUSTER_KINDS = [
  rule('', ['namespaces'], READ),
  rule('', ['nodes'], ['list', 'watch']),
  rule('apiextensions.k8s.io', ['customresourcedefinitions'], ['list', 'watch']),
  rule('networking.k8s.io', ['ingressclasses'], READ),
  rule(GATEWAY_API, ['gatewayclasses'], READ),
  rule(GATEWAY_API, ['gatewayclasses/status'], ['update']),
  rule(KONG, ['kongclusterplugins'], READ),
  rule(KONG, ['kongclusterplugins/status'], ['update', 'patch']),
];

export const ON_NAMESPACED_KINDS = [
  rule('', ['services', 'configmaps', 'pods'], READ),
  rule('', ['secrets'], ['list', 'watch']),
  rule('', ['events'], ['create', 'patch']),
  rule('', ['services/status'], ['update', 'patch']),
  rule('discovery.k8s.io', ['endpointslices'], READ),
  rule(GATEWAY_API, ['gateways', 'httproutes', 'grpcroutes', 'referencegrants'], READ),
  rule(GATEWAY_API, ['gateways', 'gateways/status', 'httproutes/status'], ['update']),
  rule(GATEWAY_API, ['grpcroutes/status'], ['update', 'patch']),
  rule(KONG, ['kongplugins', 'kongconsumers'], READ),
  rule(KONG, ['kongplugins/status', 'kongconsumers/status'], ['update', 'patch']),
];

export const IN_OWN_NAMESPACE = [
  rule('', ['secrets'], ['get']),
  rule('', ['configmaps'], ORDINARY),
  rule('coordination.k8s.io', ['leases'], ORDINARY),
];

/** The one right that the chart lacks and the readiness gate needs. */
export const FOR_THE_GATE = rule('', ['pods/status'], ['update']);
