import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DocumentCache, yamlDocuments } from '../../../src/adapters/files/index.ts';
import { fieldLines } from '../../../src/adapters/files/plain-values.ts';

const PIECES = [
  'a: 1\nb:\n  - c: [2, 3]\n',
  'text: |\n  ---\n  more\n',
  'twice: 1\ntwice: 2\n',
  'windows: 1\r\nline: 2\r\n',
  'old: 1\rmac: 2\r',
  'separator: "a\u2028--- b"\n',
  '# a comment\n\n',
  '----: 1\n',
  '...\n',
  '\uFEFFmarked: 1\n',
];
const RARE = ['x: &one {y: 1}\nz: *one\n', '...\n%YAML 1.2\n', '\ttab: 1\n', 'kind: A\nkind: B\n', 'star: *none\n'];
const piece = fc.oneof({ weight: 20, arbitrary: fc.constantFrom(...PIECES) }, fc.constantFrom(...RARE));
const start = fc.constantFrom('---\n', '---\n', '---\r\n', '--- # next\n', '');
const file = fc.array(fc.tuple(start, piece), { maxLength: 6 }).map((all) => all.flat().join(''));

const linesIn = (value) => [...fieldLines(value)].map(([name, line]) => [name, line, linesIn(value[name])]);

function outcomeOf(documents) {
  try {
    return [...documents].map((one) => ({ ...one, lines: linesIn(one.value) }));
  } catch ({ message, line }) {
    return { message, line };
  }
}

it('reads the same values, lines and errors as a parse of the whole file', () => {
  const run = (files) => {
    const cache = new DocumentCache();
    for (const text of files) expect(outcomeOf(cache.documentsIn(text))).toEqual(outcomeOf(yamlDocuments(text)));
  };
  fc.assert(fc.property(fc.array(file, { minLength: 2, maxLength: 3 }), run), { seed: 1, numRuns: 500 });
});

it('parses a document that two files share once', () => {
  const cache = new DocumentCache();
  const [before, after] = ['a: 1\n---\nb: 1\n', 'a: 2\n---\nb: 1\n'].map((text) => [...cache.documentsIn(text)]);
  expect(after[1].value).toBe(before[1].value);
});

it.each(['"', '['])('refuses a %s that is left open, at the end of its own document', (mark) => {
  const outcome = outcomeOf(new DocumentCache().documentsIn(`a: 1\n---\nb: ${mark}open\n---\nc: 1\nd: 2\n`));
  expect(outcome).toMatchObject({ line: 3, message: expect.stringContaining('bracket') });
});

it('holds a whole file to the limit on aliases', () => {
  const document = `---\na: &a ${'x'.repeat(2 ** 20)}\nb: *a\n`;
  expect(() => [...new DocumentCache().documentsIn(document.repeat(20))]).toThrow(/aliases expand/);
});
