import type { Kind } from './kinds.ts';

/** `Kind/namespace/name`. The namespace of a cluster-scoped object is empty. */
export type ObjectKey = `${Kind}/${string}/${string}`;

export interface ObjectName {
  readonly kind: Kind;
  readonly namespace: string;
  readonly name: string;
}

export function objectKey(kind: Kind, namespace: string, name: string): ObjectKey {
  return `${kind}/${namespace}/${name}`;
}

export function keyOf({ kind, namespace, name }: ObjectName): ObjectKey {
  return objectKey(kind, namespace, name);
}

export function parseKey(key: ObjectKey): ObjectName {
  const [kind, namespace = '', ...name] = key.split('/');
  return { kind: kind as Kind, namespace, name: name.join('/') };
}

/** How messages name an object: `HTTPRoute shop/checkout`. */
export function describeKey(key: ObjectKey): string {
  const { kind, namespace, name } = parseKey(key);
  return namespace ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
}
