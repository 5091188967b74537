import { createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { ingress } from '../../support/manifests.ts';
import type { KubeObject } from '../harness/index.ts';
import {
  annotated,
  answers,
  applyForTest,
  clusterPlugin,
  consumer,
  credential,
  named,
  plugin,
  pluginFromSecret,
  route,
  served,
  settings,
  settled,
} from '../support/index.ts';
import { FLAVORS, useStack } from './stack.ts';

const SETUPS = [...FLAVORS.map((flavor) => ({ flavor, lua: true })), { flavor: 'expressions', lua: false }] as const;
const SECRET = 'only-the-caller-knows';

const base64 = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');
const signed = (text: string, encoding: 'base64' | 'base64url'): string =>
  createHmac('sha256', SECRET).update(text).digest(encoding);

/** By plugin: the credential of the caller with this name, and the headers that present it. */
const SCHEMES: Record<string, (name: string) => [Record<string, string>, Record<string, string>]> = {
  'key-auth': (key) => [{ key }, { apikey: key }],
  'basic-auth': (username) => [
    { username, password: SECRET },
    { authorization: `Basic ${btoa(`${username}:${SECRET}`)}` },
  ],
  jwt: (key) => {
    const claims = `${base64({ alg: 'HS256', typ: 'JWT' })}.${base64({ iss: key })}`;
    return [
      { key, secret: SECRET, algorithm: 'HS256' },
      { authorization: `Bearer ${claims}.${signed(claims, 'base64url')}` },
    ];
  },
  'hmac-auth': (username) => {
    const date = new Date().toUTCString();
    const authorization = `hmac username="${username}", algorithm="hmac-sha256", headers="date", signature="${signed(`date: ${date}`, 'base64')}"`;
    return [
      { username, secret: SECRET },
      { date, authorization },
    ];
  },
};

function caller(ref: string, { type = 'key-auth', group = '', plugins = '' } = {}): KubeObject[] {
  const secrets = [
    credential(`${ref}-key`, type, SCHEMES[type]!(named(ref).name)[0]),
    ...(group ? [credential(`${ref}-group`, 'acl', { group })] : []),
  ];
  const account = consumer(
    ref,
    secrets.map(({ metadata }) => metadata['name']),
  );
  return [...secrets, annotated(account, { 'konghq.com/plugins': plugins })];
}

const as = (name: string, type = 'key-auth') => ({ headers: SCHEMES[type]!(name)[1] });

const GRANT = {
  apiVersion: 'gateway.networking.k8s.io/v1',
  kind: 'ReferenceGrant',
  metadata: named('shop/readers'),
  spec: {
    from: [{ group: 'configuration.konghq.com', kind: 'KongConsumer', namespace: 'blog' }],
    to: [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: 'open-to-blog' }],
  },
};

