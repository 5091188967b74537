import { fieldsOf } from '../../adapters/kong/loose-json.ts';
import { objectKey, type ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP, type Kind } from '../../model/kinds.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import { annotationOf, walk } from './fields.ts';

/** A reference to another object. `asks` is what a placeholder for it must have, such as a port. */
export interface Reference {
  readonly key: ObjectKey;
  readonly field: string;
  readonly asks: Readonly<Record<string, unknown>>;
}

const CA_SECRETS = 'konghq.com/ca-certificates-secrets';

/** Read from the manifest and not from the dependency graph, which does not know the field of a reference. */
export function referencesOf(object: RawObject): Reference[] {
  const references: Reference[] = [];
  const refer = (kind: Kind, field: string, target: unknown, asks: Reference['asks'] = {}): void => {
    const { name, namespace = object.metadata.namespace, kind: named = kind, group } = fieldsOf(target);
    if (
      named !== kind ||
      typeof name !== 'string' ||
      ((kind === 'Gateway' || kind === 'ListenerSet') && (group ?? GATEWAY_GROUP) !== GATEWAY_GROUP)
    )
      return;
    references.push({ key: objectKey(kind, kind === 'GatewayClass' ? '' : String(namespace), name), field, asks });
  };
  const { config: _config, data: _data, ...rest }: Record<string, unknown> = object;
  const infrastructure = fieldsOf(fieldsOf(object['spec'])['infrastructure']);
  for (const [field, value] of walk(rest)) {
    const { port, sectionName, key } = fieldsOf(value);
    const at = (pattern: RegExp): boolean => pattern.test(field);
    const parent = fieldsOf(value)['kind'] === 'ListenerSet' ? 'ListenerSet' : 'Gateway';
    if (at(/^spec\.parentRef(s\[\d+\])?$/)) refer(parent, field, value, { port, sectionName, kind: object.kind });
    else if (at(/^spec\.gatewayClassName$/))
      refer('GatewayClass', field, { name: value }, { provisioned: !!infrastructure['parametersRef'] });
    else if (at(/backendRefs\[\d+\]$|\.requestMirror\.backendRef$/))
      refer('Service', field, value, { number: port, kind: object.kind });
    else if (at(/[bB]ackend\.service$/)) refer('Service', field, value, fieldsOf(port));
    else if (at(/certificateRefs\[\d+\]$|\.clientCertificateRef$/)) refer('Secret', field, value, { tls: true });
    else if (at(/\.secretName$|konghq\.com\/client-cert\]$/)) refer('Secret', field, { name: value }, { tls: true });
    else if (at(/^credentials\[\d+\]$/)) refer('Secret', field, { name: value }, { credential: true });
    else if (at(/\.secretKeyRef$/)) refer('Secret', field, value, { key });
    else if (at(/\.extensionRef$/)) refer('KongPlugin', field, value);
  }
  for (const item of annotationOf(object, 'konghq.com/plugins')?.split(',') ?? []) {
    const [name, namespace] = item.trim().split(':').reverse();
    if (name) refer('KongPlugin', 'metadata.annotations[konghq.com/plugins]', { name, namespace });
  }
  for (const item of annotationOf(object, CA_SECRETS)?.split(',') ?? []) {
    if (item.trim()) refer('Secret', `metadata.annotations[${CA_SECRETS}]`, { name: item.trim() }, { authority: true });
  }
  return references;
}
