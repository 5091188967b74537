import { dequal } from 'dequal';
import { expect, it } from 'vitest';
import type { Trace } from '../../src/query/index.ts';
import { filterIn, luaOf, type Filter } from '../../src/translate/kong/lua.ts';
import { Dice } from '../simulator/dice.ts';
import { makeCertificate } from '../support/certificates.ts';
import { profileOf } from '../support/compile.ts';
import { times } from '../support/manifests.ts';
import { draw, edit, manifestsOf, requestOf } from './random-manifests.ts';
import { covers, diffed, FLAVORS, served } from './served.ts';

const certificate = await makeCertificate({ names: ['*.test'] });

function treatmentIn({ status, location, guards, backends, forwarded }: Trace): unknown {
  return status === 404 || [status, location, guards, backends.map(({ service }) => service), status ?? forwarded];
}

it.each(FLAVORS)(
  'under %s, diff has a line for every request whose trace changes, and no other status than its example gets',
  async (flavor) => {
    let differing = 0;
    // The last has a wildcard within another.
    for (const seed of [1, 2, 3, 4, 5, 6, 7, 60]) {
      const dice = new Dice(seed);
      const drawn = draw(dice, false);
      const [before = [], after = []] = [drawn, edit(dice, drawn)].map((one) =>
        manifestsOf(one, certificate, () => 20_000),
      );
      const sides = [await served(before, flavor), await served(after, flavor)];
      const { lines } = await diffed(before, after, flavor);
      for (const { example, changes } of lines) {
        const status = /^now gets (\d{3})$/.exec(changes[0]?.text ?? '')?.[1];
        if (status && example)
          expect(sides[1]?.trace(example).status ?? 404, `seed ${seed}, ${example.url}`).toBe(Number(status));
      }
      for (const asked of times(100, () => requestOf(dice))) {
        const traces = sides.map(({ trace }) => trace(asked));
        if (dequal(...(traces.map(treatmentIn) as [unknown, unknown]))) continue;
        differing++;
        const owners = traces.map(({ rule }) => rule?.object);
        expect(
          lines.filter((line) => covers(line, asked, owners)),
          `seed ${seed}, ${JSON.stringify(asked)}`,
        ).not.toEqual([]);
      }
    }
    expect(differing).toBeGreaterThan(20);
  },
);

it.each([{}, { hasFilters: true as const }])('reads back a filter that was written for %j', (abilities) => {
  const filter: Filter = [
    'headers',
    { set: [{ name: 'x', value: 'é ]==] "{\\n}, [' }], remove: [], weight: -1.5, all: true },
  ];
  expect(filterIn(luaOf(filter, { ...profileOf('expressions'), ...abilities }))).toEqual(filter);
});
