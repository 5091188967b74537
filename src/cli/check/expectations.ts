// A team's own assertions about requests, for `check --expect`.
import { createReadStream } from 'node:fs';
import { z } from 'zod';
import { lineOf, problemFrom, readText, UnusableFileError, yamlDocuments } from '../../adapters/files/index.ts';
import type { Problem as FileProblem } from '../../adapters/files/index.ts';
import { messageOf } from '../../model/failure.ts';
import { parseKey } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import { parseRequest, tracer, type Request, type Served, type Trace } from '../../query/index.ts';
import { sum } from '../../translate/values.ts';
import type { Problem } from './report.ts';

const oneOrMore = (what: string, item: z.ZodString) =>
  z.preprocess((value) => [value].flat(), z.array(item, `must be ${what}`));

const BACKEND = 'must be a Service, as NAMESPACE/NAME or NAMESPACE/NAME:PORT';
const STATUS = 'must be a number such as 404, without quotes';
const SCHEMA = z
  .strictObject(
    {
      request: z.string('must be a URL, after a method unless that is GET'),
      headers: z
        .record(z.string(), z.string('must have text for values; put a number in quotes'), 'must map names to values')
        .default({}),
      fleet: z.string("must be a fleet's name").optional(),
      backend: oneOrMore(
        'a Service or a list of them',
        z.string(BACKEND).regex(/^[a-z\d-]+\/[a-z\d-]+(:\d+)?$/, BACKEND),
      ).optional(),
      guards: oneOrMore('a list', z.string("must be a plugin's type or name")).optional(),
      status: z.int(STATUS).min(100, STATUS).max(599, STATUS).optional(),
    },
    {
      error: (issue) =>
        issue.code === 'unrecognized_keys'
          ? `has ${issue.keys.join(', ')}; the fields are request, headers, fleet, backend, guards and status`
          : 'must have a request',
    },
  )
  .refine(
    ({ backend, guards, status }) => backend ?? guards ?? status,
    'expects nothing: give backend, guards or status',
  );

export interface Expectation extends Omit<z.infer<typeof SCHEMA>, 'request'> {
  readonly request: Request;
  readonly file: string;
  readonly lineOf: (field: string) => number;
}

function expectationIn(file: string, value: unknown, documentLine: number): Expectation {
  const source = Object(value) as Record<string, unknown>;
  const line = (field: string): number =>
    lineOf({ source, line: lineOf({ source, line: documentLine }, Object.keys(source)[0] ?? '') }, field);
  const { data, error } = SCHEMA.safeParse(value);
  if (!data) {
    const [{ path, message }] = error.issues as [z.core.$ZodIssue];
    throw new UnusableFileError(
      `${path.length > 0 ? String(path[0]) : 'an expectation'} ${message}`,
      line(path.join('.')),
    );
  }
  const [, method, url = ''] = /^\s*(?:([A-Za-z]+)\s+)?(.*)$/s.exec(data.request) ?? [];
  const headers = Object.entries(data.headers).map(([name, text]) => `${name}: ${text}`);
  try {
    return { ...data, request: parseRequest({ url, method, headers }), file, lineOf: line };
  } catch (cause) {
    throw new UnusableFileError(messageOf(cause), line('request'));
  }
}

/** Never throws. */
export async function readExpectations(
  files: readonly string[],
): Promise<{ expectations: Expectation[]; problems: FileProblem[] }> {
  const [expectations, problems]: [Expectation[][], FileProblem[]] = [[], []];
  for (const file of files) {
    try {
      const documents = [...yamlDocuments(await readText(createReadStream(file)))];
      const repeated = documents.find(({ repeatedKeyLine }) => repeatedKeyLine)?.repeatedKeyLine;
      if (repeated) throw new UnusableFileError('a key is given twice, with different values', repeated);
      const found = documents.flatMap(({ value, line }) =>
        [value ?? []].flat().map((one) => expectationIn(file, one, line)),
      );
      if (found.length === 0) throw new UnusableFileError('has no expectation');
      expectations.push(found);
    } catch (error) {
      problems.push(problemFrom(file, error));
    }
  }
  return { expectations: expectations.flat(), problems };
}

/** Whether every share of its requests reaches a backend. The percentages are rounded. */
function isWhole({ backends }: Trace): boolean {
  return sum(backends, ({ percent, endpoints }) => (endpoints?.length === 0 ? 0 : percent + 0.05)) >= 100;
}

/** By field, what is wrong. */
function unmetIn({ backend, guards, status }: Expectation, trace: Trace): Record<string, string | false | undefined> {
  const reached = trace.backends.map(({ service, port }) => ({ ...parseKey(service), port }));
  const spellings = reached.map(({ namespace, name, port }) => [
    `${namespace}/${name}`,
    `${namespace}/${name}:${port}`,
  ]);
  const reachesThose = (wanted: readonly string[]): boolean =>
    wanted.every((one) => spellings.flat().includes(one)) &&
    spellings.every((both) => both.some((one) => wanted.includes(one)));
  const inForce = trace.plugins.filter(
    ({ type, source, consumers }) => source && !consumers && trace.guards.includes(type),
  );
  const names = inForce.flatMap(({ type, source }) => [type, source && parseKey(source).name]);
  const lacking = guards?.filter((one) => !names.includes(one)) ?? [];
  const has = trace.guards.length > 0 ? `its guards are ${sortedUnique(trace.guards).join(', ')}` : 'it has no guard';
  // Only the backend knows its own status.
  const answer = trace.unauthorized ? 401 : (trace.status ?? (isWhole(trace) ? 200 : undefined));
  const isAnswered = status === answer && (status !== 200 || trace.rule !== undefined);
  const what = trace.unauthorized ? `401: ${trace.unauthorized} finds no credentials` : trace.summary;
  return {
    request: trace.lacksListener && 'has no listener with that scheme and port',
    backend:
      backend &&
      !(reachesThose(backend) && (backend.length === 0 || isWhole(trace))) &&
      `should reach ${backend.join(', ') || 'no backend'}. ${trace.summary}`,
    guards:
      guards?.length === 0
        ? trace.guards.length > 0 && `should need no guard, and ${has}`
        : lacking.length > 0 && `should need ${lacking.join(', ')}, and ${has}. ${trace.summary}`,
    status: status !== undefined && !isAnswered && `should get ${status}. ${what}`,
  };
}

/** An expectation that names no fleet must hold in each that has a rule for its request. */
export function unmetExpectations(expectations: readonly Expectation[], fleets: readonly Served[]): Problem[] {
  if (expectations.length === 0) return [];
  const traceOf = tracer(fleets);
  return expectations.flatMap((expectation) => {
    const { request, fleet, file } = expectation;
    const problem = (field: string, message: string): Problem => ({
      severity: 'error',
      file,
      line: expectation.lineOf(field),
      message,
      takesDown: [],
    });
    if (fleet && !fleets.some((one) => one.fleet === fleet)) return problem('fleet', `there is no fleet ${fleet}`);
    const first = traceOf(request, fleet);
    return [first, ...(first.otherFleets ?? []).map((other) => traceOf(request, other))].flatMap((trace) => {
      // A query may hold a credential.
      const subject = trace.request.replace(/\?.*/, '') + (fleets.length > 1 ? ` in fleet ${trace.fleet}` : '');
      return Object.entries(unmetIn(expectation, trace)).flatMap(([field, unmet]) =>
        unmet ? problem(field, `${subject} ${unmet}`) : [],
      );
    });
  });
}
