import { RESOURCES, type Resource } from '../../model/kinds.ts';
import type { RawObject, Scope } from '../../model/ports/cluster.ts';

type Target = Pick<Scope, 'resource' | 'namespace' | 'name'>;

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** `get leases kong/leader`, `list secrets in shop`. */
export function describeAction(verb: string, { resource, namespace, name }: Target): string {
  const { plural, namespaced } = RESOURCES[resource];
  const place = namespaced ? namespace : '';
  if (name) return `${verb} ${plural} ${place ? `${place}/` : ''}${name}`;
  return `${verb} ${plural}${place ? ` in ${place}` : ''}`;
}

export function collectionPath(apiVersion: string, { resource, namespace }: Target): string {
  const { group, plural, namespaced } = RESOURCES[resource];
  const place = namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `/${group ? 'apis' : 'api'}/${apiVersion}${place}/${plural}`;
}

/** A name goes in a field selector, which needs no `get` right. */
export function selectionPath(apiVersion: string, scope: Scope, parameters: Record<string, string>): string {
  const query = new URLSearchParams(parameters);
  if (scope.name) query.set('fieldSelector', `metadata.name=${scope.name.replaceAll(/[\\,=]/g, '\\$&')}`);
  if (scope.labelSelector) query.set('labelSelector', scope.labelSelector);
  return `${collectionPath(apiVersion, scope)}?${query.toString()}`;
}

export function acceptFor({ metadataOnly }: Scope, as: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string {
  return metadataOnly ? `application/json;as=${as};g=meta.k8s.io;v=v1,application/json` : 'application/json';
}

/** Lists leave out `kind` and `apiVersion`, and metadata-only answers have their own. */
export function objectFrom(
  value: unknown,
  apiVersion: string,
  { resource, metadataOnly }: { resource: Resource; metadataOnly?: boolean },
): RawObject {
  const object = value as RawObject | undefined;
  if (typeof object?.metadata?.name !== 'string') throw new Error('the answer holds something other than an object');
  if (!metadataOnly) return { ...object, apiVersion, kind: resource };
  // The annotation is a second copy of the data that was not asked for.
  const { managedFields: _, annotations, ...metadata } = object.metadata;
  const { [LAST_APPLIED]: _copy, ...others } = (annotations ?? {}) as Record<string, string>;
  return { apiVersion, kind: resource, metadata: annotations ? { ...metadata, annotations: others } : metadata };
}
