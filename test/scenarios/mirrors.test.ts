import { expect, it } from 'vitest';
import { makeCertificate } from '../support/certificates.ts';
import { consumerWithKey, plugin, route, rule, times } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { askByHttp2, caBundle, recorder, statusOf, tlsPolicy } from './extensions.ts';
import { emptyStage, settled } from './stage.ts';

const mirror = (name: string, more = {}) => ({
  type: 'RequestMirror',
  requestMirror: { backendRef: { name, port: 80 }, ...more },
});

function mirrored(name: string, filters: object[], plugins?: string) {
  return route(name, { plugins, rules: [{ ...rule({ path: `/${name}`, backend: 'main' }), filters }] });
}

it('mirrors requests within bounds, and never at the cost of the real one', async (context) => {
  needRealKong(context);
  const ca = await makeCertificate({ names: ['ca'], ca: true });
  const tls = await makeCertificate({ names: ['copy.test'], issuer: ca });
  const setHeader = { type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'x-a', value: 'b' }] } };
  const world = await emptyStage([
    mirrored('both', [mirror('copy'), setHeader, mirror('secure'), mirror('impostor'), mirror('absent')]),
    mirrored('some', [mirror('copy', { fraction: { numerator: 1, denominator: 4 } })]),
    mirrored('guarded', [mirror('copy')], 'auth'),
    mirrored('slow', [mirror('hung'), mirror('copy')]),
    plugin('auth', 'key-auth'),
    ...consumerWithKey('alice', 'secret'),
    caBundle('ca', ca.cert),
    tlsPolicy('secure', 'copy.test'),
    tlsPolicy('impostor', 'other.test'),
  ]);
  const [main, copy] = [await recorder(world, 'main'), await recorder(world, 'copy')];
  const [secure, impostor] = [await recorder(world, 'secure', { tls }), await recorder(world, 'impostor', { tls })];
  const hung = await recorder(world, 'hung', { answer: () => {} });
  const pod = await world.addTestPod({ flavor: 'expressions', workers: 1, companion: true, untrustedLua: 'off' });
  const daemon = await world.addReplica();
  await settled(daemon);
  async function send(path: string, init?: RequestInit): Promise<string | number> {
    const response = await fetch(pod.gateway.proxyUrl + path, init);
    const text = await response.text();
    return response.ok ? text : response.status;
  }
  const copiesOf = (path: string) => copy.filter(({ url }) => url.startsWith(path));

  // The body is larger than nginx keeps in memory.
  expect(await send('/both/a%20b?q=1', { method: 'POST', body: 'x'.repeat(100_000) })).toBe('main');
  await expect.poll(() => copy.length + secure.length).toBe(2);
  const [real] = main;
  expect(real).toMatchObject({ url: '/both/a%20b?q=1', headers: { 'x-a': 'b', 'content-length': '100000' } });
  expect(copy).toEqual([{ ...real, headers: { ...real?.headers, connection: 'close' } }]);
  expect(secure).toEqual([{ ...copy[0], serverName: 'copy.test' }]);
  await expect.poll(() => statusOf(world, 'HTTPRoute', 'both')).toMatch(/filters\[4].requestMirror.*does not exist/);

  expect(await send('/both/large', { method: 'POST', body: 'x'.repeat(2 ** 20 + 1) })).toBe('main');
  expect(await send('/guarded/refused')).toBe(401);
  expect(await send('/guarded/admitted', { headers: { apikey: 'secret' } })).toBe('main');
  await expect.poll(() => copy.slice(1).map(({ url }) => url)).toEqual(['/guarded/admitted']);

  expect(await askByHttp2(pod.gateway.grpcPort, '/both/h2', 'text')).toBe('main');
  await expect.poll(() => copiesOf('/both/h2').map(({ body }) => body)).toEqual(['text']);

  for (const _ of times(200, String)) await send('/some');
  await expect.poll(() => copiesOf('/some').length).toBeGreaterThan(20);
  expect(copiesOf('/some').length).toBeLessThan(85);

  for (const _ of times(80, String)) expect(await send('/slow')).toBe('main');
  await expect.poll(() => [hung.length, copiesOf('/slow').length]).toEqual([64, 80]);
  expect(impostor).toEqual([]);

  const moved = await recorder(world, 'copy');
  await expect.poll(async () => (await send('/both')) && moved.length, { timeout: 10_000 }).toBeGreaterThan(0);
});
