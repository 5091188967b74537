import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { progressBar } from '../../src/cli/terminal.ts';
import { BUILD } from '../../src/runtime/index.ts';
import { recordsOf, sealed } from './forgery.ts';
import { journalBytes, playStory } from './story.ts';
import { lockstep, newFolder, removeFolders, stored } from './terminal.ts';

afterAll(removeFolders);

let text: string;
let path: string;
let folder: string;
let steps: number;
let lateStandby: Buffer;

beforeAll(async () => {
  const { leader, standby } = await playStory();
  steps = leader.inputs.length;
  text = (await journalBytes(leader, { build: BUILD })).toString();
  lateStandby = await journalBytes(standby, { build: BUILD, limits: { steps: 20 } });
  folder = newFolder();
  path = stored(text, 'leader.jsonl', folder);
  stored(gzipSync(await journalBytes(standby, { build: BUILD })), 'standby.jsonl.gz', folder);
  stored('Not a journal.', 'notes.txt', folder);
});

/** The journal with some records changed, and good checksums. */
function forged(change: (record: any) => void): string {
  const records = recordsOf(text);
  records.forEach(change);
  return stored(sealed(records));
}

describe('verifying', () => {
  it('exits 0 when identical, from the start and from every checkpoint', async () => {
    const { status, stdout } = await lockstep('replay', path, '--every-checkpoint');
    expect(stdout).toMatch(new RegExp(`Identical: ${steps} steps replayed, and again from [1-9] checkpoints`));
    expect(status).toBe(0);
  });

  it('takes every run in a folder, or the one named', async () => {
    const { runs, identical } = (await lockstep('replay', folder, '--json')).json();
    expect([identical, runs.length]).toEqual([true, 2]);
    for (const run of ['2', runs[1].run]) {
      expect((await lockstep('replay', folder, '--run', run, '--json')).json().runs).toEqual([runs[1]]);
    }
  });

  it('stops at a step or a time', async () => {
    const verified = async (at: string) =>
      (await lockstep('replay', path, '--at', at, '--json')).json().runs[0].verified;
    expect(await verified('20')).toBe(20);
    const counts = [];
    for (const at of ['00:00:07', '2025-01-01T00:00:07Z', '2025-01-01 02:00:07+02:00']) counts.push(await verified(at));
    expect(new Set(counts).size).toBe(1);
    expect(counts[0]).toBeLessThan(await verified('00:00:09'));
  });

  it('exits 1 with the first difference', async () => {
    let seq: number | undefined;
    const other = forged((record) => {
      if (record.input?.result?.verdict !== 'rejected') return;
      record.input.result.verdict = 'loaded';
      seq ??= record.seq;
    });
    const { status, stdout } = await lockstep('replay', other);
    expect(stdout).toMatch(new RegExp(`Step ${seq} differs[^]*Recorded: .*push-rejected.*\n.*Replayed: .*"pushed"`));
    expect(status).toBe(1);
    expect((await lockstep('replay', other, '--json')).json().runs[0]).toMatchObject({ difference: { seq } });
  });

  it('finds a checkpoint that does not hold the state', async () => {
    const other = forged((record) => {
      for (const node of record.type === 'state' ? record.data : []) if ('serial' in node) node.serial += 1000;
    });
    expect((await lockstep('replay', other)).status).toBe(0);
    const { status, stdout } = await lockstep('replay', other, '--every-checkpoint');
    expect(stdout).toContain('From the checkpoint after step');
    expect(status).toBe(1);
  });

  it('says so when another build wrote the journal', async () => {
    const other = forged((record) => record.build && (record.build.id = 'abc'));
    expect((await lockstep('replay', other)).stdout).toMatch(/written by another build, .*\(abc\)/);
  });

  it.each([
    ['cut.jsonl', (bytes: Buffer) => bytes],
    ['cut.jsonl.gz', gzipSync],
  ])('replays %s to its last whole record, and says so', async (name, pack) => {
    const bytes = pack(Buffer.from(text));
    const { status, stdout } = await lockstep('replay', stored(bytes.subarray(0, bytes.length >> 1), name));
    expect(stdout).toMatch(/cut short: the last whole step is (\d+)\.\nIdentical: \1 steps/);
    expect(status).toBe(0);
  });
});

