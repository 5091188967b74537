import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sliceFor } from '../../../src/sandbox/demo/backend.ts';
import { CompileBench, entitiesOf, profileOf } from '../../support/compile.ts';
import { FOUNDATION, ingress, route, rule, service } from '../../support/manifests.ts';
import { Registry } from '../scene.ts';
import { Rig } from './rig.ts';

// Random sets of Ingresses and HTTPRoutes, each answer compared with a plain reading of their specifications.

const SETS = Number(process.env['LOCKSTEP_ROUTE_SETS'] ?? 12);
const BACKENDS = ['one', 'two', 'three'];
const PATHS = ['/', '/a', '/a/', '/ab', '/a/b', '/a/b/c', '/b/long/path'];
const ASKED = [...PATHS, '/abc', '/a/bc', '/a/b/', '/a/b/c/d', '/b', '/b/long/path/x'];

const path = fc.record({
  type: fc.constantFrom('Prefix', 'Prefix', 'Exact', 'ImplementationSpecific'),
  value: fc.constantFrom(...PATHS),
  backend: fc.constantFrom(...BACKENDS),
});
const sets = fc.array(
  fc.record({
    kind: fc.constantFrom('Ingress', 'Ingress', 'HTTPRoute'),
    host: fc.constantFrom('a.test', 'a.test', '*.test', undefined),
    paths: fc.uniqueArray(path, { minLength: 1, maxLength: 4, selector: ({ value }) => value.replace(/\/$/, '') }),
  }),
  { minLength: 2, maxLength: 5 },
);

/** The HTTPRoute needs a pattern to win its tie, and that must not outrank the wildcard's prefix. */
const TIE_BELOW_WILDCARD = [
  { kind: 'HTTPRoute', host: undefined, paths: [{ type: 'Prefix', value: '/', backend: 'one' }] },
  { kind: 'Ingress', host: undefined, paths: [{ type: 'Prefix', value: '/', backend: 'two' }] },
  { kind: 'Ingress', host: '*.test', paths: [{ type: 'Prefix', value: '/a', backend: 'three' }] },
];

function manifestOf({ kind, host, paths }, index: number) {
  const written = paths.map(({ type, value, backend }) => [`${type} ${value}`, backend]);
  if (kind === 'Ingress') return ingress(`i${index}`, { host, paths: Object.fromEntries(written) });
  const rules = paths.map(({ type, value, backend }) =>
    rule({ backend, match: { path: { type: type === 'Exact' ? type : 'PathPrefix', value } } }),
  );
  return route(`i${index}`, { hostnames: host && [host], rules });
}

const hostRank = (host?: string): number => (host ? 2 - Number(host.startsWith('*')) : 0);

/** How much of the request's path it spells out, with an edge for all of it. -1 if it does not match. */
function specificity(type: string, value: string, asked: string): number {
  if (type === 'Exact') return asked === value ? 1001 : -1;
  if (type === 'ImplementationSpecific') return asked.startsWith(value) ? value.length : -1;
  const stem = value.replace(/\/$/, '');
  return asked === stem ? 1000 : asked.startsWith(`${stem}/`) ? stem.length + 1 : -1;
}

describe.each(['expressions', 'traditional', 'traditional_compatible'] as const)('under %s', (flavor) => {
  const rig = new Rig(flavor);

  it('the host, then an exact path, then the longest, then the oldest wins', { timeout: 600_000 }, async () => {
    const backends = await Promise.all(
      BACKENDS.map(async (name) => [service(name), sliceFor('default', name, await rig.backend(name))]),
    );
    for (const set of [TIE_BELOW_WILDCARD, ...fc.sample(sets, { seed: 7, numRuns: SETS })]) {
      const registry = new Registry();
      const manifests = set.map((one, index) => registry.admit(manifestOf(one, index)));
      const bench = new CompileBench({ profiles: [profileOf(flavor)] }).apply(
        ...FOUNDATION,
        ...backends.flat(),
        ...manifests,
      );
      await rig.post(Object.values(bench.compile()).flatMap(entitiesOf));

      for (const [host, asked] of ['a.test', 'b.test', 'elsewhere'].flatMap((each) =>
        ASKED.map((one) => [each, one]),
      )) {
        const [winner] = set
          .filter((each) => !each.host || host.endsWith(each.host.replace('*', '')))
          .flatMap((each) =>
            each.paths.map((one) => ({
              ...one,
              type: each.kind === 'Ingress' || one.type === 'Exact' ? one.type : 'Prefix',
              named: hostRank(each.host),
            })),
          )
          .map((one) => ({ ...one, rank: specificity(one.type, one.value, asked) }))
          .filter(({ rank }) => rank >= 0)
          .sort((a, b) => b.named - a.named || b.rank - a.rank);
        const outcome = await rig.outcome({ host, path: asked });
        expect(outcome, `${host}${asked} among ${JSON.stringify(set)}`).toBe(winner?.backend ?? '404');
      }
    }
  });

  async function serve(...objects: ReturnType<typeof ingress>[]): Promise<void> {
    const backends = await Promise.all(
      BACKENDS.map(async (name) => [service(name), sliceFor('default', name, await rig.backend(name))]),
    );
    const bench = new CompileBench({ profiles: [profileOf(flavor)] }).apply(
      ...FOUNDATION,
      ...backends.flat(),
      ...objects,
    );
    await rig.post(Object.values(bench.compile()).flatMap(entitiesOf));
  }

  it("another host's pattern does not put a prefix with the same text ahead of a pattern", async () => {
    await serve(
      ingress('other', { host: 'b.test', paths: { 'ImplementationSpecific /~/ab/': 'three' } }),
      ingress('narrow', {
        host: '*.w.test',
        paths: { 'ImplementationSpecific /~/ab/[0-9]+': 'one', '/c': 'one', '/d': 'one' },
      }),
      ingress('wide', { host: '*.w.test', paths: { '/ab': 'two' } }),
    );
    expect(await rig.outcome({ host: 'x.w.test', path: '/ab/1' })).toBe('one');
  });

  it('the longer path wins among Ingresses that also ask for methods and headers', async () => {
    const annotations = { methods: 'GET', 'headers.x-env': 'one' };
    const call = (path: string) => rig.outcome({ path, headers: { 'x-env': 'one' } });
    // Ties go by ids, which follow from the names.
    for (const name of ['p', 'q', 'r', 's']) {
      await serve(
        ingress(`${name}-outer`, { host: 'a.test', annotations, paths: { '/': 'one', '/a/b': 'one' } }),
        ingress(`${name}-inner`, { host: 'a.test', annotations, paths: { '/a': 'two', 'Exact /a/b/c': 'three' } }),
      );
      expect(await Promise.all(['/x', '/a', '/a/x', '/a/b/x', '/a/b/c'].map(call))).toEqual([
        'one',
        'two',
        'two',
        'one',
        'three',
      ]);
    }
  });
});
