import { isTrue } from '../../model/boolean.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import { annotationField, faultOf } from '../faults.ts';
import { listAnnotation, MAX_LIST_ITEMS, TOO_MANY_ITEMS } from '../origin.ts';

export const KONG_PREFIX = 'konghq.com/';

/** Adds `konghq.com/` to a name that has no prefix. */
function fullName(name: string): string {
  return name.includes('/') ? name : KONG_PREFIX + name;
}

/** Reads an object's annotations. One that is empty is not set, and one that is malformed adds to `faults`. */
export class AnnotationReader {
  readonly faults: Fault[] = [];
  readonly #object: ClusterObject;

  constructor(object: ClusterObject) {
    this.#object = object;
  }

  text(name: string): string | undefined {
    return this.#object.annotations[fullName(name)] || undefined;
  }

  report(name: string, message: string): void {
    this.faults.push(faultOf(this.#object, 'invalid', annotationField(fullName(name)), message));
  }

  isMalformed(name: string): boolean {
    return this.faults.some(({ field }) => field === annotationField(fullName(name)));
  }

  value<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined) this.report(name, `must be ${expected}`);
    return value;
  }

  oneOf<T extends string | number>(name: string, allowed: readonly T[]): T | undefined {
    return this.value(name, `one of ${allowed.join(', ')}`, (text) => allowed.find((one) => String(one) === text));
  }

  flag(name: string): boolean | undefined {
    return this.value(name, '"true" or "false"', (text) =>
      isTrue(text) ? true : /^(false|f|0)$/i.test(text) ? false : undefined,
    );
  }

  whole(name: string, least: number, most: number): number | undefined {
    return this.value(name, `a whole number from ${least} to ${most}`, (text) =>
      /^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
    );
  }

  /** The valid items, which may be none. Undefined when it lists nothing. */
  list<T>(name: string, expected: string, parse: (item: string) => T | undefined): T[] | undefined {
    const all = listAnnotation(this.#object, fullName(name));
    const items = all.slice(0, MAX_LIST_ITEMS);
    if (all.length > items.length) this.report(name, TOO_MANY_ITEMS);
    const wrong = items.find((item) => parse(item) === undefined);
    if (wrong !== undefined) this.report(name, `${JSON.stringify(wrong)} is not ${expected}`);
    return items.length === 0 ? undefined : [...new Set(items.flatMap((item) => parse(item) ?? []))];
  }
}
