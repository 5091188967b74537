import type { KubeObject } from '../../harness/index.ts';

/** Lets the HTTPRoutes of `default` use the Services of `namespace`. */
export function serviceGrant(namespace: string, version = 'v1'): KubeObject {
  return {
    apiVersion: `gateway.networking.k8s.io/${version}`,
    kind: 'ReferenceGrant',
    metadata: { name: 'routes', namespace },
    spec: {
      from: [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', namespace: 'default' }],
      to: [{ group: '', kind: 'Service' }],
    },
  };
}
