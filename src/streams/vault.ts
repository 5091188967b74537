import { createHmac } from 'node:crypto';
import type { SecretValue } from '../model/objects/index.ts';
import { forEachSealed, isSealed, SIZE_STEP, type Json, type Sealed, type Unsealer } from '../model/sealed.ts';
import { traitsOf } from '../model/traits.ts';
import { isRecord, parseText } from './plain-data.ts';

function shapeOf(text: string, parsed: Json | undefined): SecretValue['shape'] {
  if (text.trim() === '') return 'empty';
  if (parsed === undefined) return 'unparsable';
  if (parsed === null) return 'null';
  return Array.isArray(parsed) ? 'array' : (typeof parsed as 'object' | 'string' | 'number' | 'boolean');
}

/** Holds the secret texts that handles stand for. */
export class Vault implements Unsealer {
  readonly #key: Uint8Array;
  readonly #texts = new Map<string, string>();
  /** Cached, because a plugin's configuration is filled in once for each route that it is on. */
  readonly #parsed = new Map<string, Json>();
  /** Sealed since the last prune, and so perhaps still on their way to the core. */
  readonly #recent = new Set<string>();
  readonly #pins = new Set<() => unknown>();

  constructor(key: Uint8Array) {
    this.#key = key;
  }

  get size(): number {
    return this.#texts.size;
  }

  /** `parsed` is the text as JSON or YAML, where it may be filled in as that. */
  seal(text: string, parsed?: Json): Sealed {
    // UTF-8 would give all lone surrogates the same bytes.
    const handle = createHmac('sha256', this.#key).update(text, 'utf16le').digest().toString('base64url', 0, 18);
    this.#texts.set(handle, text);
    this.#recent.add(handle);
    const readings = parsed === undefined ? [text] : [text, parsed];
    const traits = [...new Set(readings.flatMap((reading) => [...traitsOf(reading)]))];
    const bytes = Math.max(...readings.map((reading) => Buffer.byteLength(JSON.stringify(reading))));
    return {
      $sealed: handle,
      ...(traits.length > 0 && { traits }),
      ...(bytes > SIZE_STEP && { size: Math.ceil(bytes / SIZE_STEP) * SIZE_STEP }),
    };
  }

  /** Seals one value of a Secret. */
  sealValue(text: string, mayBeYaml?: boolean): SecretValue {
    const parsed = parseText(text, mayBeYaml);
    return { sealed: this.seal(text, parsed), shape: shapeOf(text, parsed) };
  }

  open({ $sealed: handle, as, prefix = '' }: Sealed): Json {
    const text = this.#texts.get(handle);
    if (text === undefined) throw new Error('a sealed value is not in the vault');
    if (as === undefined) return prefix + text;
    if (as === 'list') return text.split(',').flatMap((item) => item.trim() || []);
    const parsed = this.#parsed.get(handle) ?? parseText(text, true);
    if (parsed === undefined) throw new Error('a sealed value is neither JSON nor YAML');
    this.#parsed.set(handle, parsed);
    return parsed;
  }

  /** Keeps `prune` from dropping the handles in whatever `data` returns, until the returned function is called. */
  pin(data: () => unknown): () => void {
    this.#pins.add(data);
    return () => void this.#pins.delete(data);
  }

  /** Forgets each value whose `$sealed` is not in `live`, unless it was sealed since the previous prune. */
  prune(live: ReadonlySet<string>): void {
    for (const data of this.#pins) forEachSealed(data(), (pinned) => this.#recent.add(pinned.$sealed));
    for (const handle of this.#texts.keys()) {
      if (!live.has(handle) && !this.#recent.has(handle)) this.#texts.delete(handle);
    }
    this.#recent.clear();
    this.#parsed.clear();
  }
}

function replaceDeep(value: unknown, replace: (record: Record<string, unknown>) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => replaceDeep(item, replace));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return replace(value) ?? Object.fromEntries(entries.map(([key, child]) => [key, replaceDeep(child, replace)]));
}

/** Swaps each handle for `{ $plain, as? }`, which another process can take back. The result is secret. */
export function unsealDeep(value: unknown, unsealer: Unsealer): Json {
  return replaceDeep(value, (record) =>
    isSealed(record)
      ? { $plain: unsealer.open({ $sealed: record.$sealed }), ...(record.as && { as: record.as }) }
      : undefined,
  ) as Json;
}

/** Undoes `unsealDeep`. What the core may know of each text is worked out anew. */
export function resealDeep(json: Json, vault: Vault): unknown {
  return replaceDeep(json, ({ $plain: text, as, sealed, shape }) => {
    if (shape && isRecord(sealed) && typeof sealed['$plain'] === 'string') return vault.sealValue(sealed['$plain']);
    if (typeof text !== 'string') return undefined;
    return { ...vault.seal(text), ...((as === 'parsed' || as === 'list') && { as }) };
  });
}
