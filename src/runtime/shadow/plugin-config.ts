import { createHmac, randomBytes } from 'node:crypto';
import { fieldsOf, itemsOf } from '../../adapters/kong/loose-json.ts';
import { compareText, sortedUnique } from '../../model/order.ts';

/** What a plugin's schema says of the fields of its `config`. */
export interface ConfigSchema {
  readonly defaults: Readonly<Record<string, unknown>>;
  /** Those that Kong makes up when they are not given. */
  readonly generated: readonly string[];
  /** Old names, which Kong answers with beside the new. */
  readonly shorthands: readonly string[];
}

/** A keyed digest of each field that is not at its default. The value cannot be recovered from it. */
export type ConfigDigests = Readonly<Record<string, string>>;

const DIGEST_KEY = randomBytes(32);

/** Kong lists a record's fields as objects of one entry each. */
const entriesOf = (fields: unknown) =>
  itemsOf(fields).flatMap((field) =>
    Object.entries(fieldsOf(field)).map(([name, spec]) => [name, fieldsOf(spec)] as const),
  );

function defaultsOf(fields: unknown): Record<string, unknown> {
  const defaults = entriesOf(fields).map(([name, spec]) => [
    name,
    spec['type'] === 'record' ? { ...defaultsOf(spec['fields']), ...fieldsOf(spec['default']) } : spec['default'],
  ]);
  return Object.fromEntries(defaults) as Record<string, unknown>;
}

/** Reads the answer of `/schemas/plugins/NAME`. */
export function readConfigSchema(schema: unknown): ConfigSchema {
  const config = new Map(entriesOf(fieldsOf(schema)['fields'])).get('config') ?? {};
  return {
    defaults: defaultsOf(config['fields']),
    generated: entriesOf(config['fields']).flatMap(([name, spec]) => (spec['auto'] ? [name] : [])),
    shorthands: entriesOf(config['shorthand_fields']).map(([name]) => name),
  };
}

/** Undefined for a value that equals its default. */
function withoutDefaults(value: unknown, byDefault?: unknown): unknown {
  if (value === null || value === undefined) return undefined;
  const isList = Array.isArray(value) || Array.isArray(byDefault);
  if (typeof value === 'object' && !isList) {
    const entries = Object.entries(value)
      .map(([name, child]) => [name, withoutDefaults(child, fieldsOf(byDefault)[name])] as const)
      .filter(([, child]) => child !== undefined);
    return entries.length > 0 ? entries.sort(([a], [b]) => compareText(a, b)) : undefined;
  }
  const plain = (one: unknown): unknown => (isList ? itemsOf(one).map((item) => withoutDefaults(item)) : one);
  return JSON.stringify(plain(value)) === JSON.stringify(plain(byDefault)) ? undefined : plain(value);
}

export function digestConfig(config: unknown, schema: ConfigSchema | undefined): ConfigDigests {
  const digests = Object.entries(fieldsOf(config)).flatMap(([field, value]) => {
    const kept = withoutDefaults(value, schema?.defaults[field]);
    return kept === undefined
      ? []
      : [[field, createHmac('sha256', DIGEST_KEY).update(JSON.stringify(kept)).digest('hex')]];
  });
  return Object.fromEntries(digests) as ConfigDigests;
}

/** The fields that differ. Without a schema, what only Kong has cannot be told from a default. */
export function differingFields(
  served: ConfigDigests,
  wanted: ConfigDigests,
  schema: ConfigSchema | undefined,
): string[] {
  const isAddedByKong = (field: string): boolean =>
    !schema ||
    [...schema.generated, ...schema.shorthands].includes(field) ||
    schema.shorthands.some((old) => old.startsWith(`${field}_`) && old in wanted);
  return sortedUnique([...Object.keys(wanted), ...Object.keys(served).filter((field) => !isAddedByKong(field))]).filter(
    (field) => served[field] !== wanted[field],
  );
}
