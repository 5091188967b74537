import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { nextStep } from '../../../src/fallback/staging/index.ts';
import { isSafeMixture, isSafeStep } from '../../../src/fallback/step-check.ts';
import { narrowingFor } from '../../../src/fallback/narrowing.ts';
import { parseKey } from '../../../src/model/keys.ts';
import { entitiesIn } from '../../../src/model/plan.ts';
import { ingress, route, service } from '../../support/manifests.ts';
import { anyObjects, RUNS, SEED } from './random-objects.ts';
import { planOf, stepsBetween } from './support.ts';

vi.mock('../../../src/fallback/narrowing.ts', { spy: true });

function overAllRoutes(work) {
  vi.mocked(narrowingFor).mockReturnValue((plan) => plan);
  try {
    return work();
  } finally {
    vi.mocked(narrowingFor).mockReset();
  }
}

const at = (name, host, path) => route(name, { hostnames: host && [host], path });

/** The names of the route objects that are left in. */
function affectedBy(objects, ...changes) {
  const [before, after] = [planOf(objects), planOf([...objects, ...changes])];
  const routes = entitiesIn(narrowingFor(before, after)(after)).filter(({ section }) => section === 'routes');
  return [...new Set(routes.map(({ owner }) => parseKey(owner).name))].sort();
}

it('keeps the routes that may share a request with a changed one, and no others', () => {
  const others = [
    at('above', 'a.test', '/'),
    at('below', 'a.test', '/api/v2'),
    at('wildcard', '*.test', '/api'),
    at('any-host', undefined, '/api'),
    at('other-host', 'b.test', '/api'),
    at('other-path', 'a.test', '/shop'),
  ];
  const affected = affectedBy(others, at('new', 'a.test', '/api'));
  expect(affected).toEqual(['above', 'any-host', 'below', 'new', 'wildcard']);
});

it('finds the overlaps of several changed routes, and of a changed wildcard', () => {
  const others = [
    at('below-short', 'x.a.test', '/a/z'),
    at('above-long', 'y.a.test', '/m'),
    at('between', 'x.a.test', '/c'),
    at('bare-name', 'a.test', '/a'),
    at('longer-name', 'xb.test', '/a'),
    at('subdomain', 'x.b.test', '/a'),
  ];
  const changes = [at('short', '*.a.test', '/a'), at('nested', 'b.test', '/a/b'), at('long', '*.a.test', '/m/n')];
  expect(affectedBy(others, ...changes)).toEqual(['above-long', 'below-short', 'long', 'nested', 'short']);
});

it('counts a route as changed when a service that it shares is', () => {
  const others = [
    ingress('uses-it', { host: 'a.test', paths: { '/api': 'other' } }),
    ingress('above', { host: 'a.test', paths: { '/': 'web' } }),
    ingress('elsewhere', { host: 'b.test', paths: { '/': 'web' } }),
  ];
  expect(affectedBy(others, service('other', { 'konghq.com/plugins': 'auth' }))).toEqual(['above', 'uses-it']);
});

describe.each(['expressions', 'traditional_compatible', 'traditional'] as const)('under %s', (flavor) => {
  const places = {
    hosts: [undefined, '*.test', '*.a.test', 'x.a.test', 'a.test', 'a.test', 'b.test', 'c.example'],
    paths: ['/', '/a', '/a/b', '/ab', '/c', '/c/d', '/e', '/f'],
  };
  const kept = anyObjects({ ...places, names: 'abcdefgh'.split(''), maxLength: 8 });
  const edits = anyObjects({ ...places, names: 'abyz'.split(''), maxLength: 2 });

  it('the planner and the check decide as they do over all routes', () => {
    let narrowed = 0;
    const run = (same, ...sides) => {
      const [from, to, next] = sides.map((side) => planOf([...same, ...side], flavor));
      const decide = () => {
        const way = [from, ...stepsBetween(from, to)];
        return {
          steps: way.flatMap((at) => [nextStep(at, to), nextStep(at, next)]),
          verdicts: way.flatMap((at) => [isSafeStep(at, next, next), isSafeMixture(at, next, to)]),
        };
      };
      expect(decide()).toEqual(overAllRoutes(decide));
      narrowed += Number(entitiesIn(narrowingFor(from, to)(to)).length < entitiesIn(to).length);
    };
    fc.assert(fc.property(kept, edits, edits, edits, run), { seed: SEED, numRuns: RUNS });
    expect(narrowed).toBeGreaterThan(RUNS / 4);
  });
});
