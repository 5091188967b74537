import type { z } from 'zod';

/** Notes a field that cannot be read. Neither argument may quote a value. */
export type Report = (field: string, problem: string) => void;

type Path = readonly PropertyKey[];
type Container = Record<PropertyKey, unknown>;

/** No schema looks deeper. */
const COPY_DEPTH = 16;
/** Each round reaches one level further into a missing object. */
const MAX_ROUNDS = 8;
const CUT = Symbol('cut');

/** An empty one of these lists matches everything. So when its last item is cut, the rules that it narrowed are cut too. */
const NARROWS: ReadonlyMap<PropertyKey | undefined, (list: Path) => Path> = new Map([
  ['matches', (list: Path) => list.slice(0, -1)],
  ['hostnames', (list: Path) => [...list.slice(0, -1), 'rules']],
]);

/** A copy without null fields, which the API server drops too, and without what was cut. */
function pruned(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth > COPY_DEPTH) return value;
  if (Array.isArray(value)) return value.filter((item) => item !== CUT).map((item) => pruned(item, depth + 1));
  const copy: Container = {};
  for (const [key, child] of Object.entries(value)) {
    if (child !== null && child !== undefined && key !== '__proto__') copy[key] = pruned(child, depth + 1);
  }
  return copy;
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Container | undefined)?.[step], root);
}

/** Creates the parent objects that are missing because the schema gives them a default. */
function put(root: unknown, path: Path, value: unknown): void {
  let parent = root;
  for (const step of path.slice(0, -1)) {
    parent = (parent as Container)[step] ??= {};
    if (typeof parent !== 'object') return;
  }
  (parent as Container)[path.at(-1) ?? ''] = value;
}

/** Removes a list item, or empties a list. */
function cut(root: unknown, path: Path): void {
  const isItem = typeof path.at(-1) === 'number';
  put(root, path, isItem ? CUT : []);
  const listPath = isItem ? path.slice(0, -1) : path;
  const narrowed = NARROWS.get(listPath.at(-1));
  const list = valueAt(root, listPath);
  if (narrowed && Array.isArray(list) && list.every((item) => item === CUT)) cut(root, narrowed(listPath));
}

/** Takes out a whole parent, listener, match, filter or backend: half of one would mean something else. */
function repair(root: unknown, issue: z.core.$ZodIssue): void {
  const { path } = issue;
  const [outer, inner] = path.flatMap((step, position) => (typeof step === 'number' ? [position + 1] : []));
  const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
  if (inner === undefined && expected === 'array') cut(root, path);
  else if (outer !== undefined) cut(root, path.slice(0, inner ?? outer));
  else put(root, path, expected === 'string' ? '' : expected === 'object' ? {} : undefined);
}

function fieldName(path: Path): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .slice(1);
}

/** Parses as much as fits the schema, and reports the rest. */
export function parseLeniently<T>(schema: z.ZodType<T>, input: object, report: Report): T {
  let draft = pruned(input);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const result = schema.safeParse(draft);
    if (result.success) return result.data;
    for (const issue of result.error.issues) {
      if (round === 0) report(fieldName(issue.path), issue.message.replace('Invalid input: ', ''));
      repair(draft, issue);
    }
    draft = pruned(draft);
  }
  return schema.parse(draft);
}
