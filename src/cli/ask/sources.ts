// Whom a question goes to: a journal, the leader through a kubeconfig, or a daemon's inspector port.
import { askDaemon } from '../../adapters/journal/index.ts';
import type { Session } from '../../inspector/api.ts';
import { traceOf } from '../../inspector/index.ts';
import { messageOf } from '../../model/failure.ts';
import type { QuestionOf } from '../../model/questions.ts';
import { explain, History, statusOf, type Trace } from '../../query/index.ts';
import type { Environment, Flags } from '../flags/index.ts';
import { url as urlType } from '../flags/values.ts';
import { momentIn, openRuns } from '../journal/open.ts';
import { reach } from '../journal/questions.ts';
import { withMailbox } from '../leader.ts';
import { warn, type Terminal } from '../terminal.ts';
import { traceWithoutSecrets } from './withheld.ts';

export type Question = QuestionOf<'status' | 'explain' | 'trace'>;

export interface SourceOptions {
  readonly url?: string;
  readonly token?: string;
  readonly journal?: string;
  readonly run?: string;
  readonly at?: string;
  readonly timeout?: string;
  readonly flags?: Flags;
  readonly env?: Environment;
}

const LOOPBACK = 'http://127.0.0.1:10256';

async function askJournal(
  path: string,
  question: Question,
  { run, at }: SourceOptions,
  terminal: Terminal,
): Promise<object> {
  const moment = momentIn(await openRuns(path, run, terminal), at);
  const { core, stamp } = reach(moment);
  warn(terminal, moment.caveats);
  if (question.type === 'status') return statusOf(core, stamp.at);
  return question.type === 'trace'
    ? traceOf(core, question)
    : explain(core, History.of(moment.run, stamp.seq), question.key);
}

async function askPort(
  question: Question,
  { url = LOOPBACK, token }: SourceOptions,
  terminal: Terminal,
): Promise<object> {
  let base: string;
  try {
    base = urlType.parse([url]);
  } catch (error) {
    throw new Error(`invalid --url: ${messageOf(error)}`, { cause: error });
  }
  const { caveats = [] } = (await askDaemon(base, 'session', 'mode', token)) as Session;
  warn(terminal, caveats);
  if (question.type === 'status') return askDaemon(base, 'summary', 'verdict', token);
  if (question.type === 'explain')
    return askDaemon(
      base,
      `explain/${question.key.split('/').filter(Boolean).map(encodeURIComponent).join('/')}`,
      'verdict',
      token,
    );
  return traceWithoutSecrets(question, ({ url: asked, method, headers, fleet }) => {
    const fields = Object.entries({ url: asked, method, headers: headers?.join('\n'), fleet });
    const query = new URLSearchParams(fields.filter((field): field is [string, string] => !!field[1]));
    return askDaemon(base, `trace?${query.toString()}`, 'summary', token) as Promise<Trace>;
  });
}

/** Throws one line when there is no answer to be had. */
export async function ask(question: Question, options: SourceOptions, terminal: Terminal): Promise<object> {
  const { journal, url, at, run, flags, env = {}, timeout = '10s' } = options;
  if (journal !== undefined) return askJournal(journal, question, options, terminal);
  if ((at ?? run) !== undefined) throw new Error('--at and --run need --journal: a daemon explains only the present');
  // The controller's own container has these variables too, and there the daemon is at hand.
  const namesInstallation =
    flags && [flags['election-namespace'], flags.kubeconfig, flags['apiserver-host']].some(Boolean);
  if (url !== undefined || !flags || !namesInstallation || env['POD_NAME']) return askPort(question, options, terminal);
  return withMailbox(flags, env, timeout, (mailbox) =>
    question.type === 'trace'
      ? traceWithoutSecrets(question, (request) => mailbox.ask<'trace'>({ ...request, type: 'trace' }))
      : mailbox.ask<Question['type']>(question),
  );
}
