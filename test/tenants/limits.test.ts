import { describe, expect, it } from 'vitest';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { TranslationSettings } from '../../src/model/translation.ts';
import { limitFor, LIMITS, type Limit } from '../../src/translate/tenants/limits.ts';
import { annotated, consumer, consumerWithKey, ingress, plugin, route, rule, secret } from '../support/manifests.ts';
import { service, times, upstreamPolicy } from '../support/manifests.ts';
import { Platform } from './platform.ts';

const KIB = 1024;
const AUTH = plugin('red/auth', 'key-auth');
const BYSTANDER = route('blue/bystander', { hostnames: ['blue.test'] });
const backendRefs = [{ name: 'web', port: 80 }];

const hosts = (count: number) => times(count, (index) => `h${index}.test`);
const prefix = (value: string) => ({ path: { type: 'PathPrefix', value } });
const byHeader = (index: number) => ({ ...prefix('/'), headers: [{ name: `x-${index}`, value: 'on' }] });
const paths = (count: number) => times(count, (index) => prefix(`/big/p${index}`));
const heavy = (bytes: number) =>
  plugin('red/heavy', 'request-transformer', { config: { add: { headers: [`x-a:${'a'.repeat(bytes)}`] } } });
const big = (hostCount: number, matches: object[], plugins?: string) =>
  route('red/big', { hostnames: hosts(hostCount), plugins, rules: [{ matches, backendRefs }] });
const ingressWith = (targets: string[], annotations = {}) =>
  ingress('red/big', {
    host: 'h0.test',
    annotations,
    paths: Object.fromEntries(targets.map((name, index) => [`/big/p${index}`, name])),
  });

interface Case {
  limit: Limit;
  /** Whose owner is told. */
  key: ObjectKey;
  make: (amount: number) => RawObject[];
  below: number;
  past: number;
}

const BIG = 'HTTPRoute/red/big';
const exactly = (limit: Limit) => ({ limit, below: LIMITS[limit].most, past: LIMITS[limit].most + 1 });
/** For amounts to which the object's other parts add a little. */
const about = (limit: Limit, per = 1) => ({
  limit,
  below: Math.floor((0.9 * LIMITS[limit].most) / per),
  past: Math.ceil(LIMITS[limit].most / per) + 1,
});

const CASES: Case[] = [
  { ...exactly('matches'), key: 'Ingress/red/big', make: (count) => [ingressWith(times(count, () => 'web'))] },
  { limit: 'matches', below: 60, past: 61, key: BIG, make: (count) => [big(10, paths(count))] },
  {
    ...exactly('backends'),
    key: 'Ingress/red/big',
    make: (count) => [...times(count, (i) => service(`red/s${i}`)), ingressWith(times(count, (i) => `s${i}`))],
  },
  {
    limit: 'entities',
    below: 30,
    past: 31,
    key: BIG,
    make: (count) => [
      ...['cors', 'key-auth', 'bot-detection'].map((type) => plugin(`red/${type}`, type)),
      big(10, paths(count), 'cors,key-auth,bot-detection'),
    ],
  },
  { ...about('routeBytes', 10), key: BIG, make: (bytes) => [heavy(bytes), big(1, paths(10), 'heavy')] },
  {
    ...about('repetitions', 100),
    key: BIG,
    make: (count) => [route('red/big', { path: `~/(?:a{100}){${count}}` })],
  },
  { ...about('pluginBytes'), key: 'KongPlugin/red/heavy', make: (bytes) => [heavy(bytes), big(1, paths(1), 'heavy')] },
  {
    ...about('pluginCopyBytes', 100 * KIB),
    key: 'HTTPRoute/red/r0',
    make: (count) => [heavy(100 * KIB), ...times(count, (i) => route(`red/r${i}`, { plugins: 'heavy' }))],
  },
  {
    limit: 'pluginCopies',
    below: 24,
    past: 25,
    key: 'HTTPRoute/red/r0',
    make: (count) => [
      AUTH,
      heavy(1),
      ...times(50, (i) => consumerWithKey(`red/c${i}`, `k${i}`, { plugins: 'heavy' })).flat(),
      ...times(count, (i) => route(`red/r${i}`, { plugins: 'auth,heavy' })),
    ],
  },
  {
    ...exactly('credentials'),
    key: 'KongConsumer/red/till',
    make: (count) => [
      ...times(count, (i) => secret(`red/k${i}`, { key: `k${i}` }, 'key-auth')),
      consumer('red/till', { credentials: times(count, (i) => `k${i}`) }),
    ],
  },
  {
    ...about('credentialBytes'),
    key: 'KongConsumer/red/till',
    make: (bytes) => consumerWithKey('red/till', 'k'.repeat(bytes)),
  },
  {
    ...about('credentialBytes'),
    key: 'KongConsumer/red/till',
    make: (bytes) => consumerWithKey('red/till', 'key', { username: 'u'.repeat(bytes) }),
  },
  {
    ...about('policyBytes'),
    key: 'KongUpstreamPolicy/red/policy',
    make: (bytes) => [
      upstreamPolicy('red/policy', { healthchecks: { active: { httpPath: `/${'p'.repeat(bytes)}` } } }),
      annotated(service('red/web'), { 'konghq.com/upstream-policy': 'policy' }),
      route('red/shop'),
    ],
  },
  {
    ...exactly('serverNames'),
    key: 'Ingress/red/big',
    make: (count) => {
      const { spec, ...rest } = ingressWith(['web']);
      return [{ ...rest, spec: { ...(spec as object), tls: [{ hosts: hosts(count), secretName: 'later' }] } }];
    },
  },
];

