import { createHash, hash } from 'node:crypto';
import { groupBy } from '../../model/group.ts';
import { memoised } from '../../model/memoised.ts';
import { SECTIONS, type Entity, type Fragment, type Plan, type Section } from '../../model/plan.ts';
import type { Rendering } from '../../model/ports/kong.ts';
import { isSealed, type Json, type Sealed, type SealedJson, type Unsealer } from '../../model/sealed.ts';
import type { Shard, Table } from '../../model/table.ts';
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

/** By section. Each entity is preceded by a comma. */
type Serialised = ReadonlyMap<Section, Buffer>;

function serialise(entities: readonly Placed[], fill: Fill): Serialised {
  const sections = new Map<Section, Buffer>();
  for (const [section, all] of groupBy(entities, (entity) => entity.section)) {
    const text = all.map(({ body }) => `,${JSON.stringify(filled(body, fill))}`).join('');
    // Not from the shared pool, where one small buffer would keep its neighbours alive.
    const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(text));
    bytes.write(text);
    sections.set(section, bytes);
  }
  return sections;
}

/** Of the filled entities, so that every replica finds the same. It costs only the fragments that are new. */
function planDigests(fill: Fill): (plan: Plan) => string {
  const ofText = (text: string): string => text && hash('sha256', text).slice(0, HASH_LENGTH);
  const ofFragment = memoised(({ entities }: Fragment) =>
    ofText(entities.map(({ section, body }) => section + JSON.stringify(filled(body, fill))).join('')),
  );
  const ofShard = memoised((shard: Shard<Fragment>) => ofText(shard.map(ofFragment).join('')));
  const ofTable = memoised((table: Table<Fragment>) => ofText(table.map(ofShard).join('')));
  return ({ config, targets }) => ofText(`${ofTable(config)}/${ofTable(targets)}`);
}

function chunksOf(parts: readonly Serialised[]): Buffer[] {
  const chunks: Buffer[] = [Buffer.from(`{"_format_version":"${FORMAT_VERSION}"`)];
  for (const section of SECTIONS) {
    const [first, ...rest] = parts.map((part) => part.get(section)).filter((bytes) => bytes !== undefined);
    if (first) chunks.push(Buffer.from(`,"${section}":[`), first.subarray(1), ...rest, Buffer.from(']'));
  }
  return [...chunks, Buffer.from('}')];
}

/** The bytes of a whole post. */
export interface Payload {
  readonly chunks: readonly Buffer[];
  /** It hashes every byte the first time, so a post asks for it only once the bytes have left. */
  rendering(): Rendering;
}

/** Serialises each shard once, however many plans and nodes share it. */
export class Renderer {
  /** The hash of a node that has been given the plan by deltas. */
  readonly digestOf: (plan: Plan) => string;
  readonly payloadOf = memoised((plan: Plan) => this.#assemble(plan));
  readonly #fill: Fill;
  #serialisedShards = 0;

  readonly #serialise = memoised((shard: Shard<Fragment>) => {
    this.#serialisedShards++;
    const entities = shard.flatMap((fragment) => fragment.entities);
    return serialise(entities, this.#fill);
  });

  constructor(unsealer: Unsealer) {
    this.#fill = (sealed) => unsealer.open(sealed);
    this.digestOf = planDigests(this.#fill);
  }

  get serialisedShards(): number {
    return this.#serialisedShards;
  }

  /** What a node of the plan's profile reports once it has the plan. */
  renderingOf(plan: Plan): Rendering {
    if (!plan.profile.takesDeltas) return this.payloadOf(plan).rendering();
    const digest = this.digestOf(plan);
    return { hash: digest, marker: markerOf(digest), bytes: 0 };
  }

  #assemble(plan: Plan): Payload {
    const marker = markerOf(this.digestOf(plan));
    const parts = [...plan.config, ...plan.targets].filter((shard) => shard.length > 0).map(this.#serialise);
    const chunks = chunksOf([...parts, serialise(markerEntities(plan.profile, marker), this.#fill)]);
    let rendering: Rendering | undefined;
    return {
      chunks,
      rendering: () =>
        (rendering ??= {
          hash: chunks.reduce((md5, chunk) => md5.update(chunk), createHash('md5')).digest('hex'),
          marker,
          bytes: chunks.reduce((sum, chunk) => sum + chunk.length, 0),
        }),
    };
  }
}
