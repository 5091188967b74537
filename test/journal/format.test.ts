import { beforeAll, describe, expect, it } from 'vitest';
import { withChecksum } from '../../src/journal/format/lines.ts';
import { StateDecoder, StateEncoder, CODEC } from '../../src/journal/format/state-codec.ts';
import { FileEncoder, JournalError, readJournal, readRuns, Recorder, Replayer } from '../../src/journal/index.ts';
import type { Limits, Step } from '../../src/journal/index.ts';
import { Core } from '../../src/machines/core.ts';
import { Dice } from '../simulator/dice.ts';
import type { Replica } from '../simulator/replica.ts';
import { times } from '../support/manifests.ts';
import { bytesOf, journalBytes, playStory } from './story.ts';

const BUILD = { version: '1', id: 'test' };

let leader: Replica;
let file: Buffer;
beforeAll(async () => {
  ({ leader } = await playStory());
  file = await journalBytes(leader);
});

const linesOf = (bytes: Buffer): string[] => bytes.toString().split(/(?<=\n)/);
const read = (lines: string[]) => readJournal([Buffer.from(lines.join(''))]);

function record(limits: Partial<Limits>, core = new Core(leader.settings)): Recorder {
  const recorder = new Recorder({ settings: leader.settings, build: BUILD, core, limits });
  for (const input of leader.inputs) recorder.record(input, core.step(input));
  return recorder;
}

describe('the recorder', () => {
  it.each([{ steps: 60 }, { bytes: 60_000 }])('stays within %j, and what it keeps still replays', async (limits) => {
    const recorder = record(limits);
    const recording = await readJournal(recorder.export());
    expect(recording.steps.length).toBeLessThanOrEqual(limits.steps ?? Infinity);
    expect(recorder.bytes).toBeLessThanOrEqual(limits.bytes ?? Infinity);
    expect(recording.steps[0]!.seq).toBeGreaterThan(1);
    expect(recording.steps.at(-1)!.seq).toBe(leader.inputs.length);
    expect(recording.gaps).toEqual([]);
    expect(new Replayer(recording).verify()).toEqual({ verified: recording.steps.length, skipped: 0 });
  });

  it('stays bounded when the core never gives a checkpoint', () => {
    const core = Object.assign(new Core(leader.settings), { checkpoint: () => undefined });
    expect(record({ steps: 40 }, core).recording().steps.length).toBeLessThanOrEqual(40);
  });

  it('exports what it held when asked, however slowly that is read', async () => {
    const recorder = record({ steps: 60 });
    const [expected, chunks] = [await bytesOf(recorder.export()), recorder.export()];
    for (let i = 0; i < 200; i++) recorder.record({ type: 'tick', at: 0 }, []);
    expect((await bytesOf(chunks)).equals(expected)).toBe(true);
  });
});

