import { expect, it } from 'vitest';
import { consumerWithKey, plugin, route, rule } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { askByHttp2, recorder } from './extensions.ts';
import { emptyStage, settled } from './stage.ts';

function retrying(name: string, more: object, plugins?: string) {
  return route(name, { plugins, rules: [{ ...rule({ path: `/${name}`, backend: 'flaky' }), ...more }] });
}

it('retries by status, with the body, within its attempts and time', async (context) => {
  needRealKong(context);
  const retry = { codes: [500, 429], attempts: 2, backoff: '150ms' };
  const world = await emptyStage([
    retrying('twice', { retry }),
    retrying('guarded', { retry }, 'auth'),
    retrying('hurried', { retry: { ...retry, backoff: '10s' }, timeouts: { request: '5s' } }),
    retrying('dropped', { retry: { attempts: 1 } }),
    plugin('auth', 'key-auth'),
    ...consumerWithKey('alice', 'secret'),
  ]);
  // The query lists the answers in turn.
  const seen = await recorder(world, 'flaky', {
    answer(response, all) {
      const url = all.at(-1)?.url ?? '';
      const status = url.split('?')[1]?.split(',')[all.filter((one) => one.url === url).length - 1];
      if (status === 'drop') response.destroy();
      else response.writeHead(Number(status), { connection: 'close' }).end(`answered ${status}`);
    },
  });
  const pod = await world.addTestPod({ flavor: 'expressions', workers: 1, companion: true });
  await settled(await world.addReplica());
  async function outcome(path: string, init?: RequestInit): Promise<[status: number, attempts: number]> {
    const response = await fetch(pod.gateway.proxyUrl + path, init);
    const text = await response.text();
    if (![401, 502].includes(response.status)) expect(text).toBe(`answered ${response.status}`);
    return [response.status, seen.filter(({ url }) => url === path).length];
  }

  const body = 'x'.repeat(100_000);
  expect(await outcome('/twice?500,429,201', { method: 'POST', body })).toEqual([201, 3]);
  expect(seen.map((one) => one.method === 'POST' && one.body === body)).toEqual([true, true, true]);
  expect(await askByHttp2(pod.gateway.grpcPort, '/twice?429,202')).toBe('answered 202');
  expect(await askByHttp2(pod.gateway.grpcPort, '/twice?429,203', 'text')).toBe('answered 203');
  expect(seen.at(-1)?.body).toBe('text');
  const start = performance.now();
  expect(await outcome('/twice?500,500,429,200')).toEqual([429, 3]);
  expect(performance.now() - start).toBeGreaterThan(290);
  expect(await outcome('/twice?503,200')).toEqual([503, 1]);
  expect(await outcome('/twice?drop,500,200')).toEqual([200, 3]);
  expect(await outcome('/twice?500,drop,drop,200')).toEqual([502, 3]);
  expect(await outcome('/twice?500,200', { method: 'REPORT' })).toEqual([500, 1]);
  expect(await outcome('/hurried?500,200')).toEqual([500, 1]);
  expect(await outcome('/dropped?drop,200')).toEqual([200, 2]);
  expect(await outcome('/dropped?drop,drop,200')).toEqual([502, 2]);
  expect(await outcome('/guarded?500,200')).toEqual([401, 0]);
  expect(await outcome('/guarded?500,200', { headers: { apikey: 'secret' } })).toEqual([200, 2]);
});
