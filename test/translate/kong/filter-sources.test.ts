import { expect, it } from 'vitest';
import { readFilters } from '../../../scripts/filter-sources.ts';
import { FILTER_SOURCES } from '../../../src/translate/kong/filter-sources.ts';

it("stock Kong is sent the companion plugin's filters: `npm run filters` copies them", () => {
  expect(FILTER_SOURCES).toEqual(readFilters());
});
