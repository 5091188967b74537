import { fetchExplanation } from '../../adapters/journal/index.ts';
import { messageOf } from '../../model/failure.ts';
import { describeKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { explain as explainIn, History, parseObjectKey, type Explanation } from '../../query/index.ts';
import { url as urlType } from '../flags/values.ts';
import { momentIn, openRuns } from './open.ts';
import { reach } from './questions.ts';
import { print, timeOf, warn } from './terminal.ts';
import type { Terminal } from './terminal.ts';

export interface ExplainOptions {
  readonly url: string;
  readonly token?: string;
  readonly journal?: string;
  readonly run?: string;
  readonly at?: string;
  readonly json?: true;
}

const ROWS_SHOWN = 20;

function section(title: string, rows: readonly string[]): string[] {
  const more = rows.length > ROWS_SHOWN ? [`and ${rows.length - ROWS_SHOWN} more (see --json)`] : [];
  return rows.length > 0 ? ['', title, ...[...rows.slice(0, ROWS_SHOWN), ...more].map((row) => `  ${row}`)] : [];
}

function linesOf({ verdict, standby, chain, fixes, conditions, entities, dependsOn }: Explanation): string[] {
  const indent = ' '.repeat(chain.some(({ at }) => at !== undefined) ? timeOf(0).length + 2 : 0);
  return [
    verdict,
    ...(standby ? [standby.text] : []),
    ...section(
      'What happened',
      chain.map(({ at, text }) => `${at === undefined ? indent : `${timeOf(at)}  `}${text}`),
    ),
    ...section('What to fix', fixes),
    ...section(
      'Conditions',
      conditions.map(
        ({ scope, type, status, reason }) => `${type}=${status} (${reason})${scope ? ` for ${scope}` : ''}`,
      ),
    ),
    ...section(
      'Depends on',
      dependsOn.map(({ key, via, state }) => {
        return `${describeKey(key)}${via ? `, through ${describeKey(via)}` : ''}${state === 'present' ? '' : ` (${state})`}`;
      }),
    ),
    ...section(
      'Kong entities',
      entities.map(({ section: kind, name, id }) => `${kind} ${name ?? id}`),
    ),
  ];
}

async function fromJournal(
  path: string,
  key: ObjectKey,
  options: ExplainOptions,
  terminal: Terminal,
): Promise<Explanation> {
  const moment = momentIn(await openRuns(path, options.run, terminal), options.at);
  const { core, stamp } = reach(moment);
  warn(terminal, moment.caveats);
  return explainIn(core, History.of(moment.run, stamp.seq), key);
}

async function fromDaemon(key: ObjectKey, { url, token, at, run }: ExplainOptions): Promise<Explanation> {
  if ((at ?? run) !== undefined) throw new Error('--at and --run need --journal: a daemon explains only the present');
  let base: string;
  try {
    base = urlType.parse([url]);
  } catch (error) {
    throw new Error(`invalid --url: ${messageOf(error)}`, { cause: error });
  }
  return (await fetchExplanation(base, key, token)) as Explanation;
}

/** Gives the exit status. Throws one line when there is no explanation to be had. */
export async function explain(object: string, options: ExplainOptions, terminal: Terminal): Promise<number> {
  const key = parseObjectKey(object);
  const { journal } = options;
  const explanation = await (journal === undefined
    ? fromDaemon(key, options)
    : fromJournal(journal, key, options, terminal));
  print(terminal, { json: explanation, lines: linesOf(explanation) }, options.json);
  return 0;
}
