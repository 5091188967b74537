import { expect, it } from 'vitest';
import { afterTrial, conclusionOf, nextTrial, startBisection, suspectsIn, without } from '../../src/fallback/bisect.ts';
import { EMPTY_TABLE, withChanges } from '../../src/model/table.ts';
import { CompileBench, profileOf } from '../support/compile.ts';
import { FOUNDATION, plugin, route, service, times } from '../support/manifests.ts';
import { Registry } from '../translate/scene.ts';

const rowsOf = (suspects) =>
  withChanges(
    EMPTY_TABLE,
    suspects.map(({ key, fingerprint }) => [key, { key, snapshot: { fingerprint }, closed: false }]),
  );

function hunt(count: number, refuses: (names: string[]) => boolean, closedFormFails = false) {
  let bisection = startBisection(
    times(count, (i) => ({ key: `HTTPRoute/a/${i}`, fingerprint: String(i), closed: false })),
  );
  for (let trials = 0; trials < 50; trials++) {
    const conclusion = conclusionOf(bisection);
    if (conclusion) return { trials, found: conclusion.culprit?.fingerprint ?? conclusion };
    const { allowed, accused } = nextTrial(bisection);
    const out = accused && (accused.remedy === 'dropped' || !closedFormFails) ? accused.suspect : undefined;
    const tried = allowed.filter((suspect) => suspect !== out).map(({ fingerprint }) => fingerprint);
    bisection = afterTrial(bisection, !refuses(tried), rowsOf(allowed));
  }
  throw new Error('the search does not end');
}

it.each([false, true])(
  'finds and cures any one of 256 in at most 10 trials (closed form fails too: %s)',
  (stubborn) => {
    for (const culprit of times(256, String)) {
      const { trials, found } = hunt(256, (tried) => tried.includes(culprit), stubborn);
      expect(found).toBe(culprit);
      expect(trials).toBeLessThanOrEqual(10);
    }
  },
);

it('accuses no innocent once the culprit has been edited', () => {
  const [innocent, culprit] = times(2, (i) => ({ key: `HTTPRoute/a/${i}`, fingerprint: String(i), closed: false }));
  const bisection = without(startBisection([innocent, culprit]), (suspect) => suspect === culprit);
  expect(nextTrial(bisection)).toEqual({ allowed: [innocent] });
  expect(conclusionOf(afterTrial(bisection, true, rowsOf([innocent])))).toBe('no-culprit');
  expect(nextTrial(afterTrial(bisection, false)).accused?.suspect).toBe(innocent);
});

it('tries a route again, and last, if the trial that it passed lacked it or had another version', () => {
  const [first, second] = times(2, (i) => ({ key: `HTTPRoute/a/${i}`, fingerprint: String(i), closed: false }));
  for (const shown of [[], [{ ...first, fingerprint: 'earlier' }]]) {
    const { suspects, cleared } = afterTrial(startBisection([first, second]), true, rowsOf(shown));
    expect([suspects, cleared]).toEqual([[second, { ...first, postponed: true }], []]);
  }
});

it('blames the later of two that clash', () => {
  expect(hunt(16, (tried) => tried.includes('2') && tried.includes('11')).found).toBe('11');
});

it.each([0, 1, 9])('blames none of %i when the fault passes, or lies elsewhere', (count) => {
  expect(hunt(count, () => false).found).toBe('no-culprit');
  expect(hunt(count, () => true).found).toBe('nothing-passes');
});

it('suspects a plugin that was in the accepted revision for one flavor only', () => {
  const registry = new Registry();
  const bench = new CompileBench({ profiles: [profileOf('traditional'), profileOf('expressions')] });
  const apply = (...objects) => bench.apply(...objects.map((object) => registry.admit(object))).compile();
  const byQuery = { queryParams: [{ name: 'a', value: 'b' }] };
  apply(...FOUNDATION, service('web'), plugin('auth', 'key-auth'), route('query', { plugins: 'auth', match: byQuery }));
  bench.accept();
  apply(route('plain', { plugins: 'auth', path: '/plain' }));
  const suspects = suspectsIn(bench.compiler.compile(bench.now).snapshots, bench.compiler.ledger.acceptedSnapshots);
  expect(suspects.map(({ key }) => key)).toEqual(['KongPlugin/default/auth', 'HTTPRoute/default/plain']);
});
