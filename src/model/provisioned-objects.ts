import { digestOf } from './digest.ts';
import type { Gateway } from './objects/index.ts';
import type { RawObject } from './ports/cluster.ts';
import type { Owner } from './provisioning.ts';

/** A Service's name is a DNS label, and `-admin` is added to this one. */
const SERVICE_NAME = /^[a-z]([-a-z0-9]{0,55}[a-z0-9])?$/;

export function ownerOf({ apiVersion, namespace, name, uid, gatewayClassName }: Gateway): Owner {
  const plain = `${name}-${gatewayClassName}`;
  const objectName = SERVICE_NAME.test(plain)
    ? plain
    : `gw-${plain.replaceAll('.', '-').slice(0, 45)}-${digestOf(plain).slice(0, 8)}`;
  return { apiVersion, namespace, name, uid, objectName };
}

export function provisionedKey({ kind, metadata }: RawObject): string {
  return `${kind}/${metadata.name}`;
}

/** It changes with all that we set in an object, and not with the status of one that has a generation. */
export function versionOf({ metadata }: RawObject): string {
  const { uid, generation, resourceVersion, labels, annotations, ownerReferences } = metadata;
  return digestOf([uid, generation || resourceVersion, labels, annotations, ownerReferences]);
}
