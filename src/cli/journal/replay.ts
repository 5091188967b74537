import { caveatsOf, openRuns, parsePoint, runAt } from './open.ts';
import { configAt, diffBetween, stateAt, timelineOf } from './questions.ts';
import type { Moment } from './questions.ts';
import { print, warn } from './terminal.ts';
import type { Report, Terminal } from './terminal.ts';
import { verifyRuns } from './verify.ts';

export interface ReplayOptions {
  readonly run?: string;
  readonly at?: string;
  readonly everyCheckpoint?: true;
  readonly state?: string | true;
  readonly config?: true;
  readonly diff?: string;
  readonly timeline?: true;
  readonly object?: string;
  readonly gateway?: string;
  readonly fleet?: string;
  readonly json?: true;
}

/** Gives the exit status. Throws one line when the journal cannot be read, or cannot answer. */
export async function replay(path: string, options: ReplayOptions, terminal: Terminal): Promise<number> {
  const { at, state, config, diff, timeline, object, gateway, fleet, json } = options;
  if (fleet !== undefined && (config ?? diff) === undefined) throw new Error('--fleet needs --config or --diff');
  const runs = await openRuns(path, options.run, terminal);
  function momentOf(text: string | undefined): Moment {
    const point = parsePoint(text, runs);
    return { point, run: runAt(runs, point) };
  }
  const moment = momentOf(at);
  const concerned = at === undefined ? runs : [moment.run];

  function answer(): Report | undefined {
    if (state) return stateAt(moment, state === true ? gateway : state);
    if (config) return configAt(moment, { fleet, gateway });
    if (diff !== undefined) return diffBetween(momentOf(diff), moment, { fleet, gateway });
    if ((timeline ?? object ?? gateway) === undefined) return undefined;
    return timelineOf('at' in moment.point ? runs : concerned, moment.point, { object, gateway });
  }
  const answered = answer();
  if (answered) warn(terminal, caveatsOf(moment.run));
  const until = at === undefined ? undefined : moment.point;
  const report =
    answered ?? verifyRuns(concerned, { until, everyCheckpoint: options.everyCheckpoint ?? false }, terminal);
  print(terminal, report, json);
  return report.exitCode ?? 0;
}
