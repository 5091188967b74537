import { expect } from 'vitest';
import { uuid5 } from '../../src/model/digest.ts';
import type { Kind } from '../../src/model/kinds.ts';
import type { Plan } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { keyOfRaw } from '../../src/streams/metadata.ts';
import { entitiesOf, START } from '../support/compile.ts';
import type { CompileBench } from '../support/compile.ts';

const UID_NAMESPACE = '00000000-0000-0000-0000-000000000000';

/** Gives manifests what an API server would. Objects are as old as the order in which they first appear. */
export class Registry {
  readonly #seen = new Map<string, { position: number; generation: number }>();

  admit(manifest: RawObject): RawObject {
    const key = keyOfRaw(manifest.kind as Kind, manifest);
    const { position, generation } = this.#seen.get(key) ?? { position: this.#seen.size, generation: 0 };
    this.#seen.set(key, { position, generation: generation + 1 });
    const metadata = {
      uid: uuid5(UID_NAMESPACE, key),
      generation: generation + 1,
      resourceVersion: String(generation + 1),
      creationTimestamp: new Date(START - 86_400_000 + position * 1000).toISOString(),
      ...manifest.metadata,
    };
    return { ...manifest, metadata };
  }
}

const UNIQUE = ['username', 'custom_id', 'key', 'client_id', 'instance_name'];
const REFERENCES = ['service', 'route', 'upstream', 'consumer', 'certificate', 'client_certificate'];

/** Duplicates and dangling references make Kong refuse everything, often without naming a culprit. */
export function expectSound(plan: Plan): void {
  const entities = entitiesOf(plan);
  const ids = new Set(entities.map(({ body }) => body.id));
  const claims = entities.flatMap(({ section, body }) => [
    body.id,
    ...UNIQUE.filter((field) => section !== 'certificates' && body[field]).map((field) =>
      JSON.stringify([section, field, body[field]]),
    ),
    ...(section === 'plugins' ? [JSON.stringify([body['name'], ...REFERENCES.map((field) => body[field])])] : []),
    ...(['routes', 'services', 'upstreams', 'snis'].includes(section) ? [JSON.stringify([section, body['name']])] : []),
  ]);
  expect(claims.filter((claim, index) => claims.indexOf(claim) < index)).toEqual([]);
  const references = entities.flatMap(({ body }) => REFERENCES.flatMap((field) => body[field] ?? []));
  expect(references.filter((id) => !ids.has(id as string))).toEqual([]);
  for (const { body } of entities.filter(({ section }) => section === 'routes')) {
    expect(body['protocols']).toEqual(expect.arrayContaining([expect.any(String)]));
    // Kong on arm64 keeps 31 bits, and the marker has the highest.
    expect(body['priority'] ?? 0).toSatisfy((priority: number) => priority >= 0 && priority < 2 ** 31 - 1);
  }
}

/** A fragment filed under another key than its own would never leave the plan. */
export function expectFiledByKey({ compiler }: CompileBench): void {
  const filed = compiler.translation.config.flatMap((fragments) => [...fragments.entries()]);
  const misfiled = filed.filter(([key, lowered]) => Object.values(lowered).some((fragment) => fragment.key !== key));
  expect(misfiled.map(([key]) => key)).toEqual([]);
}