describe('a limit', () => {
  it.each(CASES)('on $limit serves $below and refuses $past by name, for $key', ({ limit, key, make, below, past }) => {
    const platform = new Platform([BYSTANDER, ...make(below)]);
    expect(platform.told(key)).not.toContain('more than');
    expect(platform.bench.compiler.uses(key)).toBe(true);

    const refused = new Platform([BYSTANDER, ...make(past)]);
    expect(refused.told(key)).toContain(`more than ${LIMITS[limit].most} ${LIMITS[limit].of}`);
    expect(refused.told(key)).toContain('add red to --trusted-namespaces');
    expect(refused.answers('blue.test/bystander')).toEqual(['blue/bystander']);
    expect(JSON.stringify(refused.document).length).toBeLessThan(LIMITS.routeBytes.most);
  });

  it('is higher for a trusted namespace, but is there', () => {
    const told = (bytes: number) =>
      new Platform([heavy(bytes), big(1, paths(1), 'heavy')], { trustedNamespaces: ['red'] }).told(BIG);
    expect(told(2 * LIMITS.pluginBytes.most)).toBe('');
    expect(told(20 * LIMITS.pluginBytes.most)).toMatch(/KongPlugin.red.heavy.*more than/);
  });

  it("is no higher on a tenant's own fleet", () => {
    const settings = { trustedNamespaces: ['kong'], dedicated: { namespace: 'red', name: 'door' } };
    expect(limitFor(settings as TranslationSettings, 'red', 'matches')).toBe(LIMITS.matches.most);
  });

  it('counts what a Secret adds to a plugin', () => {
    const value = JSON.stringify({ add: { headers: [`x-a:${'a'.repeat(LIMITS.pluginBytes.most)}`] } });
    const platform = new Platform([
      secret('red/settings', { value }),
      plugin('red/heavy', 'request-transformer', { configFrom: { secretKeyRef: { name: 'settings', key: 'value' } } }),
      big(1, paths(1), 'heavy'),
    ]);
    expect(platform.told('KongPlugin/red/heavy')).toContain(`more than ${LIMITS.pluginBytes.most}`);
  });
});

