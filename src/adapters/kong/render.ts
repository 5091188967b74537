import { createHash, hash } from 'node:crypto';
import { SECTIONS, type Entity, type Fragment, type Plan, type Section } from '../../model/plan.ts';
import type { Rendering } from '../../model/ports/kong.ts';
import { isSealed, type Json, type Sealed, type SealedJson, type Unsealer } from '../../model/sealed.ts';
import type { Shard } from '../../model/table.ts';
import { markerEntities, type Placed } from './marker.ts';

export const NOT_RENDERED: Rendering = { hash: '', marker: '', bytes: 0 };

export type Fill = (sealed: Sealed) => Json;

const FORMAT_VERSION = '3.0';
const MARKER_LENGTH = 16;
/** That of Kong's own hashes. */
export const HASH_LENGTH = 32;

export function markerOf(digest: string): string {
  return digest.slice(0, MARKER_LENGTH);
}

/** Replaces each handle. Filled values are not searched again, so one secret cannot pull in another. */
export function filled(value: SealedJson, fill: Fill): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (isSealed(value)) return fill(value);
  if (Array.isArray(value)) return value.map((item: SealedJson) => filled(item, fill));
  const entries: [string, Json][] = [];
  for (const [key, child] of Object.entries(value)) if (child !== undefined) entries.push([key, filled(child, fill)]);
  return Object.fromEntries(entries);
}

/** In the order in which each section lists them. The marker's entities follow. */
export function entitiesOf(plan: Plan): Entity[] {
  return [...plan.config, ...plan.targets].flat().flatMap((fragment) => fragment.entities);
}

/**
 * The configuration as data, with `fill`'s answer in place of each handle. The marker is left out unless it is given,
 * as it is made from the real values.
 */
export function renderDocument(plan: Plan, fill: Fill, marker?: string): Record<string, Json> {
  const entities = [...entitiesOf(plan), ...(marker === undefined ? [] : markerEntities(plan.profile, marker))];
  const document: Record<string, Json> = { _format_version: FORMAT_VERSION };
  for (const section of SECTIONS) {
    const bodies = entities.filter((entity) => entity.section === section).map(({ body }) => filled(body, fill));
    if (bodies.length > 0) document[section] = bodies;
  }
  return document;
}

interface Serialised {
  /** Each entity is preceded by a comma. */
  readonly sections: ReadonlyMap<Section, Buffer>;
  readonly digest: Buffer;
}

function serialise(entities: readonly Placed[], fill: Fill): Serialised {
  const texts = new Map<Section, string>();
  for (const { section, body } of entities) {
    texts.set(section, `${texts.get(section) ?? ''},${JSON.stringify(filled(body, fill))}`);
  }
  const sections = new Map<Section, Buffer>();
  const digest = createHash('sha256');
  for (const section of SECTIONS) {
    const text = texts.get(section);
    if (text === undefined) continue;
    // Not from the shared pool, where one small buffer would keep its neighbours alive.
    const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(text));
    bytes.write(text);
    sections.set(section, bytes);
    digest.update(section).update(bytes);
  }
  return { sections, digest: digest.digest() };
}

function chunksOf(parts: readonly Serialised[]): Buffer[] {
  const chunks: Buffer[] = [Buffer.from(`{"_format_version":"${FORMAT_VERSION}"`)];
  for (const section of SECTIONS) {
    const [first, ...rest] = parts.map((part) => part.sections.get(section)).filter((bytes) => bytes !== undefined);
    if (first) chunks.push(Buffer.from(`,"${section}":[`), first.subarray(1), ...rest, Buffer.from(']'));
  }
  return [...chunks, Buffer.from('}')];
}

/** The bytes of a plan. */
export interface Payload {
  readonly chunks: readonly Buffer[];
  /** The hash of a node that has been given the plan by deltas. It costs only what changed in the plan. */
  readonly digest: string;
  /** For a whole post. It hashes every byte the first time, so a post asks for it only once the bytes have left. */
  rendering(): Rendering;
}

/** Serialises each shard once, however many plans and nodes share it. */
export class Renderer {
  readonly #fill: Fill;
  readonly #shards = new WeakMap<Shard<Fragment>, Serialised>();
  readonly #payloads = new WeakMap<Plan, Payload>();
  #serialisedShards = 0;

  constructor(unsealer: Unsealer) {
    this.#fill = (sealed) => unsealer.open(sealed);
  }

  get serialisedShards(): number {
    return this.#serialisedShards;
  }

  /** What a node of the plan's profile reports once it has the plan. */
  renderingOf(plan: Plan): Rendering {
    const payload = this.payloadOf(plan);
    const { digest } = payload;
    return plan.profile.takesDeltas ? { hash: digest, marker: markerOf(digest), bytes: 0 } : payload.rendering();
  }

  payloadOf(plan: Plan): Payload {
    const payload = this.#payloads.get(plan) ?? this.#assemble(plan);
    this.#payloads.set(plan, payload);
    return payload;
  }

  #assemble({ config, targets, profile }: Plan): Payload {
    const parts = [...config, ...targets].filter((shard) => shard.length > 0).map((shard) => this.#serialise(shard));
    const digests = Buffer.concat(parts.flatMap((part) => (part.sections.size > 0 ? part.digest : [])));
    const digest = hash('sha256', digests).slice(0, HASH_LENGTH);
    const marker = markerOf(digest);

    let chunks: Buffer[] | undefined;
    let rendering: Rendering | undefined;
    const allChunks = (): Buffer[] =>
      (chunks ??= chunksOf([...parts, serialise(markerEntities(profile, marker), this.#fill)]));
    return {
      digest,
      get chunks() {
        return allChunks();
      },
      rendering: () =>
        (rendering ??= {
          hash: allChunks()
            .reduce((md5, chunk) => md5.update(chunk), createHash('md5'))
            .digest('hex'),
          marker,
          bytes: allChunks().reduce((sum, chunk) => sum + chunk.length, 0),
        }),
    };
  }

  #serialise(shard: Shard<Fragment>): Serialised {
    let part = this.#shards.get(shard);
    if (!part) {
      const entities = shard.flatMap((fragment) => fragment.entities);
      this.#shards.set(shard, (part = serialise(entities, this.#fill)));
      this.#serialisedShards++;
    }
    return part;
  }
}
