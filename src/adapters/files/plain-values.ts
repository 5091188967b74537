import { dequal } from 'dequal';
import { isAlias, isMap, isScalar, type ParsedNode, type YAMLMap } from 'yaml';
import { LIMITS, UnusableFileError } from './problem.ts';

export type Fields = Record<string, unknown>;

interface Measured {
  readonly value: unknown;
  /** Roughly its length as JSON, with aliases written out. */
  readonly size: number;
  readonly depth: number;
}

/** About what a value costs in memory apart from its text. */
const VALUE_OVERHEAD = 16;

const linesOfFields = new WeakMap<object, Map<string, number>>();

/** The line of each key of a map, or each index of a list, that came from `PlainValues`. */
export function fieldLines(value: unknown): ReadonlyMap<string, number> {
  return (typeof value === 'object' && value !== null && linesOfFields.get(value)) || new Map();
}

/** The same value, as if it had been written that many lines further down. */
export function movedDown(value: unknown, by: number): unknown {
  if (by === 0 || typeof value !== 'object' || value === null) return value;
  const moved = Array.isArray(value)
    ? value.map((item) => movedDown(item, by))
    : Object.fromEntries(Object.entries(value).map(([name, field]) => [name, movedDown(field, by)]));
  linesOfFields.set(moved, new Map([...fieldLines(value)].map(([name, line]) => [name, line + by])));
  return moved;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Turns one file's syntax trees into JSON values, within the limits, and remembers where each field stood. */
export class PlainValues {
  readonly #lineAt: (offset: number) => number;
  readonly #anchors = new Map<string, Measured>();
  #aliasedSize = 0;
  #repeatedKeyLine: number | undefined;

  constructor(lineAt: (offset: number) => number) {
    this.#lineAt = lineAt;
  }

  ofDocument(root: ParsedNode): { value: unknown; repeatedKeyLine: number | undefined } {
    this.#anchors.clear();
    this.#repeatedKeyLine = undefined;
    const { value } = this.#of(root);
    return { value, repeatedKeyLine: this.#repeatedKeyLine };
  }

  #of(node: ParsedNode | null): Measured {
    if (!node) return { value: null, size: VALUE_OVERHEAD, depth: 0 };
    const measured = this.#measure(node);
    if (measured.depth > LIMITS.depth) throw this.#refuse(`is nested more than ${LIMITS.depth} deep`, node);
    if (node.anchor) this.#anchors.set(node.anchor, measured);
    return measured;
  }

  #measure(node: ParsedNode): Measured {
    if (isAlias(node)) {
      const anchored = this.#anchors.get(node.source);
      if (!anchored)
        throw this.#refuse('an alias has no anchor before it; a value that starts with * needs quotes', node);
      this.#aliasedSize += anchored.size;
      if (this.#aliasedSize <= LIMITS.aliasedBytes) return anchored;
      throw this.#refuse(`its aliases expand to more than ${LIMITS.aliasedBytes / 2 ** 20} MiB`, node);
    }
    if (isScalar(node)) {
      const { value } = node;
      if (typeof value === 'number' && !Number.isFinite(value)) throw this.#refuse('a number is not finite', node);
      return { value, size: VALUE_OVERHEAD + String(value).length, depth: 0 };
    }
    if (isMap(node)) return this.#ofMap(node);
    const items = node.items.map((item) => this.#of(item));
    const value = items.map((item) => item.value);
    linesOfFields.set(value, new Map(node.items.map((item, index) => [String(index), this.#lineAt(item.range[0])])));
    return holding(value, items);
  }

  #ofMap(node: YAMLMap.Parsed): Measured {
    const fields = new Map<string, unknown>();
    const lines = new Map<string, number>();
    const parts: Measured[] = [];
    const merged: unknown[] = [];
    for (const pair of node.items) {
      const [key, entry] = [this.#of(pair.key), this.#of(pair.value)];
      parts.push(key, entry);
      if (key.depth > 0)
        throw this.#refuse('a key is a map or a list; is this a template, not yet rendered?', pair.key);
      if (key.value === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        const sources: unknown[] = [entry.value].flat();
        if (!sources.every(isFields)) throw this.#refuse('<< can merge only maps', pair.key);
        for (const source of sources) merged.push(source);
        continue;
      }
      const [name, line] = [String(key.value), this.#lineAt((pair.key ?? node).range[0])];
      if (fields.has(name) && !dequal(fields.get(name), entry.value)) {
        // Without this, a forgotten `---` would lose an object in silence.
        if (name === 'metadata' || name === 'kind')
          throw new UnusableFileError(`${name} is given twice; is a --- missing?`, line);
        this.#repeatedKeyLine ??= line;
      }
      fields.set(name, entry.value);
      lines.set(name, line);
    }
    for (const source of merged) {
      for (const [name, line] of fieldLines(source)) {
        if (fields.has(name)) continue;
        fields.set(name, (source as Fields)[name]);
        lines.set(name, line);
      }
    }
    const value = Object.fromEntries(fields);
    linesOfFields.set(value, lines);
    return holding(value, parts);
  }

  #refuse(cause: string, node: ParsedNode): UnusableFileError {
    return new UnusableFileError(cause, this.#lineAt(node.range[0]));
  }
}

function holding(value: unknown, parts: readonly Measured[]): Measured {
  const size = parts.reduce((sum, part) => sum + part.size, VALUE_OVERHEAD);
  return { value, size, depth: 1 + parts.reduce((deepest, part) => Math.max(deepest, part.depth), 0) };
}
