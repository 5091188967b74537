import { parse, type Tags } from 'yaml';
import { compareText } from '../model/order.ts';
import type { Json, Sealed, SealedJson } from '../model/sealed.ts';

/** Far more than any plugin needs, and far less than would overflow the stack of whoever walks the result. */
const MAX_DEPTH = 64;

/** The most YAML that is parsed for one Secret. Parsing blocks the process, for a time quadratic in a map's size. */
export const MAX_YAML_LENGTH = 64 * 1024;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `Object.fromEntries` defines properties, so `__proto__` is a key like any other. */
export function sortedRecord<V>(entries: [string, V][]): Record<string, V> {
  return Object.fromEntries(entries.sort(([a], [b]) => compareText(a, b)));
}

/** A copy with sorted keys and each string replaced. Throws for what JSON cannot hold, or nesting past `MAX_DEPTH`. */
export function canonical(value: unknown, replace: (text: string) => string | Sealed, depth = 0): SealedJson {
  if (typeof value === 'string') return replace(value);
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'number' && Number.isFinite(value)) return value === 0 ? 0 : value;
  if (typeof value !== 'object') throw new Error('holds a value that JSON cannot express');
  if (depth >= MAX_DEPTH) throw new Error(`is nested more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) return value.map((item) => canonical(item, replace, depth + 1));
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return sortedRecord(entries.map(([key, child]) => [key, canonical(child, replace, depth + 1)]));
}

/** YAML as Kubernetes tools read it: `yes` is true, but dates and times stay text. */
function jsonTagsOnly(tags: Tags): Tags {
  return tags.filter(
    (tag) => typeof tag !== 'string' && tag.format !== 'TIME' && !/:(timestamp|binary|set|omap|pairs)$/.test(tag.tag),
  );
}

function parseJsonOrYaml(text: string, mayBeYaml: boolean): unknown {
  try {
    return JSON.parse(text);
  } catch {
    if (!mayBeYaml) return undefined;
    // At any other level the library prints warnings, which quote the text.
    return parse(text, { version: '1.1', customTags: jsonTagsOnly, resolveKnownTags: false, logLevel: 'error' });
  }
}

/** Reads JSON, or else YAML. It gives no reason for a failure, because parsers quote their input. */
export function parseText(text: string, mayBeYaml = text.length <= MAX_YAML_LENGTH): Json | undefined {
  try {
    return canonical(parseJsonOrYaml(text, mayBeYaml), (same) => same) as Json;
  } catch {
    return undefined;
  }
}
