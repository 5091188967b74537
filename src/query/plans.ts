import { dequal } from 'dequal/lite';
import type { ObjectKey } from '../model/keys.ts';
import { compareText } from '../model/order.ts';
import { SECTIONS } from '../model/plan.ts';
import type { Entity, Fragment, Plan, Section } from '../model/plan.ts';
import { isSealed } from '../model/sealed.ts';
import type { Json } from '../model/sealed.ts';
import { differences, EMPTY_TABLE } from '../model/table.ts';

const REDACTED = '(redacted)';

/** A Kong entity as it may be shown. */
export interface ShownEntity {
  readonly section: Section;
  readonly id: string;
  readonly name?: string;
  readonly owner: ObjectKey;
  readonly body: Readonly<Record<string, Json>>;
}

export interface EntityChange extends Omit<ShownEntity, 'body'> {
  readonly change: 'added' | 'removed' | 'changed';
  readonly before?: ShownEntity['body'];
  readonly after?: ShownEntity['body'];
  /** What differs in a changed entity, by dotted path. A secret that changed is listed, redacted on both sides. */
  readonly fields: readonly { readonly path: string; readonly before?: Json; readonly after?: Json }[];
}

/** A copy of plain data with every handle blanked out. */
export function redact(value: unknown): Json {
  const text = JSON.stringify(value, (_, child: unknown) => (isSealed(child) ? REDACTED : child));
  return JSON.parse(text ?? 'null') as Json;
}

export function showEntity({ section, owner, body }: Entity): ShownEntity {
  const name = [body['name'], body['username'], body['target']].find((label) => typeof label === 'string');
  return { section, id: body.id, ...(name && { name }), owner, body: redact(body) as ShownEntity['body'] };
}

export function fragmentsOf({ config, targets }: Plan): Fragment[] {
  return [...config.flat(), ...targets.flat()];
}

/** The plan in Kong's declarative layout, redacted and without the marker route. */
export function showPlan(plan: Plan): Partial<Record<Section, Json[]>> {
  const entities = fragmentsOf(plan).flatMap((fragment) => fragment.entities);
  const sections = SECTIONS.map((section) => [section, entities.filter((each) => each.section === section)] as const);
  return Object.fromEntries(
    sections
      .filter(([, found]) => found.length > 0)
      .map(([name, found]) => [name, found.map(({ body }) => redact(body))]),
  );
}

/** Entity by entity. An absent plan counts as an empty one. */
export function diffPlans(a: Plan | undefined, b: Plan | undefined): EntityChange[] {
  const fragments = (['config', 'targets'] as const).flatMap((table) =>
    differences<Fragment>(a?.[table] ?? EMPTY_TABLE, b?.[table] ?? EMPTY_TABLE, Object.is),
  );
  const entitiesOf = (side: 'before' | 'after'): Map<string, Entity> =>
    new Map(
      fragments.flatMap((each) => each[side]?.entities ?? []).map((one) => [`${one.section}/${one.body.id}`, one]),
    );
  const [before, after] = [entitiesOf('before'), entitiesOf('after')];

  const changes = [...new Map([...before, ...after])].flatMap(([key, entity]): EntityChange[] => {
    const [old, current] = [before.get(key), after.get(key)];
    const fields = old && current ? changedFields(old.body, current.body, []) : [];
    if (old && current && fields.length === 0) return [];
    const { body, ...naming } = showEntity(entity);
    const change = old && current ? 'changed' : old ? 'removed' : 'added';
    return [
      { change, ...naming, ...(old && { before: showEntity(old).body }), ...(current && { after: body }), fields },
    ];
  });
  return changes.sort(
    (x, y) => SECTIONS.indexOf(x.section) - SECTIONS.indexOf(y.section) || compareText(x.name ?? x.id, y.name ?? y.id),
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isSealed(value);
}

function changedFields(before: unknown, after: unknown, path: readonly string[]): EntityChange['fields'] {
  if (isRecord(before) && isRecord(after)) {
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      changedFields(before[key], after[key], [...path, key]),
    );
  }
  if (dequal(before, after)) return [];
  const sides = Object.entries({ before, after }).filter(([, value]) => value !== undefined);
  return [{ path: path.join('.'), ...Object.fromEntries(sides.map(([side, value]) => [side, redact(value)])) }];
}
