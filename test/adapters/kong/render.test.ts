import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderDocument } from '../../../src/adapters/kong/index.ts';
import { Renderer } from '../../../src/adapters/kong/render.ts';
import { SECTIONS, type Plan } from '../../../src/model/plan.ts';
import { EMPTY_TABLE } from '../../../src/model/table.ts';
import { Vault } from '../../../src/streams/index.ts';
import { entity, planOf, PROFILE, vault, withFragments } from './support.ts';

const bytesOf = (plan: Plan, from = vault) => Buffer.concat(new Renderer(from).payloadOf(plan).chunks);
const markerOf = (plan: Plan) => new Renderer(vault).payloadOf(plan).rendering().marker;

describe('rendering', () => {
  it('writes the document as JSON, whose MD5 is the hash', () => {
    const entities = fc.array(fc.tuple(fc.constantFrom(...SECTIONS), fc.string({ unit: 'grapheme' })), {
      maxLength: 4,
    });
    const table = fc.dictionary(fc.string(), entities).map((rows) => {
      const fragments = Object.entries(rows).map(([key, row]) => [
        key,
        row.map(([section, text]) => entity(section, key, { text, secret: vault.seal(text), unset: undefined })),
      ]);
      return withFragments(EMPTY_TABLE, Object.fromEntries(fragments));
    });
    fc.assert(
      fc.property(table, table, (config, targets) => {
        const plan = { profile: PROFILE, config, targets };
        const bytes = bytesOf(plan);
        const { hash, marker, bytes: length } = new Renderer(vault).payloadOf(plan).rendering();
        expect(bytes.toString()).toBe(JSON.stringify(renderDocument(plan, (sealed) => vault.open(sealed), marker)));
        expect([hash, length]).toEqual([createHash('md5').update(bytes).digest('hex'), bytes.length]);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it('depends on secret values, and not on their handles', () => {
    const keyed = (from: Vault, key: string) => planOf([entity('keyauth_credentials', 'k', { key: from.seal(key) })]);
    const other = new Vault(Buffer.from('another key'));
    expect(bytesOf(keyed(other, 'one'), other)).toEqual(bytesOf(keyed(vault, 'one')));
    expect(markerOf(keyed(vault, 'one'))).not.toBe(markerOf(keyed(vault, 'two')));
  });

  it('gives a change of targets a new marker', () => {
    const plan = planOf([]);
    const targets = withFragments(EMPTY_TABLE, { pool: [entity('targets', 't')] });
    expect(markerOf({ ...plan, targets })).not.toBe(markerOf(plan));
  });

  it('does not open a handle that a secret spells out', () => {
    const forged = { ...vault.seal(JSON.stringify(vault.seal('PLANTED'))), as: 'parsed' } as const;
    expect(bytesOf(planOf([entity('plugins', 'p', { config: forged })])).toString()).not.toContain('PLANTED');
  });

  it('serialises one shard for one change to 10,000 routes, and shares the rest', () => {
    const routes = Array.from({ length: 10_000 }, (_, i) => [`r${i}`, [entity('routes', `r${i}`)]]);
    const plan = { ...planOf([]), config: withFragments(EMPTY_TABLE, Object.fromEntries(routes)) };
    const renderer = new Renderer(vault);
    const before = renderer.payloadOf(plan);
    const count = renderer.serialisedShards;
    expect(renderer.payloadOf(plan).rendering()).toBe(before.rendering());

    const config = withFragments(plan.config, { r7: [entity('routes', 'r7', { paths: ['/new'] })] });
    const after = renderer.payloadOf({ ...plan, config });
    expect(renderer.serialisedShards).toBe(count + 1);
    expect(after.chunks.filter((chunk) => before.chunks.includes(chunk)).length).toBeGreaterThan(250);
  });

  it('leaves out empty sections, and plugins that the node lacks or cannot run', () => {
    const read = (plugins: string[]) => JSON.parse(bytesOf(planOf([], { ...PROFILE, lua: false, plugins })).toString());
    expect(Object.keys(read([]))).toEqual(['_format_version', 'routes']);
    expect(read(['pre-function', 'request-termination']).plugins).toMatchObject([{ name: 'request-termination' }]);
  });

  it('redacts a dump', () => {
    const plan = planOf([entity('certificates', 'c', { key: vault.seal('PLANTED') })]);
    expect(renderDocument(plan, () => 'hidden')).toMatchObject({ certificates: [{ key: 'hidden' }] });
  });
});
