import { makeCertificate } from '../../support/certificates.ts';
import { gateway, httpRoute, secret, tlsSecret, type KubeObject } from '../harness/index.ts';
import type { RouteOptions } from '../harness/objects.ts';

const KONG_API = 'configuration.konghq.com/v1';
const OUR_CLASS = { 'kubernetes.io/ingress.class': 'kong' };

/** Of `name` or `namespace/name`. */
export function named(ref: string): { name: string; namespace: string } {
  const [name = '', namespace = 'default'] = ref.split('/').reverse();
  return { name, namespace };
}

export function annotated(object: KubeObject, annotations: Record<string, string>): KubeObject {
  const all = { ...object.metadata['annotations'], ...annotations };
  return { ...object, metadata: { ...object.metadata, annotations: all } };
}

/** Unless told otherwise it sends `/NAME` to the Service `web`. */
export function route(
  ref: string,
  { plugins, ...options }: Partial<RouteOptions> & { plugins?: string } = {},
): KubeObject {
  const annotations = plugins ? { 'konghq.com/plugins': plugins } : undefined;
  return httpRoute({ ...named(ref), backends: ['web'], annotations, ...options });
}

/** `path` is a prefix, or with a leading `~` a regex. `extension` names a KongPlugin for this rule alone. */
export function rule(path: string, extension?: string): object {
  const type = path.startsWith('~') ? 'RegularExpression' : 'PathPrefix';
  const extensionRef = { group: 'configuration.konghq.com', kind: 'KongPlugin', name: extension };
  return {
    matches: [{ path: { type, value: path.replace(/^~/, '') } }],
    backendRefs: [{ name: 'web', port: 80 }],
    filters: extension ? [{ type: 'ExtensionRef', extensionRef }] : [],
  };
}

export function plugin(ref: string, type: string, config?: object): KubeObject {
  return { apiVersion: KONG_API, kind: 'KongPlugin', metadata: named(ref), plugin: type, config };
}

export function clusterPlugin(name: string, type: string, config?: object): KubeObject {
  const metadata = { name, annotations: OUR_CLASS };
  return { apiVersion: KONG_API, kind: 'KongClusterPlugin', metadata, plugin: type, config };
}

/** A plugin that takes its settings from the `settings` of the same name. */
export function pluginFromSecret(ref: string, type: string): KubeObject {
  return { ...plugin(ref, type), configFrom: { secretKeyRef: { name: named(ref).name, key: 'config' } } };
}

export function settings(ref: string, config: object): KubeObject {
  return secret({ ...named(ref), data: { config: JSON.stringify(config) } });
}

export function credential(ref: string, type: string, data: Record<string, string>): KubeObject {
  const object = secret({ ...named(ref), data });
  return { ...object, metadata: { ...object.metadata, labels: { 'konghq.com/credential': type } } };
}

export function consumer(ref: string, credentials: string[]): KubeObject {
  const metadata = { ...named(ref), annotations: OUR_CLASS };
  return { apiVersion: KONG_API, kind: 'KongConsumer', metadata, username: metadata.name, credentials };
}

export const WITH_KEY = { apikey: 'open-sesame' };

/** A consumer whom key-auth lets in `WITH_KEY`. */
export const KEY_HOLDER = [
  credential('holder-key', 'key-auth', { key: WITH_KEY.apikey }),
  consumer('holder', ['holder-key']),
];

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

export const TLS_HOST = 'shop.example.test';

/** A second Gateway, whose HTTPS listener needs a Secret. */
export async function tlsGateway(): Promise<KubeObject[]> {
  const tls = { certificateRefs: [{ name: 'shop-tls' }] };
  return [
    tlsSecret({ name: 'shop-tls', ...(await makeCertificate({ names: [TLS_HOST] })) }),
    gateway({ name: 'secure', listeners: [{ name: 'https', protocol: 'HTTPS', port: 443, hostname: TLS_HOST, tls }] }),
  ];
}
