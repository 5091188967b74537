import { describe, expect, it } from 'vitest';
import { NameResolver } from '../../src/machines/compile/name-resolver.ts';
import type { EffectDispatcher } from '../../src/machines/effect-dispatcher.ts';
import type { Request } from '../../src/model/requests.ts';
import { createRequestHandler } from '../../src/runtime/requests/index.ts';
import { clusterPlugin, route, secret, service } from '../support/manifests.ts';
import { Platform, type PlatformOptions } from './platform.ts';

// No gateway runs here, and no name is really looked up.

const MINUTE_MS = 60_000;
const external = (externalName: string) => ({
  ...service('red/outside'),
  spec: { type: 'ExternalName', externalName, ports: [{ port: 80 }] },
});

function resolving(name: string, options?: PlatformOptions) {
  const platform = new Platform([], options);
  const pending: Request[] = [];
  const dispatcher = { connect: () => {}, request: (_: string, request: Request) => pending.push(request) };
  const names = new NameResolver('names', dispatcher as unknown as EffectDispatcher, platform.bench.compiler);
  platform.apply(external(name), route('red/shop', { backend: 'outside' }));
  let now = 0;

  /** A minute passes, in which every name has these addresses. Returns the names that were asked for. */
  async function answer(addresses: string[] | undefined): Promise<string[]> {
    const asked: string[] = [];
    const resolver = async (host: string) => (asked.push(host), addresses);
    const handle = createRequestHandler(...([{ resolver }] as unknown as Parameters<typeof createRequestHandler>));
    names.due((now += MINUTE_MS));
    for (const request of pending.splice(0))
      names.answered(request, await handle(request as never, new AbortController().signal), now);
    platform.apply();
    return asked;
  }
  const isSent = () => JSON.stringify(platform.document).includes(name);
  return { platform, answer, isSent };
}

describe('an ExternalName Service', () => {
  it.each(['127.0.0.1', '127.8.9.10', '0.0.0.0', '169.254.0.1', '::1', 'fe80::1', '::ffff:127.0.0.1'])(
    'is refused by its address when that is %s, even beside a public one',
    async (address) => {
      const { platform, answer, isSent } = resolving('outside.test');
      await answer(['192.0.2.1', address]);
      expect(isSent()).toBe(false);
      expect(platform.told('HTTPRoute/red/shop')).toContain(address);
      expect(platform.told('HTTPRoute/red/shop')).toContain('--allow-local-external-names');
    },
  );

  it.each(['192.0.2.1', '10.0.0.1', '2001:db8::1'])('is served when its address is %s', async (address) => {
    const { answer, isSent } = resolving('outside.test');
    expect(await answer([address])).toEqual(['outside.test']);
    expect(isSent()).toBe(true);
  });

  it('follows its address over time, and stays as it was while lookups fail', async () => {
    const { answer, isSent } = resolving('outside.test');
    const sent = [];
    for (const addresses of [['192.0.2.1'], undefined, ['127.0.0.1'], undefined, ['192.0.2.1']]) {
      await answer(addresses);
      sent.push(isSent());
    }
    expect(sent).toEqual([true, true, false, false, true]);
  });

  it('is not looked up once no route uses it', async () => {
    const { platform, answer } = resolving('outside.test');
    await answer(['192.0.2.1']);
    platform.remove('HTTPRoute/red/shop', 'Service/red/outside');
    expect(await answer(['192.0.2.1'])).toEqual([]);
  });

  it('is served wherever it leads under --allow-local-external-names', async () => {
    const { answer, isSent } = resolving('outside.test', { allowLocalExternalNames: true });
    await answer(['127.0.0.1']);
    expect(isSent()).toBe(true);
  });
});

it('closes a route whose check of the address would be displaced by a plugin with configFrom', () => {
  const configFrom = { secretKeyRef: { namespace: 'kong', name: 'code', key: 'config' } };
  const routes = [external('api.example.test'), route('red/shop', { backend: 'outside' }), route('red/cart')];
  const platform = new Platform(routes, { lua: true });
  expect(platform.answers('any.test/shop', 'any.test/cart')).toEqual(['red/shop', 'red/cart']);

  platform.apply(
    secret('kong/code', { config: '{"log":["return"]}' }),
    clusterPlugin('code', 'post-function', { configFrom }, true),
  );
  expect(platform.answers('any.test/shop', 'any.test/cart')).toEqual([500, 'red/cart']);
  expect(platform.told('HTTPRoute/red/shop')).toContain('write its code in config');
});
