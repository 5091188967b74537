// The journal here was written by the first release, from story.ts. Never regenerate it: users have files like it.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { lockstep } from './terminal.ts';

const JOURNAL = join(import.meta.dirname, 'format-1.jsonl.gz');

it('opens, and gives a verdict whether or not this core would decide the same', async () => {
  const { status, stderr, json } = await lockstep('replay', JOURNAL, '--json');
  expect(stderr).toBe('');
  expect(status).toBe(json().identical ? 0 : 1);
  expect(json().runs).toMatchObject([
    { build: { version: '0.1.0' }, sameBuild: false, first: { seq: 1 }, last: { seq: 164 }, gaps: [], cutShort: false },
  ]);
});

it('tells what happened', async () => {
  const { status, stdout, stderr } = await lockstep('replay', JOURNAL, '--timeline');
  expect(stderr).toContain('written by another build');
  expect(stdout).toMatch(/T00:00:04\S+ +\d+ {2}kong-1 rejected revision \d+: paths: is not to my liking/);
  expect(stdout).toMatch(/T00:00:08\S+ +\d+ {2}HTTPRoute shop\/cart is closed/);
  expect(status).toBe(0);

  const { entries } = (await lockstep('replay', JOURNAL, '--object', 'HTTPRoute/shop/pay', '--json')).json();
  const happened = entries.map(({ what }) => what);
  expect(happened).toEqual(['edited', 'push-rejected', 'held', 'serving', 'edited', 'released', 'serving']);
});
