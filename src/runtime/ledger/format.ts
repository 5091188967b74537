import { gunzipSync, gzipSync } from 'node:zlib';
import { z } from 'zod';
import { keyOf } from '../../model/keys.ts';
import { ALL_KINDS } from '../../model/kinds.ts';
import type { LedgerRecord } from '../../model/ledger.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Json } from '../../model/sealed.ts';
import { objectKeySchema as key } from '../../streams/index.ts';

/** Raise it for any change that an earlier release would misread, and go on reading the formats before it. */
export const FORMAT = 1;

export const RECORD_KEY = 'record.json';
export const RETAINED_KEY = 'retained.json.gz';
export const PAUSE_KEY = 'pause.json.gz';
export const HISTORY_KEY = 'history.json.gz';

/** The API server takes 1 MiB of data in a Secret or ConfigMap. */
export const MAX_STORED_BYTES = 900 * 1024;
const MAX_UNPACKED_BYTES = 32 * 1024 * 1024;

/** No `problem` quotes what was read, which may be secret. */
export type Reading<T> =
  { readonly state: 'read'; readonly value: T } | { readonly state: 'damaged' | 'newer'; readonly problem: string };

const recordSchema: z.ZodType<LedgerRecord> = z.object({
  quarantine: z.array(
    z.object({
      key,
      fingerprint: z.string(),
      signature: z.string(),
      objections: z.array(z.object({ field: z.string().optional(), message: z.string() })),
      parts: z.array(z.string()),
      mayConflict: z.boolean(),
      conflictsWith: z.array(z.object({ key, version: z.string() })).optional(),
    }),
  ),
  globals: z.array(key),
  settling: z.array(z.object({ key, until: z.number(), waiting: z.literal(true).optional() })),
});

/** Checks only the common fields. Translation checks the rest, where a fault affects that object alone. */
const anyObject = z.looseObject({
  kind: z.enum(ALL_KINDS),
  apiVersion: z.string(),
  namespace: z.string(),
  name: z.string(),
  uid: z.string(),
  generation: z.number(),
  createdAt: z.string(),
  version: z.string(),
  labels: z.record(z.string(), z.string()),
  annotations: z.record(z.string(), z.string()),
});

const secretValue = z.object({ sealed: z.looseObject({ $plain: z.string() }), shape: z.string() });
const secret = anyObject.extend({
  kind: z.literal('Secret'),
  content: z.looseObject({ values: z.record(z.string(), secretValue) }),
});

/** A handle from another process could never be opened. */
function hasHandle(value: unknown): boolean {
  return JSON.stringify(value).includes('"$sealed":"');
}

const retainedSchema = z.object({
  retained: z.array(
    z
      .object({ key, object: anyObject, secrets: z.array(secret), fingerprint: z.string() })
      .refine((version) => version.key === keyOf(version.object) && !hasHandle(version)),
  ),
});

const pauseSchema = z.object({
  reason: z.string(),
  originals: z.array(
    z
      .object({ key, object: anyObject.optional() })
      .refine((original) => (!original.object || original.key === keyOf(original.object)) && !hasHandle(original)),
  ),
});

const numbered = { number: z.int().min(0), at: z.number() };
const historySchema = z.object({
  items: z.array(
    z.union([
      z.object({ ...numbered, reason: z.string() }),
      z
        .object({
          ...numbered,
          key,
          object: anyObject.optional(),
          servedAt: z.number().optional(),
          origin: z.enum(['paused', 'order']).optional(),
          first: z.literal(true).optional(),
        })
        .refine(({ key: own, object }) => !object || (own === keyOf(object) && !hasHandle(object))),
    ]),
  ),
});

function read<T>(raw: RawObject, name: string, decode: (data: string) => string, schema: z.ZodType): Reading<T> {
  const data = (raw['data'] as Record<string, unknown> | null | undefined)?.[name];
  if (typeof data !== 'string') return { state: 'damaged', problem: `it has no key ${name}` };
  let document: unknown;
  try {
    document = JSON.parse(decode(data));
  } catch {
    return { state: 'damaged', problem: `${name} cannot be decoded` };
  }
  const versioned = z.looseObject({ format: z.int().min(1) }).safeParse(document);
  if (!versioned.success) return { state: 'damaged', problem: `${name} names no format` };
  const { format, ...content } = versioned.data;
  if (format > FORMAT) return { state: 'newer', problem: `it has format ${format}, and this release reads ${FORMAT}` };
  const [issue] = schema.safeParse(content).error?.issues ?? [];
  if (issue) return { state: 'damaged', problem: `${name} is invalid at ${issue.path.slice(0, 3).join('.')}` };
  // As written, not as zod orders it: key order counts in digests.
  return { state: 'read', value: content as T };
}

export function readRecord(configMap: RawObject): Reading<LedgerRecord> {
  return read(configMap, RECORD_KEY, (text) => text, recordSchema);
}

function unpack(base64: string): string {
  return gunzipSync(Buffer.from(base64, 'base64'), { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
}

/** The retained versions, unsealed. */
export function readRetained(raw: RawObject): Reading<{ readonly retained: readonly Json[] }> {
  return read(raw, RETAINED_KEY, unpack, retainedSchema);
}

/** The objects, unsealed. */
export function readPause(raw: RawObject): Reading<{ readonly reason: string; readonly originals: readonly Json[] }> {
  return read(raw, PAUSE_KEY, unpack, pauseSchema);
}

/** One page of the history, unsealed. */
export function readHistory(raw: RawObject): Reading<{ readonly items: readonly Json[] }> {
  return read(raw, HISTORY_KEY, unpack, historySchema);
}

export function writeRecord(record: LedgerRecord): string {
  return JSON.stringify({ format: FORMAT, ...record });
}

export interface Packed {
  /** Base64, as a Secret holds it. */
  readonly data: string;
  readonly kept: readonly Json[];
  /** What reading `data` gives. */
  readonly document: object;
}

/** Keeps as many as fit, from the front. An item that is too large by itself is skipped. */
function packSome(items: readonly Json[], documentOf: (kept: readonly Json[]) => object): Packed {
  const pack = (kept: readonly Json[]): string | undefined => {
    const plain = Buffer.from(JSON.stringify({ format: FORMAT, ...documentOf(kept) }));
    const packed = plain.length <= MAX_UNPACKED_BYTES ? gzipSync(plain) : undefined;
    return packed && packed.length <= MAX_STORED_BYTES ? packed.toString('base64') : undefined;
  };
  const whole = pack(items);
  if (whole) return { data: whole, kept: items, document: documentOf(items) };
  const candidates = items.filter((item) => pack([item]));
  let [fitting, tooMany] = [0, candidates.length + 1];
  while (tooMany - fitting > 1) {
    const middle = (fitting + tooMany) >> 1;
    if (pack(candidates.slice(0, middle))) fitting = middle;
    else tooMany = middle;
  }
  return packSome(candidates.slice(0, fitting), documentOf);
}

export function writeRetained(versions: readonly Json[]): Packed {
  return packSome(versions, (retained) => ({ retained }));
}

export function writeHistory(page: readonly Json[]): Packed {
  return packSome(page, (items) => ({ items }));
}
