import fc from 'fast-check';
import { expect, it } from 'vitest';
import { mayOverlapAny, overlap } from '../../src/model/overlap.ts';

const prefix = fc.record({
  host: fc.constantFrom('', '*.test', '*.a.test', 'a.test', 'b.a.test', 'ba.test', 'test', 'a.example'),
  path: fc.constantFrom('', '/', '/a', '/a/', '/a/b', '/ab', '/b'),
});

it('the quick test misses no overlap, and is exact for one prefix', () => {
  const property = fc.property(fc.array(prefix, { maxLength: 5 }), prefix, (some, one) => {
    const isExact = some.length <= 1 || some.some((other) => overlap(one, other));
    if (isExact) expect(mayOverlapAny(some)(one)).toBe(some.some((other) => overlap(one, other)));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
