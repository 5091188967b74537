import { userInfo } from 'node:os';
import type { Command } from 'commander';
import type { Selection } from '../../model/brake.ts';
import { ALL_KINDS, KINDS } from '../../model/kinds.ts';
import { MOST_CHANGES_LISTED } from '../../model/questions.ts';
import type { When } from '../../model/questions.ts';
import { parseObjectKey } from '../../query/keys.ts';
import { printable } from '../../runtime/logs/logger.ts';
import { declareFlags, readFlags } from '../flags/index.ts';
import type { Environment } from '../flags/index.ts';
import { findsLeader, withMailbox } from '../leader.ts';
import { parseDuration, parseTime } from '../time.ts';
import { pause, resume, rollback } from './actions.ts';
import type { Say } from './actions.ts';
import type { Mailbox } from '../mailbox.ts';
import { historyLines } from './text.ts';

interface Options {
  readonly namespace?: readonly string[];
  readonly timeout?: string;
  readonly dryRun?: boolean;
  readonly allowUnguarded?: boolean;
  readonly reason?: string;
  readonly to: string;
  readonly host?: string;
  readonly limit: string;
  readonly json?: boolean;
}

const say: Say = (...lines) => void process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));

export function parseWhen(text: string, now: number): When {
  if (/^\d+$/.test(text)) return { number: Number(text) };
  if (/^[\d.]+[a-z]/.test(text)) return { ageMs: parseDuration('--to', text) };
  const time = parseTime(text, now);
  if (time) return { at: time.at };
  throw new Error(
    `invalid --to: "${text}" is not an age such as 10m, a time such as 03:12, or a number from "lockstep history"`,
  );
}

function selectionOf({ namespace = [] }: Options, objects: readonly string[]): Selection {
  const namespaces = namespace.flatMap((list) => list.split(','));
  const invalid = namespaces.find((name) => !/^[a-z\d-]+$/.test(name));
  if (invalid !== undefined) throw new Error(`invalid --namespace: "${invalid}" is not the name of a namespace`);
  return { namespaces, objects: objects.map(parseObjectKey) };
}

function isObject(word: string): boolean {
  const [kind = ''] = word.toLowerCase().split('/');
  return /^\S+\/\S+$/.test(word) && ALL_KINDS.some((one) => [one.toLowerCase(), KINDS[one].plural].includes(kind));
}

function whoAmI(env: Environment): string {
  try {
    return env['POD_NAME'] ?? userInfo().username;
  } catch {
    return 'someone';
  }
}

export function declareBrakeCommands(program: Command, env: Environment): void {
  const signed = (reason: string | undefined): string =>
    `${reason || 'no reason given'} (${whoAmI(env)}, ${new Date().toISOString()})`;

  function declare(
    command: Command,
    act: (mailbox: Mailbox, words: string[], options: Options) => Promise<void>,
  ): void {
    command.option(
      '-n, --namespace <name>',
      'only the objects in this namespace; may be repeated',
      (name: string, all: string[] | undefined) => [...(all ?? []), name],
    );
    const given = declareFlags(command, findsLeader);
    command.action(async (words: string[], options: Options) => {
      await withMailbox(readFlags(given, env), env, options.timeout ?? '0s', (mailbox) => act(mailbox, words, options));
    });
  }
  const asking = (name: string, description: string, timeout: string): Command =>
    program
      .command(name)
      .description(description)
      .argument('[object...]', 'only these, each as KIND/NAMESPACE/NAME')
      .option('--timeout <duration>', 'how long to wait for the leader', timeout);

  declare(
    asking('history', 'List recent changes to the objects, newest first', '30s')
      .option('--host <name>', 'only the routes for this host, and what they use')
      .option('--limit <count>', `how many to list, up to ${MOST_CHANGES_LISTED}`, '20')
      .option('--json', 'print JSON'),
    async (mailbox, objects, options) => {
      const limit = /^\d+$/.test(options.limit) ? Number(options.limit) : Infinity;
      if (limit > MOST_CHANGES_LISTED)
        throw new Error(`invalid --limit: give a whole number up to ${MOST_CHANGES_LISTED}`);
      const host = options.host?.toLowerCase();
      const question = { type: 'history', ...selectionOf(options, objects), host, limit } as const;
      const answer = await mailbox.ask<'history'>(question);
      say(...(options.json ? JSON.stringify(answer, undefined, 2).split('\n') : historyLines(answer, question)));
    },
  );

  declare(
    asking('rollback', 'Serve the objects as they were, while endpoints and revocations still flow', '2m')
      .requiredOption(
        '--to <when>',
        'an age such as 10m, a time such as 03:12 (UTC), or a number from "lockstep history"',
      )
      .option('--reason <text>', 'shown to the owners of the objects, and in the logs and the inspector')
      .option('--allow-unguarded', 'go ahead even if a request loses a guard')
      .option('--dry-run', 'only print what would change'),
    (mailbox, objects, options) => {
      const asked = { ...selectionOf(options, objects), reason: signed(options.reason) };
      return rollback(mailbox, asked, { ...options, when: parseWhen(options.to, Date.now()) }, say);
    },
  );

  declare(
    program
      .command('pause')
      .description('Pause edits to the objects, while endpoints, revocations and new pods still flow')
      .argument('[object or reason...]', 'each KIND/NAMESPACE/NAME selects an object; other words are the reason'),
    (mailbox, words, options) => {
      const reason = signed(words.filter((word) => !isObject(word)).join(' '));
      return pause(mailbox, { ...selectionOf(options, words.filter(isObject)), reason }, say);
    },
  );

  declare(
    asking('resume', 'End a pause or a rollback, so that the held edits take effect', '30s').option(
      '--dry-run',
      'only print what would change',
    ),
    (mailbox, objects, options) =>
      resume(mailbox, { ...selectionOf(options, objects), reason: signed('resumed') }, options, say),
  );
}