describe('exits 2, with one line that names the cause,', () => {
  it.each([
    [
      'a damaged file',
      () => [stored(text.replace('"seq":3,', '"seq":4,'))],
      /damaged at line 4 \(byte \d+, after step 2\)/,
    ],
    ['a foreign file', () => [stored('{"kind":"Pod"}\n')], /journal.jsonl is not a Lockstep journal: line 1/],
    ['a newer format', () => [stored(text.replace('"format":1', '"format":2'))], /format 2 \(line 1\).*newer release/],
    ['an empty file', () => [stored('')], /holds no journal/],
    ['an empty folder', () => [newFolder()], /holds no journal/],
    ['a missing file', () => [`${path}.old`], /leader.jsonl.old: no such file/],
    ['a false archive', () => [stored(text, 'a.jsonl.gz')], /cannot read .*a.jsonl.gz/],
    ['an unknown run', () => [path, '--run', '9'], /no run "9": it has 1 /],
    ['a point that is none', () => [path, '--at', 'noon'], /"noon" is neither/],
    ['a day that is none', () => [path, '--at', '2025-02-30T00:00'], /is neither/],
    ['a time before it began', () => [path, '--at', '2024-12-31T23:59'], /does not reach back/],
    ['an unknown actor', () => [path, '--state', 'nobody'], /no actor "nobody".*kong-1/],
    ['an unknown gateway', () => [path, '--config', '--gateway', 'kong-9'], /no gateway "kong-9".*kong-1/],
    ['an unknown fleet', () => [path, '--config', '--fleet', 'door.red'], /no fleet "door.red".*default/],
    ['a fleet with no question', () => [path, '--fleet', 'default'], /needs --config or --diff/],
    ['a time before any configuration', () => [path, '--config', '--at', '1'], /no configuration is known/],
    ['an unknown kind', () => [path, '--object', 'Pod/a/b'], /"Pod" is not a kind/],
    ['options that conflict', () => [path, '--config', '--state'], /cannot be used with/],
    ['no threads', () => [path, '--threads', '0'], /whole number from 1/],
    ['two actors', () => [path, '--state', 'brake', '--gateway', 'kong-1'], /not both/],
    ['a check that would not be made', () => [path, '--config', '--every-checkpoint'], /cannot be used with/],
  ])('for %s', async (_, args, problem) => {
    const { status, stdout, stderr } = await lockstep('replay', ...args());
    expect(stderr).toMatch(problem);
    expect([status, stdout, stderr.trimEnd().split('\n').length]).toEqual([2, '', 1]);
  });
});

describe('a moment', () => {
  const ask = async (at: string, ...args: string[]) =>
    (await lockstep('replay', path, '--at', at, '--json', ...args)).json();

  it("shows every actor's state, or one actor's context", async () => {
    const { stdout } = await lockstep('replay', path, '--at', '00:00:07', '--state');
    expect(stdout).toMatch(/config-sync\/rollout: .*edits\.flowing/);
    expect(stdout).toMatch(/\(kong-1\): ready.*sync\.serving/);
    expect(await ask('00:00:03', '--state', 'rollout')).toMatchObject({ state: { edits: 'flowing' } });
    expect(await ask('00:00:03', '--state', 'kong-1')).toMatchObject({ context: { gate: 'open' } });
  });

  it('shows the Kong configuration, without secrets or their handles', async () => {
    const hostAt = async (at: string, ...args: string[]) =>
      (await ask(at, '--config', ...args)).config.services.find(({ name }) => name.includes('.pay.')).host;
    expect(await hostAt('00:00:07')).toMatch(/^blue/);
    expect(await hostAt('00:00:15')).toMatch(/^green/);
    const { stdout } = await lockstep('replay', path, '--config');
    expect(stdout).toContain('"key": "(redacted)"');
    expect(stdout).not.toContain('$sealed');
  });

  it('tells what was wanted from what a gateway had', async () => {
    const { entries } = await ask('00:00:07', '--object', 'HTTPRoute/shop/pay');
    const edit = String(entries[0].seq);
    const [wanted, had] = [await ask(edit, '--config'), await ask(edit, '--config', '--gateway', 'kong-1')];
    expect(wanted.revision).toBe(had.revision + 1);
    expect([wanted, had].map((each) => JSON.stringify(each).includes('green'))).toEqual([true, false]);
  });

  it('says which run it is of, and when the journal ends before it', async () => {
    const caveats = async (...args: string[]) => (await lockstep(...args)).stderr;
    expect(await caveats('replay', path, '--config', '--at', '00:00:07')).toBe('');
    expect(await caveats('replay', folder, '--config')).toMatch(/^It is run 2 of 2, .*--run opens another/);
    const beyond = `It ends before that point, so this is as of step ${steps}, 2025-01-01T00:00:1`;
    expect(await caveats('replay', path, '--state', '--at', '99999')).toContain(beyond);
    expect(await caveats('explain', 'HTTPRoute/shop/pay', '--journal', path, '--at', '03:12')).toContain(beyond);
  });

  it('is taken from the run that still holds it', async () => {
    const both = newFolder();
    stored(text, 'leader.jsonl', both);
    stored(lateStandby, 'standby.jsonl', both);
    const { stderr, status } = await lockstep('replay', both, '--state', '--at', '00:00:02');
    expect([status, stderr]).toEqual([0, expect.stringContaining('It is run 1 of 2')]);
  });

  it('is compared with an earlier one', async () => {
    expect((await ask('00:00:11', '--diff', '00:00:07')).changes).toMatchObject([
      { change: 'added', section: 'routes', owner: 'HTTPRoute/shop/cart' },
      { change: 'added', name: 'request-termination' },
    ]);
    const { stdout } = await lockstep('replay', path, '--diff', '00:00:11');
    expect(stdout).toContain('host: "blue.shop.80.svc" -> "green.shop.80.svc"');
    expect(stdout).toContain('- plugins request-termination');
  });
});

