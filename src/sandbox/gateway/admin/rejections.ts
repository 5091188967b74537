import { groupBy } from '../../../model/group.ts';
import type { Attributes } from '../config/entity.ts';
import { isRecord, UUID, type Problem } from '../config/fields.ts';
import type { Fault } from '../config/load.ts';
import { json, UNEXPECTED, type Reply } from '../http.ts';

/** Counts from one, as Lua does. */
const dotted = (path: Problem['path']) =>
  path.map((step) => (typeof step === 'number' ? step + 1 : String(step))).join('.');

/** A Lua table as JSON: an array if its keys are all positions, else an object. */
function nest(problems: Problem[]): unknown {
  const leaf = problems.find(({ path }) => path.length === 0);
  if (leaf) return leaf.message;
  const children = [...groupBy(problems, ({ path }) => path[0] ?? '')].map(
    ([step, group]) => [step, nest(group.map(({ path, message }) => ({ path: path.slice(1), message })))] as const,
  );
  const isList = children.length > 0 && children.every(([step]) => typeof step === 'number');
  return isList
    ? Object.assign([], Object.fromEntries(children))
    : Object.fromEntries(children.map(([step, nested]) => [dotted([step]), nested]));
}

const underEntityKey = (problem: Problem): Problem =>
  problem.path.length > 0 ? problem : { ...problem, path: ['@entity', 0] };

function flattened({ table, input, problems }: Fault): Attributes {
  const { id, name, tags } = input;
  return {
    entity_type: table.slice(0, -1),
    entity_id: typeof id === 'string' && UUID.test(id) ? id : undefined,
    entity_name: name,
    entity_tags: Array.isArray(tags) && tags.every((tag) => typeof tag === 'string') ? tags : undefined,
    entity: input,
    errors: problems.map(({ path, message }) =>
      path.length > 0 ? { type: 'field', field: dotted(path), message } : { type: 'entity', message },
    ),
  };
}

function located({ table, index, key, problems }: Fault): Problem[] {
  return problems
    .map((problem) => (problem.message.startsWith('uniqueness violation') ? problem : underEntityKey(problem)))
    .map(({ path, message }) => ({ path: [table, key ?? index, ...path], message }));
}

/** The answer to an invalid config. Like Kong's, it echoes the blamed entities whole, secrets and all. */
export function configRejection(faults: Fault[], topLevel: Record<string, string>, flatten: boolean): Reply {
  const placed = faults.filter(({ key }) => key === undefined);
  const mixed = faults.some(({ key, table }) => key !== undefined && placed.some((other) => other.table === table));
  if (flatten && mixed) return json(500, UNEXPECTED);

  const byTable = nest(flatten ? [] : faults.flatMap(located));
  const fields = { ...topLevel, ...(isRecord(byTable) && byTable) };
  return json(400, {
    code: 14,
    name: 'invalid declarative configuration',
    message: `declarative config is invalid: ${JSON.stringify(fields)}`,
    fields,
    // Lua cannot tell an empty list from an empty map.
    ...(flatten && { flattened_errors: placed.length > 0 ? placed.map(flattened) : {} }),
  });
}

export function schemaViolation(problems: Problem[]): Reply {
  const details = problems.map(({ path, message }) => (path.length > 0 ? `${dotted(path)}: ${message}` : message));
  const summary = problems.length > 1 ? `${problems.length} schema violations` : 'schema violation';
  return json(400, {
    code: 2,
    name: 'schema violation',
    message: `${summary} (${details.sort().join('; ')})`,
    fields: nest(problems.map(underEntityKey)),
  });
}

/** The companion plugin's answer to an invalid delta. */
export function deltaRejection(faults: readonly Fault[]): Reply {
  const errors = faults.map(({ table, input, problems }) => ({
    section: table,
    id: input['id'],
    fields: nest(problems.map(underEntityKey)),
  }));
  return json(400, { message: 'the delta is refused, and nothing has changed', errors });
}
