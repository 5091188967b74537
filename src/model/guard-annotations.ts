// Annotations that Kong gives no meaning to, but that plainly ask for a guard.
import { isWithin } from './spelling.ts';

export const PLUGINS_ANNOTATION = 'konghq.com/plugins';

const NEAR_PREFIX = /^(\w+\.)?kong(hq)?(\.(com|io|org|ingress\.kubernetes\.io))?$/;

/** Whether a key is `konghq.com/plugins`, a misspelling of it, or the name it had in early releases of KIC. */
export function meansPlugins(written: string): boolean {
  const key = written.toLowerCase();
  if (/^(konghq\.com\W?plugin|plugins?\.konghq\.com$)/.test(key)) return true;
  const [prefix = '', name = ''] = key.split('/');
  return isWithin(2, name, 'plugins') && (NEAR_PREFIX.test(prefix) || isWithin(2, prefix, 'konghq.com'));
}

interface AccessControl {
  /** The part of the key after the controller's prefix. */
  readonly name: RegExp;
  /** What does its job in Kong. */
  readonly remedy: string;
  /** Whether this value keeps anybody out. Without it, any does that is not `OFF`. */
  readonly restricts?: (value: string) => boolean;
}

const CONTROLLERS =
  /^(((nginx|traefik|alb|appgw)\.)?ingress\.kubernetes\.io|nginx\.(org|com)|haproxy\.(org|com)|haproxy-ingress\.github\.io|k8s\.apisix\.apache\.org|(mse\.ingress\.kubernetes|higress|ingress\.pomerium)\.io|zalando\.org)\//;

const OFF = /^(|off|false|none)$/i;
const BY_ADDRESS = 'an ip-restriction plugin';
const BY_TOKEN = 'a jwt, oauth2 or other authentication plugin';
const BY_EITHER = 'an ip-restriction, basic-auth or other authentication plugin';

const ACCESS_CONTROLS: readonly AccessControl[] = [
  { name: /^(auth-type|auth-secret|basic-auth-secret)$/, remedy: 'a basic-auth or other authentication plugin' },
  { name: /^(auth-url|auth-uri|oauth|jwt-key|jwt-validation|policy|allowed_(users|domains))$/, remedy: BY_TOKEN },
  {
    name: /^((white|allow)list-source-range|whitelist|allow-list|inbound-cidrs)$/,
    remedy: BY_ADDRESS,
    // cert-manager gives its solver's Ingress a list of all addresses.
    restricts: (value) => !/(^|,)\s*0\.0\.0\.0\/0\s*(,|$)/.test(value),
  },
  { name: /^((deny|block|black)list-source-range|blacklist|deny-list)$/, remedy: BY_ADDRESS },
  { name: /^auth-tls-(verify-client|secret|match-cn)$/, remedy: "Kong Enterprise's mtls-auth plugin" },
  {
    name: /^mutual-authentication$/,
    remedy: "Kong Enterprise's mtls-auth plugin",
    restricts: (value) => /verify|passthrough/.test(value),
  },
  {
    name: /^(configuration|server|location)-snippets?$/,
    remedy: BY_EITHER,
    restricts: (value) =>
      /(^|[\n;{}])[ \t]*(deny\s|internal\s*;|auth_(basic|request|jwt)\s+(?!\s|off\b)|return\s+40[13]\b)/.test(value),
  },
  {
    // These name objects or filters of any purpose, so only the names tell.
    name: /^(router\.middlewares|policies|skipper-filter)$/,
    remedy: BY_EITHER,
    restricts: (value) => /auth|oidc|jwt|sso|(allow|white|deny)-?list/i.test(value),
  },
];

function accessControlOf(key: string): AccessControl | undefined {
  const name = key.replace(CONTROLLERS, '');
  return name === key ? undefined : ACCESS_CONTROLS.find((control) => control.name.test(name));
}

/** For another controller's access-control annotation, what does its job in Kong. */
export function accessControlRemedy(key: string): string | undefined {
  return accessControlOf(key)?.remedy;
}

/** Whether such an annotation, among these others, keeps anybody out. */
export function restrictsAccess(key: string, annotations: Readonly<Record<string, unknown>>): boolean {
  const textOf = (name: string): string => {
    const value = annotations[name];
    return (typeof value === 'string' ? value : JSON.stringify(value ?? false)).trim();
  };
  const verifies = key.replace(/auth-tls-.*/, 'auth-tls-verify-client');
  if (OFF.test(textOf(key)) || (verifies in annotations && OFF.test(textOf(verifies)))) return false;
  return accessControlOf(key)?.restricts?.(textOf(key)) ?? true;
}
