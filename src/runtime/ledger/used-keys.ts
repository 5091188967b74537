// Of a Secret, only the keys that a plugin refers to are copied into the controller's namespace.
import type { ClusterObject, Secret } from '../../model/objects/index.ts';
import type { ObjectSnapshot } from '../../model/overlay.ts';

function keysUsedBy(object: ClusterObject, secret: Secret): string[] {
  if (object.kind !== 'KongPlugin' && object.kind !== 'KongClusterPlugin') return [];
  return [object.configFrom ?? [], object.configPatches.map(({ valueFrom }) => valueFrom)]
    .flat()
    .filter(({ namespace = object.namespace, name }) => namespace === secret.namespace && name === secret.name)
    .map(({ key }) => key);
}

/** A certificate keeps its pair. `content.authority` is left out, as it holds a copy of `ca.crt`. */
export function withKeysUsedBy<S extends Secret>(objects: readonly ClusterObject[], secret: S): S {
  if (!secret.content) return secret;
  const { values, certificate } = secret.content;
  const keys = [
    ...objects.flatMap((object) => keysUsedBy(object, secret)),
    ...(certificate ? ['tls.crt', 'tls.key'] : []),
  ];
  const kept = Object.entries(values).filter(([key]) => keys.includes(key));
  return { ...secret, content: { values: Object.fromEntries(kept), ...(certificate && { certificate }) } };
}

/** Only plugins are retained with Secrets. */
export function withUsedKeysOnly(retained: ObjectSnapshot): ObjectSnapshot {
  const withoutPair = (secret: ObjectSnapshot['secrets'][number]) => ({
    ...secret,
    content: { values: secret.content.values },
  });
  return {
    ...retained,
    secrets: retained.secrets.map((secret) => withKeysUsedBy([retained.object], withoutPair(secret))),
  };
}