describe.each(['expressions', 'traditional'] as const)('under %s', (flavor) => {
  const OPEN = route('red/open', { hostnames: ['h0.test'], path: '/' });
  const manyHeaders = (count: number) => [...paths(count), ...times(count, byHeader)];

  it.each([
    ['too many matches', [big(16, paths(128), 'auth')], 127],
    [
      'too many paths',
      [
        ingressWith(
          times(1001, () => 'web'),
          { plugins: 'auth' },
        ),
      ],
      1000,
    ],
    ['too large a plugin on each match', [heavy(100 * KIB), big(2, paths(64), 'auth,heavy')], 63],
    ['too large a plugin', [heavy(300 * KIB), big(1, paths(2), 'auth,heavy')], 1],
  ])('a guarded route with %s keeps its requests from an open one', (_, objects, last) => {
    const platform = new Platform([AUTH, OPEN, ...objects], { flavor });
    const answers = platform.answers('h0.test/big/p0', `h0.test/big/p${last}/below`, 'h0.test/other');
    expect(answers).toEqual([500, 500, 'red/open']);
  });

  it('a guarded route with too many hosts is closed on the last of them too', () => {
    const aliases = { plugins: 'auth', 'host-aliases': hosts(60).join() };
    const objects = [
      AUTH,
      route('red/open', { path: '/' }),
      ingressWith(
        times(40, () => 'web'),
        aliases,
      ),
    ];
    expect(new Platform(objects, { flavor }).answers('h59.test/big/p39')).toEqual([500]);
  });

  it('a guarded Ingress with too many rules is closed on the host of the last', () => {
    const { spec, ...rest } = ingressWith(
      times(4, () => 'web'),
      { plugins: 'auth' },
    );
    const [first] = (spec as { rules: object[] }).rules;
    const rules = hosts(300).map((host) => ({ ...first, host }));
    const objects = [AUTH, route('red/open', { path: '/' }), { ...rest, spec: { ...(spec as object), rules } }];
    const answers = new Platform(objects, { flavor }).answers('h0.test/big/p0', 'h299.test/big/p3', 'h299.test/other');
    expect(answers).toEqual([500, 500, 'red/open']);
  });

  it.each([
    [1, 32],
    [16, 64],
  ])('%i hosts with %i paths and as many headers are served or refused by name, within bounds', (hostCount, count) => {
    const platform = new Platform([BYSTANDER, big(hostCount, manyHeaders(count))], { flavor });
    const [answer, bystander] = platform.answers('h0.test/big/p0', 'blue.test/bystander');
    expect(answer === 'red/big' || platform.told(BIG).includes('more than')).toBe(true);
    expect(bystander).toBe('blue/bystander');
    expect(platform.bodies('routes').length).toBeLessThanOrEqual(LIMITS.entities.most);
  });

  it('a route with the most rules that the API allows, some by header, is served', () => {
    const rules = times(16, (i) => rule({ path: `/big/p${i}`, match: i % 4 ? {} : { headers: byHeader(i).headers } }));
    const platform = new Platform([AUTH, route('red/big', { hostnames: hosts(4), plugins: 'auth', rules })], {
      flavor,
    });
    expect(platform.told(BIG)).toBe('');
    expect(platform.answers('h3.test/big/p15')).toEqual(['red/big']);
  });
});

it('a large plugin on many hosts and matches is not copied for each, and is named', () => {
  const platform = new Platform([heavy(100 * KIB), big(4, paths(128), 'heavy')]);
  expect(JSON.stringify(platform.document).length).toBeLessThan(LIMITS.routeBytes.most);
  expect(platform.told(BIG)).toContain('KongPlugin red/heavy');
});

it.each([
  ['rate-limiting', { minute: 5 }],
  ['request-transformer', {}],
  ['http-log', { http_endpoint: 'http://logs.test' }],
])('one %s plugin that many consumers and routes name is not copied for each pair', (type, config) => {
  const platform = new Platform([
    AUTH,
    plugin('red/shared', type, { config }),
    ...times(100, (i) => consumerWithKey(`red/c${i}`, `k${i}`, { plugins: 'shared' })).flat(),
    ...times(100, (i) => route(`red/r${i}`, { plugins: 'auth,shared' })),
  ]);
  expect(platform.pluginsFrom('KongPlugin/red/shared').length).toBeLessThanOrEqual(LIMITS.pluginCopies.most);
  const [answer] = platform.answers('a.test/r0');
  expect(answer === 'red/r0' || platform.told('HTTPRoute/red/r0').includes('KongPlugin red/shared')).toBe(true);
});
