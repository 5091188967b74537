// What takes the place of each much-used annotation of ingress-nginx. docs/from-ingress-nginx.md shows the move.
import { isTrue } from './boolean.ts';

export const NGINX_PREFIX = 'nginx.ingress.kubernetes.io/';

type Advice = (value: string) => string;

const onIngress = (name: string, value: string): string => `set konghq.com/${name}: ${JSON.stringify(value)}`;
const onService = (name: string, value: string): string => `${onIngress(name, value)} on the Service`;
const plugin = (type: string, config: object): string =>
  `attach a ${type} KongPlugin with config ${JSON.stringify(config)}`;
const policy = (spec: object): string => `give the Service a KongUpstreamPolicy with spec ${JSON.stringify(spec)}`;

const itemsOf = (list: string): string[] => list.split(',').map((item) => item.trim());
/** A value that is no number is shown as it was written. */
const numberOr = (text: string, factor = 1): number | string => (/^\d+$/.test(text) ? Number(text) * factor : text);
const timeout =
  (name: string): Advice =>
  (seconds) =>
    onService(name, String(numberOr(seconds.replace(/s$/, ''), 1000)));

const whenTrue =
  (advice: string): Advice =>
  (value) =>
    isTrue(value) ? advice : 'remove it';
const cors =
  (field: string): Advice =>
  (list) =>
    plugin('cors', { [field]: itemsOf(list) });
const redirect =
  (status: number): Advice =>
  (location) =>
    plugin('redirect', { location, status_code: status });
const buffering =
  (name: string): Advice =>
  (value) =>
    onIngress(name, String(value === 'on'));

const TO_HTTPS = whenTrue(`${onIngress('protocols', 'https')} and konghq.com/https-redirect-status-code: "308"`);
const SIZE_UNITS: Readonly<Record<string, [unit: string, factor: number]>> = {
  k: ['kilobytes', 1],
  m: ['megabytes', 1],
  g: ['megabytes', 1024],
};

function bodySize(size: string): string {
  if (size === '0') return 'remove it, since Kong sets no limit';
  const [unit, factor] = SIZE_UNITS[size.slice(-1).toLowerCase()] ?? ['bytes', 1];
  const allowed = numberOr(size.replace(/[kmg]$/i, ''), factor);
  return plugin('request-size-limiting', { allowed_payload_size: allowed, size_unit: unit });
}

function hashing(variable: string): string {
  const [, source = '', name] = /^\$(http|cookie|arg)_(\w+)$/.exec(variable) ?? [];
  const field = { http: 'header', cookie: 'cookie', arg: 'queryArg' }[source];
  const hashOn = field ? { [field]: name } : { input: variable.includes('addr') ? 'ip' : 'path' };
  return policy({ algorithm: 'consistent-hashing', hashOn });
}

const sticky: Advice = (cookie) => policy({ algorithm: 'consistent-hashing', hashOn: { cookie, cookiePath: '/' } });

const ADVICE: ReadonlyMap<string, Advice> = new Map<string, Advice>([
  ['affinity', () => sticky('INGRESSCOOKIE')],
  ['app-root', (path) => `in an HTTPRoute, match the Exact path / with a RequestRedirect to ${JSON.stringify(path)}`],
  ['backend-protocol', (protocol) => onService('protocol', protocol.toLowerCase())],
  ['canary', whenTrue('this Ingress yields every path that another has; put both Services in one HTTPRoute')],
  [
    'canary-by-header',
    (name) => `in an HTTPRoute, give the canary a rule that matches the header ${JSON.stringify(name)}`,
  ],
  ['canary-weight', (weight) => `in an HTTPRoute, give the canary's backendRef the weight ${weight} of 100`],
  ['cors-allow-credentials', (value) => plugin('cors', { credentials: isTrue(value) })],
  ['cors-allow-headers', cors('headers')],
  ['cors-allow-methods', cors('methods')],
  ['cors-allow-origin', cors('origins')],
  ['enable-cors', whenTrue('attach a cors KongPlugin')],
  ['force-ssl-redirect', TO_HTTPS],
  ['limit-rpm', (count) => plugin('rate-limiting', { minute: numberOr(count), limit_by: 'ip' })],
  ['limit-rps', (count) => plugin('rate-limiting', { second: numberOr(count), limit_by: 'ip' })],
  ['permanent-redirect', redirect(301)],
  ['proxy-body-size', bodySize],
  ['proxy-buffering', buffering('response-buffering')],
  ['proxy-connect-timeout', timeout('connect-timeout')],
  ['proxy-read-timeout', timeout('read-timeout')],
  ['proxy-request-buffering', buffering('request-buffering')],
  ['proxy-send-timeout', timeout('write-timeout')],
  ['rewrite-target', (target) => `${onIngress('rewrite', target)}, and turn on the feature gate RewriteURIs`],
  ['server-alias', (hosts) => onIngress('host-aliases', hosts)],
  ['service-upstream', whenTrue('set ingress.kubernetes.io/service-upstream: "true" on the Service')],
  ['session-cookie-name', sticky],
  ['ssl-passthrough', whenTrue('use a TLSRoute on a listener with the TLS mode Passthrough')],
  ['ssl-redirect', TO_HTTPS],
  ['temporal-redirect', redirect(302)],
  ['upstream-hash-by', hashing],
  ['upstream-vhost', (host) => `${onService('host-header', host)}, and konghq.com/preserve-host: "false" here`],
  ['use-regex', whenTrue('start each pattern with /~, under the pathType ImplementationSpecific')],
]);

/** Undefined for an annotation that has no direct equivalent. Its value may hold a secret, so it is not kept. */
export function nginxAdvice(key: string): Advice | undefined {
  return key.startsWith(NGINX_PREFIX) ? ADVICE.get(key.slice(NGINX_PREFIX.length)) : undefined;
}
