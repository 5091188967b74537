import fc from 'fast-check';
import { expect, it } from 'vitest';
import { mayOverlapAny, overlap } from '../../src/model/overlap.ts';

const prefix = fc.record({
  host: fc.constantFrom('', '*.test', '*.a.test', 'a.test', 'b.a.test', 'ba.test', 'test', 'a.example'),
  path: fc.constantFrom('', '/', '/a', '/a/', '/a/b', '/ab', '/b'),
});

it('the quick test misses no overlap, and is exact for one prefix', () => {
  fc.assert(
    fc.property(fc.array(prefix, { maxLength: 5 }), prefix, (some, one) => {
      const overlaps = some.some((other) => overlap(one, other));
      fc.pre(overlaps || some.length <= 1);
      expect(mayOverlapAny(some)(one)).toBe(overlaps);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
