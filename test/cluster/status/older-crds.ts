import { readCrds } from '../harness/crds.ts';
import type { KubeObject } from '../harness/index.ts';

/** The kinds in the standard channel of Gateway API v1.1, and the fields that have joined them since. */
const NEWER_FIELDS: Record<string, string[]> = {
  gatewayclasses: ['status.supportedFeatures'],
  gateways: ['spec.infrastructure', 'spec.allowedListeners', 'spec.tls', 'status.attachedListenerSets'],
  httproutes: [
    'spec.rules.name',
    'spec.rules.timeouts',
    'spec.rules.filters.cors',
    'spec.rules.backendRefs.filters.cors',
  ],
  grpcroutes: ['spec.rules.name'],
  referencegrants: [],
};

type Schema = Record<string, any>;

function removeField(schema: Schema, [name = '', ...rest]: string[]): void {
  const holder = schema['items'] ?? schema;
  if (!holder.properties[name]) throw new Error(`The CRD has no field ${name}`);
  if (rest.length > 0) return removeField(holder.properties[name], rest);
  delete holder.properties[name];
  // A rule that names a missing field does not compile.
  holder['x-kubernetes-validations'] &&= holder['x-kubernetes-validations'].filter(
    ({ rule }: { rule: string }) => !rule.includes(`self.${name}`),
  );
}

/** Today's CRDs cut back to v1.1, where ReferenceGrant is served only as v1beta1. */
export async function olderCrds(): Promise<KubeObject[]> {
  return (await readCrds(Object.keys(NEWER_FIELDS))).map((crd) => {
    const { plural } = crd.spec.names;
    crd.metadata.annotations['gateway.networking.k8s.io/bundle-version'] = 'v1.1.0';
    if (plural === 'referencegrants') {
      const beta = crd.spec.versions.find(({ name }: { name: string }) => name === 'v1beta1');
      crd.spec.versions = [{ ...beta, served: true, storage: true }];
    }
    for (const { schema } of crd.spec.versions) {
      for (const path of NEWER_FIELDS[plural] ?? []) removeField(schema.openAPIV3Schema, path.split('.'));
    }
    return crd;
  });
}

/** The experimental channel of v1.1 has `supportedFeatures` as a list of names, where later ones have objects. */
export function withFeatureNames(gatewayClasses: KubeObject): KubeObject {
  const crd = structuredClone(gatewayClasses);
  crd.metadata['annotations']['gateway.networking.k8s.io/channel'] = 'experimental';
  for (const { schema } of crd['spec'].versions) {
    const features = { type: 'array', maxItems: 64, items: { type: 'string' }, 'x-kubernetes-list-type': 'set' };
    schema.openAPIV3Schema.properties.status.properties.supportedFeatures = features;
  }
  return crd;
}
