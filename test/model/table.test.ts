import fc from 'fast-check';
import { expect, it } from 'vitest';
import { uuid5 } from '../../src/model/digest.ts';
import { differences, EMPTY_TABLE, lookUp, sameTable, withChanges } from '../../src/model/table.ts';

const same = (a, b): boolean => a?.value === b?.value;
const edits = fc.array(fc.tuple(fc.string({ maxLength: 2 }), fc.option(fc.nat(3), { nil: undefined })), {
  maxLength: 60,
});
const rows = (pairs) => [...pairs].map(([key, value]) => [key, value === undefined ? undefined : { key, value }]);

it('a table depends on its rows alone, and tells exactly what changed', () => {
  const property = fc.property(edits, edits, (first, second) => {
    const [before, after] = [new Map(first), new Map([...first, ...second])];
    const one = withChanges(EMPTY_TABLE, rows(first), same);
    const two = withChanges(one, rows(second), same);
    expect(two).toEqual(withChanges(EMPTY_TABLE, rows(after).reverse()));
    for (const [key, value] of after) expect(lookUp(two, key)?.value).toBe(value);

    const changed = [...after.keys()].filter((key) => before.get(key) !== after.get(key));
    expect(
      differences(one, two, same)
        .map(({ key }) => key)
        .sort(),
    ).toEqual(changed.sort());
    expect(sameTable(one, two, same)).toBe(changed.length === 0);
    expect(withChanges(two, rows(after), same)).toBe(two);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it('uuid5 gives the example of RFC 9562', () => {
  expect(uuid5('6ba7b810-9dad-11d1-80b4-00c04fd430c8', 'www.example.com')).toBe('2ed6657d-e927-568b-95e1-2665a8aea6a2');
});
