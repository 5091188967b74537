import type { ObjectSnapshot } from '../../model/overlay.ts';

/**
 * Keeps of each Secret only the keys that the plugin refers to, so that no other key is copied into the controller's
 * namespace. Only plugins are retained with Secrets.
 */
export function withUsedKeysOnly(retained: ObjectSnapshot): ObjectSnapshot {
  const { object } = retained;
  if (object.kind !== 'KongPlugin' && object.kind !== 'KongClusterPlugin') return retained;
  const references = [object.configFrom ?? [], object.configPatches.map(({ valueFrom }) => valueFrom)].flat();
  const secrets = retained.secrets.map((secret) => {
    const keys = references
      .filter(({ namespace = object.namespace, name }) => namespace === secret.namespace && name === secret.name)
      .map(({ key }) => key);
    // `content.authority` is left out too: it holds a copy of `ca.crt`.
    const values = Object.entries(secret.content.values).filter(([key]) => keys.includes(key));
    return { ...secret, content: { values: Object.fromEntries(values) } };
  });
  return { ...retained, secrets };
}
