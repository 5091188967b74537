// Objects that are legal and costly. How long others wait meanwhile is measured by the benchmarks.
import { describe, expect, it } from 'vitest';
import type { KubeObject } from '../harness/index.ts';
import {
  annotated,
  applyForTest,
  consumer,
  credential,
  moveBackend,
  plugin,
  route,
  routeCondition,
  served,
  times,
} from '../support/index.ts';
import { FLAVORS, useStack } from './stack.ts';

const MOST_BYTES = 500e6;

const hostsOf = (count: number): string[] => times(count, (i) => `h${i}.blog.test`);
const on = (host: string, headers = {}) => ({ headers: { host, ...headers } });
const rulesOf = (...lists: object[][]) =>
  lists.map((matches) => ({ matches, backendRefs: [{ name: 'web', port: 80 }] }));
const paths = (count: number, prefix = '/p') => times(count, (i) => ({ path: { value: `${prefix}${i}` } }));
const headers = (count: number) => times(count, (i) => ({ headers: [{ name: `x${i}`, value: 'v' }] }));
const addresses = (count: number, suffix: string) => times(count, (i) => `10.${i >> 8}.${i & 255}.0${suffix}`);

describe.each(FLAVORS)('under %s', (flavor) => {
  const stack = useStack(() => ({ flavor }));
  const apply = (...objects: (KubeObject | KubeObject[])[]) => applyForTest(stack.cluster, objects.flat());
  const expectAnswer = (...args: [string, string | number, object?]) => served(stack.gateways, ...args);
  const reasonFor = async (ref: string): Promise<string> =>
    (await routeCondition(stack.cluster, ref, 'Programmed', 'False')).message;

  let moves = 0;
  async function expectOthersUnharmed(): Promise<void> {
    const name = `moved-${moves++}`;
    await apply(route('shop/bystander'));
    await moveBackend(stack.cluster, 'shop/web', name);
    await expectAnswer('/bystander', name);
    expect(stack.controller.process.exit).toBeUndefined();
    expect(stack.controller.memory().peakRss).toBeLessThan(MOST_BYTES);
  }

  it.for([3000, 12_000])(
    'closes the route of a plugin with %i faults, and serves one with 3,000 good entries',
    async (count) => {
      await apply(
        plugin('blog/faulty', 'ip-restriction', { allow: addresses(count, '-24') }),
        plugin('blog/sound', 'ip-restriction', { deny: addresses(3000, '/32') }),
        ['faulty', 'sound'].map((name) => route(`blog/${name}`, { plugins: name })),
      );
      await expectAnswer('/faulty', 500);
      await expectAnswer('/sound', 'blog/web');
      expect(await reasonFor('blog/faulty')).toContain('blog/faulty');
      await expectOthersUnharmed();
    },
  );

  it.for([
    [4, 1],
    [32, 1],
    [64, 16],
  ] as const)(
    'serves or refuses by name a route with %i path and header matches on %i hosts',
    async ([count, hosts]) => {
      await apply(route('blog/mixed', { hostnames: hostsOf(hosts), rules: rulesOf(paths(count), headers(count)) }));
      if (count < 32 || (flavor !== 'traditional' && count < 64))
        await expectAnswer('/other', 'blog/web', on('h0.blog.test', { x1: 'v' }));
      else expect(await reasonFor('blog/mixed')).toContain('more than');
      await expectOthersUnharmed();
    },
  );

  it('serves or refuses by name a large plugin on a route with many hosts and matches', async () => {
    const large = plugin('blog/large', 'request-termination', { status_code: 418, body: 'x'.repeat(100_000) });
    const rules = rulesOf(paths(64), paths(64, '/q'));
    await apply(
      large,
      route('blog/small', { plugins: 'large' }),
      route('blog/wide', { hostnames: hostsOf(16), rules, plugins: 'large' }),
    );
    await expectAnswer('/small', 418);
    expect(await reasonFor('blog/wide')).toContain('more than');
    await expectAnswer('/p1', 500, on('h3.blog.test'));
    await expectOthersUnharmed();
  });

  it('serves a plugin that 1,000 consumers and 1,000 routes name', async () => {
    await stack.cluster.api.createAll([
      plugin('blog/auth', 'key-auth'),
      plugin('blog/quota', 'rate-limiting', { minute: 100, policy: 'local' }),
      credential('blog/c999', 'key-auth', { key: 'last' }),
      ...times(1000, (i) =>
        annotated(consumer(`blog/c${i}`, i === 999 ? ['c999'] : []), { 'konghq.com/plugins': 'quota' }),
      ),
      ...times(1000, (i) => route(`blog/r${i}`, { plugins: 'auth,quota' })),
    ]);
    const ask = () => stack.gateways.proxy(stack.gateways.pod(), '/r999', { headers: { apikey: 'last' } });
    await expect.poll(ask).toMatchObject({ status: 200, headers: { 'x-ratelimit-limit-minute': '100' } });
    await expectOthersUnharmed();
  });
});
