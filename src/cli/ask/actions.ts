// Each gives the exit status, and throws one line when it has no answer.
import { parseObjectKey, parseRequest, type Explanation, type Status, type Trace } from '../../query/index.ts';
import type { CheckOptions } from '../check/options.ts';
import { print, type Terminal } from '../terminal.ts';
import { explanationLines } from './explanation.ts';
import { ask, type SourceOptions } from './sources.ts';
import { statusLines } from './status.ts';
import { traceLines } from './trace.ts';

export interface AskOptions extends SourceOptions {
  readonly json?: boolean;
  readonly request?: string;
  readonly header?: readonly string[];
  readonly fleet?: string;
  readonly manifests?: CheckOptions;
}

export async function status(options: AskOptions, terminal: Terminal): Promise<number> {
  const json = (await ask({ type: 'status' }, options, terminal)) as Status;
  print(terminal, { json, lines: statusLines(json) }, options.json);
  return 0;
}

export async function trace(url: string, options: AskOptions, terminal: Terminal): Promise<number> {
  const { request: method, header: headers, fleet, manifests } = options;
  const asked = { url, method, headers, fleet };
  parseRequest(asked);
  const json = manifests
    ? await (await import('./manifests.ts')).traceInManifests(asked, manifests)
    : ((await ask({ type: 'trace', ...asked }, options, terminal)) as Trace);
  print(terminal, { json, lines: traceLines(json) }, options.json);
  return 0;
}

export async function explain(subject: string, options: AskOptions, terminal: Terminal): Promise<number> {
  // No kind has a dot or a colon.
  if (/^([^/]*[.:]|localhost\b)/.test(subject)) return trace(subject, options, terminal);
  const key = parseObjectKey(subject);
  if (options.manifests)
    throw new Error('--manifests goes with a URL: for what is wrong with an object, use "lockstep check"');
  const json = (await ask({ type: 'explain', key }, options, terminal)) as Explanation;
  print(terminal, { json, lines: explanationLines(json) }, options.json);
  return 0;
}