describe.each(SETUPS)('under $flavor, with Lua: $lua', ({ flavor, lua }) => {
  const stack = useStack(() => ({ flavor, env: lua ? {} : { KONG_UNTRUSTED_LUA: 'off' } }));
  const apply = (...objects: (KubeObject | KubeObject[])[]) => applyForTest(stack.cluster, objects.flat());
  const expectAnswer = (...args: [string, string | number, object?]) => served(stack.gateways, ...args);
  const ask = (path: string, options: object) => stack.gateways.proxy(stack.gateways.pod(), path, options);
  const pluginsOnKong = async (): Promise<string[]> =>
    (await stack.gateways.admin(stack.gateways.pod(), '/plugins'))
      .json()
      .data.map(({ name }: { name: string }) => name);

  it.for(Object.keys(SCHEMES))(
    "%s lets in the route's own consumers and the platform's, and no others",
    async (type) => {
      await apply(
        ...['shop', 'blog'].map((tenant) => [
          plugin(`${tenant}/auth`, type),
          route(`${tenant}/${tenant}`, { plugins: 'auth' }),
        ]),
        ingress('shop/till', { annotations: { plugins: 'auth' } }) as KubeObject,
        ...['shop/alice', 'blog/mallory', 'monitor'].map((ref) => caller(ref, { type })),
      );
      await expectAnswer('/blog', 'blog/web', as('mallory', type));
      for (const path of ['/shop', '/till']) {
        await expectAnswer(path, 'shop/web', as('alice', type));
        await expectAnswer(path, 'shop/web', as('monitor', type));
        expect(await answers(stack.gateways, path, as('mallory', type))).toEqual([403]);
        expect(await answers(stack.gateways, path)).toEqual([401]);
      }
    },
  );

  it("never lets a stranger's key in while it is being added, and has no check until then", async () => {
    await apply(plugin('shop/auth', 'key-auth'), route('shop/till', { plugins: 'auth' }), caller('shop/alice'));
    await expectAnswer('/till', 'shop/web', as('alice'));
    await expect.poll(pluginsOnKong).not.toContain('acl');

    await apply(caller('blog/mallory'));
    const seen = new Set<number>();
    while (!seen.has(403) && !seen.has(200)) {
      seen.add((await ask('/till', as('mallory'))).status);
      expect((await ask('/till', as('alice'))).status).toBe(200);
    }
    expect(seen).not.toContain(200);
  });

  it("does not count a stranger's ACL group, nor one that imitates Lockstep's", async () => {
    await apply(
      plugin('shop/auth', 'key-auth'),
      plugin('shop/staff', 'acl', { allow: ['staff'] }),
      plugin('shop/not-banned', 'acl', { deny: ['banned'] }),
      route('shop/office', { plugins: 'auth,staff' }),
      route('shop/lobby', { plugins: 'auth,not-banned' }),
      caller('shop/alice', { group: 'staff' }),
      caller('shop/bob', { group: 'banned' }),
      caller('blog/mallory', { group: 'staff' }),
      caller('blog/forger', { group: 'lockstep/shop/staff' }),
    );
    for (const path of ['/office', '/lobby']) {
      await expectAnswer(path, 'shop/web', as('alice'));
      for (const name of ['bob', 'mallory']) await expectAnswer(path, 403, as(name));
      expect([401, 403]).toContain((await ask(path, as('forger'))).status);
    }
    const groups = (await ask('/office', as('alice'))).json().headers['x-consumer-groups'].split(', ');
    expect(lua ? groups : groups.filter((group: string) => !group.startsWith('lockstep/'))).toEqual(['staff']);
  });

  it('keeps strangers out of a route whose ACL is in a Secret, whichever plugin answers', async () => {
    await apply(
      plugin('shop/auth', 'key-auth'),
      settings('shop/staff', { allow: ['staff'] }),
      pluginFromSecret('shop/staff', 'acl'),
      plugin('shop/canned', 'request-termination', { status_code: 200, body: 'for staff' }),
      route('shop/vault', { plugins: 'auth,staff' }),
      route('shop/canned', { plugins: 'auth,staff,canned' }),
      caller('shop/alice', { group: 'staff' }),
      caller('blog/mallory', { group: 'staff' }),
    );
    await expectAnswer('/vault', lua ? 403 : 500, as('mallory'));
    await expectAnswer('/vault', lua ? 'shop/web' : 500, as('alice'));
    await expectAnswer('/canned', lua ? 200 : 500, as('alice'));
    const { status, body } = await ask('/canned', as('mallory'));
    expect([status, body]).toEqual([lua ? 403 : 500, expect.not.stringContaining('for staff')]);
  });

  it("admits another namespace's consumers to the route that a grant names, until it is deleted", async () => {
    await apply(
      plugin('shop/auth', 'key-auth'),
      ['open-to-blog', 'private'].map((name) => route(`shop/${name}`, { plugins: 'auth' })),
      caller('blog/reader'),
      GRANT,
    );
    await expectAnswer('/open-to-blog', 'shop/web', as('reader'));
    await expectAnswer('/private', 403, as('reader'));
    await stack.cluster.api.deleteAll([GRANT]);
    await expectAnswer('/open-to-blog', 403, as('reader'));
  });

  it('holds a global auth plugin to the same rule', async () => {
    const global = clusterPlugin('everywhere', 'key-auth');
    await apply(
      { ...global, metadata: { ...global.metadata, labels: { global: 'true' } } },
      route('shop/shop'),
      route('blog/blog'),
      caller('shop/alice'),
      caller('blog/mallory'),
    );
    await expectAnswer('/shop', 401);
    await expectAnswer('/shop', 'shop/web', as('alice'));
    await expectAnswer('/blog', 'blog/web', as('mallory'));
    expect(await answers(stack.gateways, '/shop', as('mallory'))).toEqual([403]);
    expect(await answers(stack.gateways, '/blog', as('alice'))).toEqual([403]);
  });

  it("applies a consumer's plugin only where the consumer counts", async () => {
    const limit = (minute: number) => ({ minute, policy: 'local' });
    await apply(
      plugin('shop/auth', 'key-auth', { anonymous: 'guest' }),
      plugin('shop/quota', 'rate-limiting', limit(1000)),
      route('shop/shop', { plugins: 'auth,quota' }),
      consumer('shop/guest', []),
      plugin('blog/auth', 'key-auth'),
      plugin('blog/plenty', 'rate-limiting', limit(9000)),
      route('blog/blog', { plugins: 'auth' }),
      caller('blog/mallory', { plugins: 'plenty' }),
    );
    const limitOf = async (path: string, options = {}) =>
      (await ask(path, options)).headers['x-ratelimit-limit-minute'];
    await expect.poll(() => limitOf('/blog', as('mallory'))).toBe('9000');
    await expect.poll(() => limitOf('/shop')).toBe('1000');
    const { status, headers } = await ask('/shop', as('mallory'));
    expect([status, headers['x-ratelimit-limit-minute']]).toEqual([403, undefined]);
  });

  it('lets a preflight request through when the auth plugin does', async () => {
    await apply(
      plugin('shop/auth', 'key-auth', { run_on_preflight: false }),
      route('shop/api', { plugins: 'auth' }),
      caller('blog/mallory'),
    );
    await expectAnswer('/api', 403, as('mallory'));
    await settled(stack.controller, stack.gateways);
    expect(await answers(stack.gateways, '/api', { method: 'OPTIONS' })).toEqual([lua ? 'shop/web' : 401]);
  });
});