describe('a timeline', () => {
  const told = async (...args: string[]): Promise<string[]> =>
    (await lockstep('replay', path, ...args)).stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.replace(/^\S+ +\d+ {2}/, '').replaceAll(/revision \d+/g, 'revision N'));

  it('of an object goes from its edit to the gateways', async () => {
    expect(await told('--object', 'httproutes/shop/pay')).toEqual([
      'HTTPRoute shop/pay was written (generation 2)',
      'kong-1 rejected revision N: paths: is not to my liking',
      'HTTPRoute shop/pay is held back, and generation 1 still serves: paths: is not to my liking',
      'kong-1 serves revision N',
      'HTTPRoute shop/pay was written (generation 2)',
      'HTTPRoute shop/pay was released',
      'kong-1 serves revision N',
    ]);
  });

  it('of a gateway has nothing else, and tells a staged push from the whole', async () => {
    const lines = await told('--gateway', 'kong-1');
    expect(lines.filter((line) => !line.startsWith('kong-1 '))).toEqual([]);
    expect(lines).toContainEqual(expect.stringContaining('loaded a step towards revision N'));
  });

  it('is all in words', async () => {
    const lines = await told('--timeline');
    expect(lines).toContain('Edits are paused: a sale');
    expect(lines.filter((line) => line.includes('{'))).toEqual([]);
  });

  it('has the edits after a gap that hides the end of loading', async () => {
    const holed = forged((record) => {
      if (record.commands?.some(({ note }) => note?.what === 'loaded')) record.type = 'lost';
    });
    expect((await lockstep('replay', holed, '--timeline')).stdout).toContain('HTTPRoute shop/pay was written');
  });

  it('of several runs tells what each one lacks', async () => {
    const both = newFolder();
    stored(text.slice(0, text.length >> 1), 'leader.jsonl', both);
    stored(lateStandby, 'standby.jsonl', both);
    expect((await lockstep('replay', both, '--timeline')).stderr).toMatch(/^Run \w+: It was cut short/);
  });

  it('of everything ends at the point given', async () => {
    const [all, early] = [await told('--timeline'), await told('--timeline', '--at', '00:00:03')];
    expect(early[0]).toBe('The process started');
    expect(early).toEqual(all.slice(0, all.indexOf('HTTPRoute shop/pay was written (generation 2)')));
  });
});

it('draws a progress bar only on a terminal, and only for long work', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const drawn = (isTTY: boolean, ms: number): string => {
    let written = '';
    const write = (more: string): string => (written += more);
    const bar = progressBar({ stdout: process.stdout, stderr: { isTTY, write } }, 'Replaying');
    vi.advanceTimersByTime(ms);
    bar.show(1, 2);
    return written;
  };
  expect(drawn(true, 1000)).toMatch(/Replaying \[#{15} {15}\] 50%/);
  expect([drawn(true, 10), drawn(false, 1000)]).toEqual(['', '']);
});
