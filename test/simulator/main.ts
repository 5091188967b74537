import { Command, InvalidArgumentError, Option } from 'commander';
import { describeRun, saveRun } from './report.ts';
import { simulate } from './run.ts';

const PROGRESS_EVERY = 250;

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number of up to nine digits.');
  return Number(text);
}

function positive(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError('It must be at least 1.');
  return Number(text);
}

const options = new Command('npm run simulate --')
  .description('Runs the controller through made-up faults, and checks its promises.')
  .option('--start <seed>', 'the first seed', wholeNumber, 1)
  .option('--count <runs>', 'how many seeds to run', positive, 20_000)
  .addOption(
    new Option('--seed <seeds>', 'run only these, separated by commas, and leave their journals')
      .argParser((text) => text.split(',').map(wholeNumber))
      .conflicts(['start', 'count']),
  )
  .option('--length <times>', 'make so many times as many moves in each run', positive, 1)
  .option('--tail <lines>', 'how much of a transcript to print', wholeNumber, 40)
  .option('--failures <count>', 'stop after so many', positive, 5)
  .option('--only <promise>', 'count only violations of this promise, such as P4')
  .addOption(
    new Option('--with <part>', 'give every run this part of the set-up').choices(['brake', 'consumers', 'tls']),
  )
  .option('--out <folder>', 'where journals and transcripts go', '.cache/simulator')
  .parse()
  .opts<{
    start: number;
    count: number;
    seed?: number[];
    length: number;
    tail: number;
    failures: number;
    only?: string;
    with?: string;
    out: string;
  }>();

const chosen = options.seed;
const [start, count] = [options.start, chosen?.length ?? options.count];
let [runs, failures] = [0, 0];

function summary(): string {
  const { user, system } = process.cpuUsage();
  const each = Math.round((user + system) / 1000 / Math.max(1, runs));
  return `Runs: ${runs}${chosen ? '' : `, from seed ${start}`}. Violations: ${failures}. CPU: ${each} ms a run.`;
}

const seedInTurn = (): number => chosen?.[runs] ?? start + runs;
process.on('uncaughtExceptionMonitor', () => console.error(`Seed ${seedInTurn()} breaks the simulator:`));

while (runs < count && failures < options.failures) {
  const run = await simulate(seedInTurn(), options.with ? { [options.with]: true } : {}, options.length);
  runs++;
  const failed = run.violation && (options.only ?? run.violation.promise) === run.violation.promise;
  if (failed) failures++;
  if (failed || chosen) {
    console.log(describeRun(run, options.tail));
    console.log(`  Journals and transcript: ${await saveRun(run, options.out)}`);
  }
  if (runs % PROGRESS_EVERY === 0 && runs < count) console.log(summary());
}
console.log(summary());
process.exitCode = failures > 0 ? 1 : 0;
