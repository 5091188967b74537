import { isStreamKind } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import { annotationField, faultOf } from '../origin.ts';
import { KONG_PREFIX } from './reader.ts';

const ANYWHERE = ['plugins', 'tags'];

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
];

const PLACES = {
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
  ],
};

function placesOf({ kind }: ClusterObject): (keyof typeof PLACES)[] {
  if (kind === 'Service') return ['a Service'];
  if (isStreamKind(kind)) return [];
  return kind === 'Ingress'
    ? ['an Ingress', 'an Ingress, HTTPRoute or GRPCRoute']
    : ['an Ingress, HTTPRoute or GRPCRoute'];
}

function whyIdle(object: ClusterObject, name: string): string | undefined {
  if (name === 'override') return 'KongIngress is not supported: use annotations and a KongUpstreamPolicy';
  if (name === 'headers') return 'it names no header: write konghq.com/headers.<name>';
  const family = name.replace(/^headers\..+/, 'headers');
  if (ANYWHERE.includes(name) || placesOf(object).some((place) => PLACES[place].includes(family))) return undefined;
  const [place] = Object.entries(PLACES).find(([, names]) => names.includes(family)) ?? [];
  return place ? `it belongs on ${place}` : 'there is no such annotation';
}

/** A warning for each of Kong's annotations that does nothing on this Ingress, route or Service. */
export function idleAnnotations(object: ClusterObject): Fault[] {
  return Object.keys(object.annotations).flatMap((annotation) => {
    const why = annotation.startsWith(KONG_PREFIX) && whyIdle(object, annotation.slice(KONG_PREFIX.length));
    return why ? [faultOf(object, 'invalid', annotationField(annotation), `has no effect, as ${why}`)] : [];
  });
}
