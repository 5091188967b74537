import { randomUUID } from 'node:crypto';
import { uuid5 } from '../../../model/digest.ts';
import { KONG_UUID_NAMESPACE } from '../../../model/router-id.ts';
import type { Settings } from '../options.ts';
import { checkEntity, type Attributes } from './entity.ts';
import { isRecord, type Problem } from './fields.ts';
import { emptyConfig, TABLES, type Config, type Table } from './schemas.ts';

/** One entity's problems. Those identified by `key` and not by position are lost when errors are flattened. */
export interface Fault {
  table: Table;
  index: number;
  key?: string;
  input: Attributes;
  problems: Problem[];
}

export type Verdict =
  | { kind: 'valid'; config: Config }
  | { kind: 'invalid'; faults: Fault[]; topLevel?: Record<string, string> }
  | { kind: 'crash' };

interface Row extends Fault {
  id: string;
  value: Attributes;
}

/** The unique field by which an entity can also be referred to. */
const NAME_FIELDS: Partial<Record<Table, string>> = {
  services: 'name',
  routes: 'name',
  upstreams: 'name',
  snis: 'name',
  plugins: 'instance_name',
  consumers: 'username',
  keyauth_credentials: 'key',
  basicauth_credentials: 'username',
  hmacauth_credentials: 'username',
  jwt_secrets: 'key',
  oauth2_credentials: 'client_id',
};

const REFERENCES: [field: string, table: Table][] = [
  ['service', 'services'],
  ['route', 'routes'],
  ['consumer', 'consumers'],
  ['upstream', 'upstreams'],
  ['certificate', 'certificates'],
  ['client_certificate', 'certificates'],
];

const FORMAT_VERSIONS = ['1.1', '2.1', '3.0'];

function stringAt(attributes: Attributes, field: string | undefined): string | undefined {
  const value = field && attributes[field];
  return typeof value === 'string' ? value : undefined;
}

const nameOf = (table: Table, input: Attributes) => stringAt(input, NAME_FIELDS[table]);

function idOf(table: Table, input: Attributes): string {
  const given = stringAt(input, 'id');
  if (given) return given;
  const { name, route, service, consumer, upstream, target } = input;
  const naturalKey =
    table === 'plugins' || table === 'targets'
      ? [name, route, service, consumer, upstream, target]
      : nameOf(table, input);
  return naturalKey ? uuid5(KONG_UUID_NAMESPACE, JSON.stringify([table, naturalKey])) : randomUUID();
}

function topLevelProblems({ _format_version: version, ...rest }: Attributes): Record<string, string> {
  const problems: Record<string, string> = {};
  if (version === undefined) problems['_format_version'] = 'required field missing';
  else if (!FORMAT_VERSIONS.some((known) => known === version)) {
    problems['_format_version'] = `expected one of: ${FORMAT_VERSIONS.join(', ')}`;
  }
  for (const [key, value] of Object.entries(rest)) {
    if (key === '_transform' || key === '_comment') continue;
    if (!TABLES.some((table) => table === key)) problems[key] = 'unknown field';
    else if (!Array.isArray(value)) problems[key] = 'expected an array';
  }
  return problems;
}

/** Blames the later of two entities that share a value. */
function duplicates(rows: Row[], read: (row: Row) => [label: string | undefined, value: string | undefined]): Row[] {
  const seen = new Set<string>();
  return rows.flatMap((row) => {
    const [label, value] = read(row);
    if (value === undefined) return [];
    const message = `uniqueness violation: '${row.table}' entity with ${label} set to '${value}' already declared`;
    if (seen.has(message)) return [{ ...row, problems: [{ path: [], message }] }];
    seen.add(message);
    return [];
  });
}

/** Turns each reference into an id, and returns those that lead nowhere. */
function resolveReferences(rows: Row[]): { row: Row; field: string; message: string }[] {
  const ids = new Map<string, string>();
  for (const { table, id, input } of rows) {
    ids.set(`${table} ${id}`, id).set(`${table} ${nameOf(table, input) ?? id}`, id);
  }
  return rows.flatMap((row) =>
    REFERENCES.flatMap(([field, table]) => {
      const reference = row.value[field];
      if (!isRecord(reference)) return [];
      const wanted = stringAt(reference, 'id');
      const id = ids.get(`${table} ${wanted}`);
      row.value[field] = { id };
      return id
        ? []
        : [{ row, field, message: `invalid reference '${field}: ${wanted}' (no such entry in '${table}')` }];
    }),
  );
}

const keyedByName = (row: Row): Row => ({ ...row, key: nameOf(row.table, row.input) ?? row.id });

/** Checks a flat declarative config in Kong's three phases, each of which hides the next. */
export function loadConfig(document: Attributes, settings: Settings): Verdict {
  const rows: Row[] = [];
  for (const table of TABLES) {
    const inputs = document[table];
    if (!Array.isArray(inputs)) continue;
    if (!inputs.every(isRecord)) return { kind: 'crash' };
    for (const [index, input] of inputs.entries()) {
      const { value = {}, problems } = checkEntity(table, input, settings);
      rows.push({ table, index, input, value, problems, id: idOf(table, input) });
    }
  }
  const dangling = resolveReferences(rows);

  const topLevel = topLevelProblems(document);
  const isFaulty = (row: Row) => row.problems.length > 0;
  if (rows.some(isFaulty) || Object.keys(topLevel).length > 0) {
    for (const { row, field } of dangling) row.problems.push({ path: [field, 'id'], message: 'missing primary key' });
    return { kind: 'invalid', faults: rows.filter(isFaulty), topLevel };
  }

  if (dangling.some(({ row }) => row.table === 'plugins')) return { kind: 'crash' };
  const duplicated = [
    ...duplicates(rows, ({ table, input }) => [NAME_FIELDS[table], nameOf(table, input)]),
    ...duplicates(rows, ({ id }) => ['primary key', id]),
  ];
  const clashes = [
    // An entity that clashes both ways is blamed once.
    ...new Map(duplicated.map((row) => [row.input, row])).values(),
    ...dangling.map(({ row, message }) => keyedByName({ ...row, problems: [{ path: [0], message }] })),
  ];
  if (clashes.length > 0) return { kind: 'invalid', faults: clashes };

  const lateClashes = duplicates(rows, ({ input }) => ['custom_id', stringAt(input, 'custom_id')]);
  if (lateClashes.length > 0) return { kind: 'invalid', faults: lateClashes.map(keyedByName) };

  const config = emptyConfig();
  for (const { table, id, value } of rows) (config[table] as Attributes[]).push({ ...value, id });
  return { kind: 'valid', config };
}