describe('a file', () => {
  it('gives back every input, in chunks of any size', async () => {
    const chunks = times(Math.ceil(file.length / 97), (i) => file.subarray(i * 97, (i + 1) * 97));
    const { header, steps, cutShort } = await readJournal(chunks);
    expect(header).toMatchObject({ format: 1, settings: leader.settings });
    expect(steps.map(({ input }) => input)).toEqual(leader.inputs);
    expect(cutShort).toBe(false);
  });

  it('spreads a long step over several lines', async () => {
    const changes = times(250, (i) => ({ key: `Service/a/s${i}` as const, deleted: true as const }));
    const commands = times(101, (i) => ({ type: 'cancel' as const, id: String(i) }));
    const step: Step = { seq: 1, input: { type: 'objects', changes, at: 1 }, digest: '', commands };
    const encoder = new FileEncoder();
    const lines = [encoder.header(record({}).header), ...encoder.step(step)];
    expect(lines).toHaveLength(5);
    expect((await read(lines)).steps).toEqual([step]);
  });

  it('that is cut anywhere gives exactly its whole steps', async () => {
    const dice = new Dice(1);
    for (let round = 0; round < 25; round++) {
      const cut = file.subarray(0, dice.between(file.indexOf('\n'), file.length - 2));
      const whole = linesOf(cut).filter((line) => /"type":"step".*"crc":"\w{8}"\}\n?$/.test(line));
      const { steps, cutShort } = await readJournal([cut]);
      expect([steps.length, cutShort]).toEqual([whole.length, true]);
    }
  });

  it('with any one bit flipped is refused at that line', async () => {
    const dice = new Dice(2);
    for (const at of [file.length - 1, file.indexOf('\n'), ...times(25, () => dice.between(50, file.length - 1))]) {
      const damaged = Buffer.from(file);
      damaged[at]! ^= 1 << dice.between(0, 7);
      const line = file.toString('latin1', 0, at).split('\n').length;
      await expect(readJournal([damaged]), `byte ${at}`).rejects.toThrow(`damaged at line ${line} `);
    }
  });

  it('that lost a line, or has a record of the wrong shape, is refused', async () => {
    const lines = linesOf(file);
    await expect(read(lines.toSpliced(4, 1))).rejects.toThrow(/line 5 .*after step 3.*lines were lost/);
    const misshapen = read([lines[0]!, withChecksum('{"n":1,"type":"step","seq":"one"}')]);
    await expect(misshapen).rejects.toThrow(JournalError);
    await expect(misshapen).rejects.toThrow(/line 2 .*no valid "seq"/);
  });

  it("passes over a later build's kinds of record", async () => {
    const lines = [...linesOf(file).slice(0, 3), withChecksum('{"n":3,"type":"constructor"}')];
    expect((await read(lines)).steps).toHaveLength(2);
  });

  it('that is damaged costs only its later steps, and none in the files beside it', async () => {
    const late = await journalBytes(leader, { limits: { steps: 40 } });
    const damaged = Buffer.from([...linesOf(file).slice(0, 11), 'not a record\n', ...linesOf(file).slice(11)].join(''));
    const files = Object.entries({ damaged, late, foreign: Buffer.from('hello') });
    const [run] = await readRuns(files.map(([name, bytes]) => ({ name, chunks: [bytes] })));
    expect(run!.gaps).toMatchObject([{ from: 11 }]);
    expect(run!.steps.at(-1)!.seq).toBe(leader.inputs.length);
    expect(run!.damage).toEqual([expect.stringMatching(/^damaged .*line 12/), expect.stringMatching(/^foreign /)]);
  });

  it('merges with overlapping downloads, in any order, and shows a hole as a gap', async () => {
    const late = await journalBytes(leader, { limits: { steps: 40 } });
    const runOf = async (...files: Buffer[]) =>
      (await readRuns(files.map((bytes) => ({ name: 'part', chunks: [bytes] }))))[0]!;
    expect((await runOf(late, file)).steps).toHaveLength(leader.inputs.length);

    const holed = await runOf(late, Buffer.from(linesOf(file).slice(0, 11).join('')));
    expect(holed.gaps).toMatchObject([{ from: 11 }]);
    expect(new Replayer(holed).verify()).toEqual({ verified: holed.steps.length, skipped: 0 });
    expect(() => new Replayer(holed).seek({ seq: 20 })).toThrow(/steps 11 to \d+ are missing/);
  });
});

it('a checkpoint keeps what JSON loses, and what is shared stays shared', () => {
  const shared = { list: [1, undefined, [], null], '': {}, long: times(1000, (i) => ({ i })) };
  const state = { a: shared, b: shared, none: undefined, far: Infinity, ...JSON.parse('{"__proto__":{"x":1}}') };
  const [encoder, decoder] = [new StateEncoder(), new StateDecoder()];
  for (const batch of encoder.batches(state)) decoder.add(JSON.parse(JSON.stringify(batch)));
  const loaded = decoder.load(CODEC, encoder.reference(state)) as typeof state;
  expect(Object.entries(loaded)).toStrictEqual(Object.entries(state));
  expect(loaded.a).toBe(loaded.b);
  expect([...encoder.batches({ again: shared })]).toEqual([[{ again: encoder.reference(shared) }]]);
  expect(() => decoder.load('another/1', [0])).toThrow('cannot read checkpoints');
});
