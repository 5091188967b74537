import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import { finish, subcommand } from '../subcommand.ts';
import { replay } from './replay.ts';
import type { ReplayOptions } from './replay.ts';
import { serveJournal } from './ui.ts';
import type { UiOptions } from './ui.ts';

export const POINT = "a step's number, or a time such as 2026-03-01T03:12:00Z or 03:12 (UTC)";
const QUESTIONS = ['state', 'config', 'diff', 'timeline', 'object', 'gateway'];
export const RUN = 'only this run of a folder, by its id or its place from 1';
const NOT_WITH_UI = ['everyCheckpoint', 'state', 'config', 'diff', 'timeline', 'object', 'gateway', 'fleet', 'json'];

function threadCount(text: string): number {
  if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
  return Number(text);
}

export function declareReplayCommand(program: Command): void {
  subcommand(program, 'replay')
    .summary('Rerun a journal: verify it, or look at any moment of it')
    .description('Rerun a journal through the core. Exits 0 if identical, 1 if not, and 2 if it cannot be read.')
    .argument('<journal>', 'a file, or a folder that --journal-dir wrote')
    .option('--at <point>', `stop at ${POINT}`)
    .addOption(
      new Option('--every-checkpoint', 'verify from each checkpoint as well as from the start').conflicts(QUESTIONS),
    )
    .addOption(
      new Option('--threads <count>', 'how many may verify side by side (default: up to 4, for a long journal)')
        .argParser(threadCount)
        .conflicts([...QUESTIONS, 'everyCheckpoint', 'ui']),
    )
    .addOption(
      new Option('--state [actor]', "show every actor's state, or one actor's context").conflicts(['config', 'diff']),
    )
    .addOption(new Option('--config', 'show the Kong configuration').conflicts('diff'))
    .option('--diff <point>', 'show how the Kong configuration has changed since an earlier point')
    .addOption(new Option('--timeline', 'list all that happened').conflicts(['state', 'config', 'diff']))
    .addOption(
      new Option('--object <kind/namespace/name>', "list one object's timeline").conflicts([
        'state',
        'config',
        'diff',
        'gateway',
      ]),
    )
    .option('--gateway <name>', "list one gateway's timeline; or with --config or --diff, use what it had loaded")
    .option('--fleet <name>', 'with --config or --diff, use a dedicated fleet: GATEWAY.NAMESPACE')
    .option('--run <run>', RUN)
    .option('--json', 'print JSON')
    .addOption(new Option('--ui', 'open it in the inspector').conflicts(NOT_WITH_UI))
    .option('--inspector-bind-address <address>', 'where --ui listens', '127.0.0.1:0')
    .addOption(
      new Option('--inspector-token <token>', 'the token that --ui asks for').env('CONTROLLER_INSPECTOR_TOKEN'),
    )
    .action((path: string, options: ReplayOptions & UiOptions) =>
      finish(() => (options.ui ? serveJournal : replay)(path, options, process)),
    );
}
