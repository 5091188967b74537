import { accessControlRemedy, meansPlugins, PLUGINS_ANNOTATION } from '../../model/guard-annotations.ts';
import { isStreamKind } from '../../model/kinds.ts';
import { NGINX_PREFIX, nginxAdvice } from '../../model/nginx-annotations.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import { annotationField, invalidField } from '../faults.ts';
import { KONG_PREFIX } from './reader.ts';

const ON_ROUTES = [
  'headers',
  'headers-separator',
  'host-aliases',
  'https-redirect-status-code',
  'methods',
  'path-handling',
  'preserve-host',
  'protocols',
  'regex-priority',
  'request-buffering',
  'response-buffering',
  'snis',
  'strip-path',
  'ingress.kubernetes.io/force-ssl-redirect',
];

const PLACES = {
  'a route, Service or KongConsumer': ['plugins'],
  'a Gateway': ['publish-service'],
  'a GatewayClass': ['gatewayclass-unmanaged'],
  'an Ingress, HTTPRoute or GRPCRoute': ON_ROUTES,
  'an Ingress': ['regex-prefix', 'rewrite'],
  'a Service': [
    'ca-certificates-configmaps',
    'ca-certificates-secrets',
    'client-cert',
    'connect-timeout',
    'host-header',
    'path',
    'protocol',
    'read-timeout',
    'retries',
    'tls-verify',
    'tls-verify-depth',
    'upstream-policy',
    'write-timeout',
    'ingress.kubernetes.io/service-upstream',
  ],
};

function placesOf({ kind }: ClusterObject): (keyof typeof PLACES)[] {
  const takesPlugins = 'a route, Service or KongConsumer';
  if (kind === 'Service') return [takesPlugins, 'a Service'];
  if (kind === 'Ingress') return [takesPlugins, 'an Ingress', 'an Ingress, HTTPRoute or GRPCRoute'];
  if (kind === 'HTTPRoute' || kind === 'GRPCRoute') return [takesPlugins, 'an Ingress, HTTPRoute or GRPCRoute'];
  if (kind === 'KongConsumer' || isStreamKind(kind)) return [takesPlugins];
  if (kind === 'Gateway') return ['a Gateway'];
  return kind === 'GatewayClass' ? ['a GatewayClass'] : [];
}

function whyIgnored(object: ClusterObject, annotation: string): string | undefined {
  if (annotation.startsWith(NGINX_PREFIX) && !accessControlRemedy(annotation)) {
    const advice = nginxAdvice(annotation)?.(object.annotations[annotation] ?? '');
    return `it is ingress-nginx's${advice ? `: ${advice}` : ''}`;
  }
  const isKongs = annotation.startsWith(KONG_PREFIX);
  const name = isKongs ? annotation.slice(KONG_PREFIX.length) : annotation;
  if (name === 'tags') return undefined;
  if (name === 'override') return 'KongIngress is not supported: use annotations and a KongUpstreamPolicy';
  if (name === 'headers') return 'it names no header: write konghq.com/headers.<name>';
  const family = name.replace(/^headers\..+/, 'headers');
  if (placesOf(object).some((place) => PLACES[place].includes(family))) {
    // A Helm template with an unset value leaves an empty annotation. The route then matches without the header.
    return family === 'headers' && !object.annotations[annotation] ? 'it is empty' : undefined;
  }
  const [place] = Object.entries(PLACES).find(([, names]) => names.includes(family)) ?? [];
  if (place) return `it belongs on ${place}`;
  if (meansPlugins(annotation)) return `it is not spelt ${PLUGINS_ANNOTATION}`;
  return isKongs ? 'there is no such annotation' : undefined;
}

/** A warning for each annotation of Kong's or ingress-nginx's that does nothing on this object. */
export function ignoredAnnotations(object: ClusterObject): Fault[] {
  return Object.keys(object.annotations).flatMap((annotation) => {
    const why = whyIgnored(object, annotation);
    return why ? [invalidField(object, annotationField(annotation), `has no effect, as ${why}`)] : [];
  });
}
