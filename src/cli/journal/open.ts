import { journalFiles } from '../../adapters/journal/index.ts';
import { readRuns } from '../../journal/index.ts';
import type { BuildStamp, Point, Recording } from '../../journal/index.ts';
import { BUILD } from '../../runtime/index.ts';
import { DAY_MS, parseTime } from '../time.ts';
import { progressBar, timeOf } from '../terminal.ts';
import type { Terminal } from '../terminal.ts';

const STILL_RUNNING_MS = 15_000;

/** The runs in a file or folder, oldest first; or only the one named, by its place from 1 or by its id. */
export async function openRuns(path: string, run: string | undefined, terminal: Terminal): Promise<Recording[]> {
  const bar = progressBar(terminal, 'Reading');
  let [read, total] = [0, 0];
  const files = await journalFiles(path, (bytes) => bar.show((read += bytes), total));
  total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const runs = await readRuns(files).finally(() => bar.clear());
  if (run === undefined) return runs;

  const chosen = runs.find(({ header }, i) => header.run === run || String(i + 1) === run);
  const choices = runs.map(({ header }, i) => `${i + 1} (${header.run}, started ${timeOf(header.startedAt)})`);
  if (!chosen) throw new Error(`${path} has no run "${run}": it has ${choices.join(', ')}`);
  return [chosen];
}

const endOf = ({ steps, header }: Recording): number => steps.at(-1)?.input.at ?? header.startedAt;

const startOf = ({ steps, header }: Recording): number => steps[0]?.input.at ?? header.startedAt;

/** A step's number or a time, in UTC unless it says otherwise. With no date: the last such time in the journal, or the nearest. */
function parsePoint(text: string | undefined, runs: readonly Recording[]): Point {
  if (text === undefined) return { seq: Infinity };
  if (/^\d+$/.test(text)) return { seq: Number(text) };
  const end = Math.max(...runs.map(endOf));
  const time = parseTime(text, end);
  if (!time) throw new Error(`"${text}" is neither a step's number nor a time such as 2026-03-01T03:12:00Z or 03:12`);
  const { at: last, dated } = time;
  if (dated) return { at: last };
  const start = Math.min(...runs.map(startOf));
  return { at: last + DAY_MS - end < start - last ? last + DAY_MS : last };
}

/** For a time, the run that was going on then, or had been last. For a step's number, the last run. */
function runAt(runs: readonly Recording[], point: Point): Recording {
  const begun = runs.filter((run) => !('at' in point) || startOf(run) <= point.at);
  return (begun.findLast((run) => 'at' in point && endOf(run) >= point.at) ?? begun.at(-1) ?? runs[0]) as Recording;
}

export const nameOfBuild = ({ version, id }: BuildStamp): string => `${version} (${id})`;

export const isOwnBuild = ({ header }: Recording): boolean => header.build.id === BUILD.id;

/** A daemon ends its file only when it stops, and takes a step at least every few seconds. */
function caveatOfOpenEnd({ steps }: Recording): string {
  const last = steps.at(-1);
  if (!last) return 'It was cut short before its first step.';
  return last.threw === undefined && Math.abs(Date.now() - last.input.at) < STILL_RUNNING_MS
    ? `Its daemon seems to be running still: so far it has written up to step ${last.seq}, ${timeOf(last.input.at)}.`
    : `It was cut short: the last whole step is ${last.seq}.`;
}

/** What a reader should know before trusting an answer about a run. */
export function caveatsOf(run: Recording): string[] {
  const { header, gaps, steps, cutShort, damage = [] } = run;
  const last = steps.at(-1);
  const builds = `It was written by another build, ${nameOfBuild(header.build)}; this is ${nameOfBuild(BUILD)}`;
  return [
    ...(isOwnBuild(run) ? [] : [`${builds}. Timelines are as recorded, but only that build promises an exact replay.`]),
    ...damage.map((problem) => `The rest of one file is left out: ${problem}`),
    ...gaps.map(({ from, to, why }) => `Steps ${from} to ${to} are missing: ${why}.`),
    ...(cutShort ? [caveatOfOpenEnd(run)] : []),
    ...(last?.threw === undefined ? [] : [`The process crashed at step ${last.seq}: ${last.threw}`]),
  ];
}

/** The caveats of one moment also say which run was picked, and whether it ends earlier. */
function caveatsAt(runs: readonly Recording[], run: Recording, point: Point): string[] {
  const last = run.steps.at(-1)?.seq ?? 0;
  const isBeyond = 'at' in point ? point.at > endOf(run) : Number.isFinite(point.seq) && point.seq > last;
  const which = `It is run ${runs.indexOf(run) + 1} of ${runs.length}, of ${run.header.settings.identity}, started ${timeOf(run.header.startedAt)}: --run opens another.`;
  return [
    ...(runs.length > 1 ? [which] : []),
    ...caveatsOf(run),
    ...(isBeyond ? [`It ends before that point, so this is as of step ${last}, ${timeOf(endOf(run))}.`] : []),
  ];
}

export interface Moment {
  readonly run: Recording;
  readonly point: Point;
  readonly caveats: readonly string[];
}

/** The moment that `--at` or `--diff` names. By default, the end of the last run. */
export function momentIn(runs: readonly Recording[], text: string | undefined): Moment {
  const point = parsePoint(text, runs);
  const run = runAt(runs, point);
  return { run, point, caveats: caveatsAt(runs, run, point) };
}
