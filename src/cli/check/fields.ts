import { fieldsOf, textOf } from '../../adapters/kong/loose-json.ts';

/** The value at a path of keys in unvalidated data. */
export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => fieldsOf(inner)[key], value);
}

export const annotationOf = (object: unknown, name: string): string | undefined =>
  textOf(dig(object, 'metadata', 'annotations', name));

/** Every value inside, with its path as messages write it: `spec.rules[0].matches`. */
export function* walk(value: unknown, path = ''): Generator<readonly [path: string, value: unknown]> {
  yield [path, value];
  for (const [key, child] of Object.entries(fieldsOf(value))) {
    const bracketed = Array.isArray(value) || /\W/.test(key);
    yield* walk(child, bracketed ? `${path}[${key}]` : path ? `${path}.${key}` : key);
  }
}
