import { expect, it } from 'vitest';
import { NOTHING_LOADED } from '../../src/fallback/staging/from-unknown.ts';
import { Revisions } from '../../src/machines/revisions.ts';
import { CompileBench, profileOf } from '../support/compile.ts';
import { FOUNDATION, route, service } from '../support/manifests.ts';

it('goes through a plan that needs no staging once, however many nodes ask', () => {
  const profile = profileOf('expressions');
  const bench = new CompileBench({ profiles: [profile] }).apply(...FOUNDATION, service('web'), route('cart'));
  const whole = bench.compile()[profile.id]!;
  let reads = 0;
  const plan = new Proxy(whole, { get: (target, name) => ((reads += Number(name === 'config')), target[name]) });
  const wanted = { id: '1/expressions', revision: 1, plan, withheld: [], step: 0 };
  const revisions = new Revisions();

  expect(revisions.stepAfterSurvey(NOTHING_LOADED, wanted)).toBe(wanted);
  expect(reads).toBeGreaterThan(0);
  reads = 0;
  expect(revisions.stepAfterSurvey(NOTHING_LOADED, wanted)).toBe(wanted);
  expect(reads).toBe(0);
});
