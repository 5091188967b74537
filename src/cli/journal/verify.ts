import { Replayer } from '../../journal/index.ts';
import type { Point, Recording, Verification } from '../../journal/index.ts';
import { summariseCommand } from '../../model/command-summary.ts';
import { count } from '../../query/index.ts';
import { caveatsOf, isOwnBuild, nameOfBuild } from './open.ts';
import { progressBar, timeOf } from '../terminal.ts';
import type { Report, Terminal } from '../terminal.ts';
import { threadsWorthUsing, verifyInParallel } from './threads.ts';

const LINE_LENGTH = 400;

function clipped(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > LINE_LENGTH ? `${text.slice(0, LINE_LENGTH)}...` : text;
}

function describeDifference({
  seq,
  input,
  recorded,
  commands,
  threw,
}: NonNullable<Verification['difference']>): string[] {
  const replayed = commands.map(summariseCommand);
  const longer = replayed.length > recorded.commands.length ? replayed : recorded.commands;
  const position = longer.findIndex((_, i) => JSON.stringify(replayed[i]) !== JSON.stringify(recorded.commands[i]));
  const head = [`Step ${seq} differs, at ${timeOf(input.at)}.`, `  Input:    ${clipped(input)}`];
  if (threw !== recorded.threw) {
    const outcome = (thrown: string | undefined): string => (thrown === undefined ? 'commands' : `a crash: ${thrown}`);
    return [...head, `  Recorded: ${outcome(recorded.threw)}`, `  Replayed: ${outcome(threw)}`];
  }
  if (position >= 0) {
    const sides = [`  Recorded: ${clipped(recorded.commands[position])}`, `  Replayed: ${clipped(commands[position])}`];
    return [...head, `  In command ${position + 1}:`, ...sides];
  }
  const requests = commands
    .filter(({ type }) => type === 'request')
    .map((command) => `  Replayed: ${clipped(command)}`);
  return [
    ...head,
    '  The same commands are given, but their digest differs: a request has other content.',
    ...requests,
  ];
}

export interface VerifyOptions {
  readonly until: Point | undefined;
  /** Also replay from each checkpoint, which shows that it holds all of the state. */
  readonly everyCheckpoint: boolean;
  readonly threads: number | undefined;
}

async function verifyRun(run: Recording, options: VerifyOptions, terminal: Terminal): Promise<Report> {
  const { until, everyCheckpoint } = options;
  const replayer = new Replayer(run);
  const to = until ? replayer.resolve(until) : Infinity;
  const threads = options.threads ?? threadsWorthUsing(run.steps.findLastIndex(({ seq }) => seq <= to) + 1);
  const bar = progressBar(terminal, 'Replaying');
  const onProgress = (done: number, total: number): void => bar.show(done, total);
  const verifyFrom = (from: number): Verification => replayer.verify(onProgress, { from, to });
  // Each range must end in the state of a checkpoint, which another build's seldom matches.
  const inParallel = threads > 1 && !everyCheckpoint && isOwnBuild(run);
  const ranges = inParallel ? await verifyInParallel(run, { to, threads, onProgress }) : undefined;
  let from = 0;
  let outcome: Verification = ranges
    ? { verified: ranges.reduce((sum, length) => sum + length), skipped: 0 }
    : verifyFrom(from);
  const starts = everyCheckpoint ? run.checkpoints.filter(({ seq }) => seq < to) : [];
  for (const { seq } of outcome.difference ? [] : starts) {
    const again = verifyFrom(seq);
    if (!again.difference && again.skipped <= outcome.skipped) continue;
    [from, outcome] = [seq, again];
    break;
  }
  const { verified, skipped, difference } = outcome;
  bar.clear();

  const { header, steps, checkpoints, gaps, cutShort } = run;
  const [first, last] = [steps[0], steps.at(-1)].map((step) => step && { seq: step.seq, at: step.input.at });
  // Skipped steps are acceptable only in this build's own journal, where no checkpoint precedes them.
  const identical = !difference && (skipped === 0 || (verified > 0 && from === 0 && isOwnBuild(run)));
  const span =
    first && last ? `steps ${first.seq} to ${last.seq}, ${timeOf(first.at)} to ${timeOf(last.at)}` : 'no steps';
  const upTo = until ? ` up to step ${to}` : '';
  const also = everyCheckpoint ? `, and again from ${count(starts.length, 'checkpoint')}` : '';
  const verdict = identical
    ? `Identical${upTo}: ${count(verified, 'step')} replayed${also}.`
    : `Not confirmed: ${count(verified, 'step')} replayed identically.`;
  const facts = { first, last, checkpoints: checkpoints.length, gaps, cutShort, crash: steps.at(-1)?.threw };
  return {
    exitCode: identical ? 0 : 1,
    json: {
      run: header.run,
      build: header.build,
      sameBuild: isOwnBuild(run),
      ...facts,
      identical,
      threads: ranges?.length ?? 1,
      from,
      verified,
      skipped,
      difference,
    },
    lines: [
      `Run ${header.run} of ${header.settings.identity}, Lockstep ${nameOfBuild(header.build)}: ${span}`,
      ...caveatsOf(run),
      ...(from > 0 ? [`From the checkpoint after step ${from}:`] : []),
      ...(skipped > 0
        ? [`${count(skipped, 'step')} could not be replayed: no checkpoint that this build can use leads there.`]
        : []),
      ...(difference ? describeDifference(difference) : [verdict]),
    ],
  };
}

export async function verifyRuns(
  runs: readonly Recording[],
  options: VerifyOptions,
  terminal: Terminal,
): Promise<Report> {
  const reports: Report[] = [];
  for (const run of runs) reports.push(await verifyRun(run, options, terminal));
  const exitCode = Math.max(...reports.map((report) => report.exitCode ?? 0));
  return {
    exitCode,
    json: { identical: exitCode === 0, runs: reports.map(({ json }) => json) },
    lines: reports.flatMap(({ lines }, i) => (i === 0 ? lines : ['', ...lines])),
  };
}
