import { z } from 'zod';
import type { Kind } from '../../model/kinds.ts';
import type { ObjectBase, ObjectOf } from '../../model/objects/index.ts';

/** Reads a raw object, and gives what its kind has besides metadata. */
export type FieldsSchema<K extends Kind> = z.ZodType<Omit<ObjectOf<K>, keyof ObjectBase<K>>>;

export const text = z.string();
export const optionalText = text.optional();
export const integer = z.int();

export function listOf<T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> {
  return z.array(item).default(() => []);
}

/** For the kinds whose fields are just their `spec`. */
export function fromSpec<T>(spec: z.ZodType<T>): z.ZodType<T> {
  return z.object({ spec: spec.prefault({}) }).transform((raw) => raw.spec as T);
}

export const reference = z.object({ group: text.default(''), kind: text, name: text, namespace: optionalText });
