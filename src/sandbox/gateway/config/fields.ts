import { isIP } from 'node:net';
import { z } from 'zod';
import { messageOf } from '../../../model/failure.ts';
import { splitHostPort } from '../../../model/hosts.ts';

/** Something wrong with an entity. An empty path blames it as a whole. */
export interface Problem {
  path: readonly PropertyKey[];
  message: string;
}

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** A string for which `problemOf` has nothing to say. */
export function text(problemOf: (value: string) => string | false | undefined): z.ZodString {
  return z.string().check(({ value, issues }) => {
    const message = problemOf(value);
    if (message) issues.push({ code: 'custom', input: value, message });
  });
}

export function between(low: number, high: number): z.ZodNumber {
  return z.int().refine((value) => value >= low && value <= high, `value should be between ${low} and ${high}`);
}

/** The message of what `attempt` throws, if it does. */
export function failureOf(attempt: () => unknown): string | undefined {
  try {
    attempt();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const isHost = (host: string): boolean => isIP(host) !== 0 || /^[\w-]+(\.[\w-]+)*\.?$/.test(host);

export function isHostAndPort(value: string): boolean {
  const { host, port = 0 } = splitHostPort(value);
  return isHost(host) && port <= 65535;
}

export function wildcardHostProblem(value: string): string | false {
  const plain = value.replace(/^\*(?=\.)|(?<=\.)\*(?=(:\d+)?$)/, 'wildcard');
  if (plain.includes('*')) return 'invalid wildcard: must be placed at leftmost or rightmost label';
  return !isHostAndPort(plain) && `invalid hostname: ${value}`;
}

export function pathProblem(value: string): string | false {
  const badEscape = /%(?![0-9a-f]{2}).{0,2}/i.exec(value);
  if (value.includes('//')) return 'must not have empty segments';
  return badEscape !== null && `invalid url-encoded value: '${badEscape[0]}'`;
}

export const word = z.string().min(1, 'length must be at least 1');
export const uuid = text((value) => !UUID.test(value) && 'expected a valid UUID');
export const flag = (byDefault: boolean): z.ZodDefault<z.ZodBoolean> => z.boolean().default(byDefault);

export const name = text(
  (value) =>
    !/^[\w.~\u0080-\uffff-]+$/.test(value) &&
    `invalid value '${value}': the only accepted ascii characters are alphanumerics or ., -, _, and ~`,
);

export const sni = text((value) => (isIP(value) ? 'must not be an IP' : wildcardHostProblem(value)));

export const headerName = text(
  (value) =>
    !/^[\w-]+$/.test(value) && `bad header name '${value}', allowed characters are A-Z, a-z, 0-9, '_', and '-'`,
);

export const protocol = z.enum(['grpc', 'grpcs', 'http', 'https', 'tcp', 'tls', 'tls_passthrough', 'udp']);

/** An id or a name, alone or as `{ id }`. */
export const reference = z
  .union([z.string(), z.object({ id: uuid })])
  .transform((value) => ({ id: typeof value === 'string' ? value : value.id }));

const tag = text(
  (value) =>
    /[^ -~\u0080-\uffff]|[,/]/.test(value) &&
    `invalid tag '${value}': expected printable ascii (except \`,\` and \`/\`) or valid utf-8 sequences`,
);

/** The fields of every entity. */
export const common = {
  id: uuid.optional(),
  tags: z.array(tag).optional(),
  created_at: z.number().optional(),
  updated_at: z.number().optional(),
};

const TYPE_NAMES: Record<string, string> = { object: 'a record', array: 'an array', int: 'an integer' };

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'required field missing';
  if (issue.code === 'invalid_type') return `expected ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
  if (issue.code === 'invalid_value') return `expected one of: ${issue.values.join(', ')}`;
  return undefined;
}

function toProblems(issue: z.core.$ZodIssue): Problem[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...issue.path, key], message: 'unknown field' }));
  }
  if (issue.code === 'invalid_key') {
    return issue.issues.map(({ message }) => ({ path: issue.path.slice(0, -1), message }));
  }
  return [{ path: issue.path, message: issue.message }];
}

/** Parses, and words what is wrong as Kong does. */
export function parse<T>(schema: z.ZodType<T>, input: unknown): { value?: T; problems: Problem[] } {
  const result = schema.safeParse(input, { error: wording });
  return { value: result.data, problems: result.error?.issues.flatMap(toProblems) ?? [] };
}

export function blameEntity(...messages: (string | false | undefined)[]): Problem[] {
  return messages.flatMap((message) => (message ? [{ path: [], message }] : []));
}
