import { expect, test } from 'vitest';
import { accessControlRemedy, meansPlugins } from '../../src/model/guard-annotations.ts';
import { readObject, Vault } from '../../src/streams/index.ts';
import { ingress } from '../support/manifests.ts';

const NGINX = 'nginx.ingress.kubernetes.io';

function kept(annotations: Record<string, string>): Readonly<Record<string, string>> {
  return readObject(ingress('app', { annotations }), new Vault(new Uint8Array(32))).annotations;
}

test.each([
  'konghq.com/plugin',
  'konghq.com/Plugins',
  'konghq.com/plguins',
  'konghq.com/plugin-names',
  'konghq.com.plugins',
  'konghq.io/plugins',
  'konhq.com/plugins',
  'kong/plugin',
  'configuration.konghq.com/plugins',
  'plugins.konghq.com',
])('%s is a misspelling of the plugins annotation', (key) => {
  expect(meansPlugins(key)).toBe(true);
});

test.each(['konghq.com/path', 'konghq.com/protocols', 'example.com/plugins', 'kong.example.com/plugin', 'plugins'])(
  '%s is not',
  (key) => {
    expect(meansPlugins(key)).toBe(false);
  },
);

test.each([
  [`${NGINX}/auth-type`, 'basic'],
  [`${NGINX}/auth-url`, 'https://user:password@auth.test/check'],
  [`${NGINX}/whitelist-source-range`, '10.0.0.0/0x,127.0.0.0/8'],
  [`${NGINX}/denylist-source-range`, '0.0.0.0/0'],
  [`${NGINX}/auth-tls-verify-client`, 'on'],
  [`${NGINX}/auth-tls-secret`, 'default/ca'],
  [`${NGINX}/configuration-snippet`, 'allow 127.0.0.1;\n  deny all;'],
  [`${NGINX}/server-snippet`, 'location /admin { return 403; }'],
  ['ingress.kubernetes.io/auth-type', 'basic'],
  ['nginx.org/basic-auth-secret', 'users'],
  ['nginx.com/jwt-key', 'keys'],
  ['haproxy.org/allow-list', '127.0.0.1'],
  ['haproxy-ingress.github.io/oauth', 'oauth2_proxy'],
  ['traefik.ingress.kubernetes.io/router.middlewares', 'default-basic-auth@kubernetescrd'],
  ['alb.ingress.kubernetes.io/auth-type', 'oidc'],
  ['k8s.apisix.apache.org/blocklist-source-range', '127.0.0.2'],
])('%s: %j is kept as a fact, without its value', (key, value) => {
  expect(kept({ [key]: value })).toEqual({ [key]: '(set)' });
});

test.each<Record<string, string>>([
  { [`${NGINX}/auth-url`]: '' },
  { [`${NGINX}/whitelist-source-range`]: '0.0.0.0/0,::/0' },
  { [`${NGINX}/auth-tls-secret`]: 'default/ca', [`${NGINX}/auth-tls-verify-client`]: 'off' },
  { [`${NGINX}/configuration-snippet`]: 'more_set_headers "X-Frame-Options: deny";\nauth_basic off;\n# deny all;' },
  { 'traefik.ingress.kubernetes.io/router.middlewares': 'default-strip-prefix@kubernetescrd' },
  { 'alb.ingress.kubernetes.io/auth-type': 'none' },
  { 'example.com/auth-type': 'basic' },
])('%j keeps nobody out', (annotations) => {
  expect(kept(annotations)).toEqual({});
});

test("ingress-nginx's other annotations are no guards, and only a known one keeps its value", () => {
  const annotations = { [`${NGINX}/rewrite-target`]: '/', [`${NGINX}/stream-snippet`]: 'hunter2' };
  expect(kept(annotations)).toEqual({ ...annotations, [`${NGINX}/stream-snippet`]: '(set)' });
  expect(Object.keys(annotations).map(accessControlRemedy)).toEqual([undefined, undefined]);
});
