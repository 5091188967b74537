import type { Recording } from '../../journal/index.ts';
import { caveatsOf, momentIn, openRuns } from './open.ts';
import { configAt, diffBetween, stateAt, timelineOf } from './questions.ts';
import { print, warn } from '../terminal.ts';
import type { Report, Terminal } from '../terminal.ts';
import { verifyRuns } from './verify.ts';

export interface ReplayOptions {
  readonly run?: string;
  readonly at?: string;
  readonly everyCheckpoint?: true;
  readonly threads?: number;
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
  if (typeof state === 'string' && gateway !== undefined)
    throw new Error('give --state an actor or --gateway, not both');
  const runs = await openRuns(path, options.run, terminal);
  const moment = momentIn(runs, at);
  const concerned = at === undefined ? runs : [moment.run];

  async function answer(): Promise<[Report, caveats: readonly string[]]> {
    const { caveats } = moment;
    if (state !== undefined) return [stateAt(moment, state === true ? gateway : state), caveats];
    if (config) return [configAt(moment, { fleet, gateway }), caveats];
    if (diff !== undefined) {
      const since = momentIn(runs, diff);
      const both = new Set([...since.caveats, ...caveats]);
      return [diffBetween(since, moment, { fleet, gateway }), [...both]];
    }
    if ((timeline ?? object ?? gateway) !== undefined) {
      const listed = 'at' in moment.point ? runs : concerned;
      const named = (run: Recording): string[] =>
        caveatsOf(run).map((caveat) => (runs.length > 1 ? `Run ${run.header.run}: ${caveat}` : caveat));
      return [timelineOf(listed, moment.point, { object, gateway }), listed.flatMap(named)];
    }
    const until = at === undefined ? undefined : moment.point;
    const { everyCheckpoint = false, threads } = options;
    return [await verifyRuns(concerned, { until, everyCheckpoint, threads }, terminal), []];
  }
  const [report, caveats] = await answer();
  warn(terminal, caveats);
  print(terminal, report, json);
  return report.exitCode ?? 0;
}
