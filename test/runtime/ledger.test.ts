import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { keyOf } from '../../src/model/keys.ts';
import type { LedgerRecord, SavedLedger } from '../../src/model/ledger.ts';
import type { ObjectSnapshot, FetchedSecret } from '../../src/model/overlay.ts';
import { readObject } from '../../src/streams/index.ts';
import { makeCertificate } from '../support/certificates.ts';
import { Rig, watchOf } from './rig.ts';

const NAME = { namespace: 'kong', name: 'lockstep-ledger' };

const RECORD: LedgerRecord = {
  quarantine: [
    {
      key: 'KongPlugin/shop/auth',
      fingerprint: 'uid-auth@2',
      signature: '3.9.3',
      objections: [{ field: 'config.realms', message: 'unknown field' }],
      parts: ['*'],
      mayConflict: false,
    },
  ],
  globals: ['KongClusterPlugin//metrics'],
  settling: [{ key: 'HTTPRoute/shop/cart', until: 1_750_000_000_000 }],
};

function snapshotOf({ vault }: Rig, name: string, realm = 'a realm'): ObjectSnapshot {
  const metadata = { namespace: 'shop', name, uid: `uid-${name}`, resourceVersion: '7' };
  const plugin = { apiVersion: 'configuration.konghq.com/v1', kind: 'KongPlugin', plugin: 'key-auth' };
  const configPatches = [{ path: '/key', valueFrom: { secretKeyRef: { name, key: 'key' } } }];
  const object = readObject({ ...plugin, metadata, config: { realm }, configPatches }, vault);
  const secret = readObject({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { key: 'hunter2' } }, vault);
  return { key: keyOf(object), object, secrets: [secret as FetchedSecret], fingerprint: `uid-${name}@1` };
}

const save = (rig: Rig) => rig.ask({ type: 'save-ledger', fleet: 'default', place: NAME });
const written = ({ cluster }: Rig) => cluster.writes.splice(0).map(({ verb, resource }) => `${verb} ${resource}`);

async function load(rig: Rig): Promise<SavedLedger> {
  for (const resource of ['ConfigMap', 'Secret'] as const) {
    await rig.ask({ type: 'list', watch: watchOf({ resource, ...NAME }, 'ledger') });
  }
  const [record, retained] = rig.seen('ledger').slice(-2);
  return { ...record?.saved, ...retained?.saved };
}

function plant(rig: Rig, record: string, retained: string): void {
  const packed = gzipSync(retained).toString('base64');
  rig.cluster.apply([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: NAME, data: { 'record.json': record } },
    { apiVersion: 'v1', kind: 'Secret', metadata: NAME, data: { 'retained.json.gz': packed } },
  ]);
}

const noise = (seed: string, bytes: number) =>
  createHash('shake128', { outputLength: bytes }).update(seed).digest('base64');

describe('the ledger', () => {
  it('comes back in another process, sealed by that one', async () => {
    const leader = new Rig();
    leader.ledger = { record: RECORD, retained: [snapshotOf(leader, 'auth')] };
    expect(await save(leader)).toEqual({ ok: true, unsaved: [] });
    expect(written(leader)).toEqual(['create Secret', 'create ConfigMap']);

    const standby = new Rig({ cluster: leader.cluster });
    const saved = await load(standby);
    expect(standby.vault.size).toBe(2);
    expect(saved).toEqual({ record: RECORD, retained: [snapshotOf(standby, 'auth')] });
    standby.ledger = saved as Required<SavedLedger>;
    await save(standby);
    expect(written(standby)).toEqual([]);
  });

  it('opens what was saved in format 1', async () => {
    const rig = new Rig();
    rig.cluster.apply(JSON.parse(readFileSync(new URL('fixtures/ledger-format-1.json', import.meta.url), 'utf8')));
    const { record, retained } = await load(rig);
    expect(record).toEqual(RECORD);
    expect(retained).toMatchObject([
      {
        key: 'KongPlugin/shop/auth',
        fingerprint: 'uid-auth@1',
        object: { plugin: 'key-auth', config: { realm: rig.vault.seal('a realm') } },
        secrets: [{ content: { values: { key: { sealed: rig.vault.seal('hunter2') } } } }],
      },
    ]);
  });

  const from = (namespace: string, key: string) => ({ secretKeyRef: { namespace, name: 'shared', key } });
  it.each([
    ['KongPlugin', { configFrom: from('shop', 'a') }, { shop: ['a'] }],
    [
      'KongClusterPlugin',
      { configPatches: [from('shop', 'a'), from('bank', 'b')].map((valueFrom) => ({ path: '/x', valueFrom })) },
      { shop: ['a'], bank: ['b'] },
    ],
  ])('saves only the keys that a retained %s uses', async (kind, fields, used) => {
    const rig = new Rig();
    const { cert } = await makeCertificate({ names: ['ca.test'], ca: true });
    const object = readObject(
      { kind, metadata: { namespace: 'shop', name: 'auth' }, plugin: 'acl', ...fields },
      rig.vault,
    );
    const secrets = Object.keys(used).map((namespace) => {
      const stringData = { a: `${namespace}-a`, b: `${namespace}-b`, other: 'hunter2', 'ca.crt': cert };
      return readObject(
        { kind: 'Secret', metadata: { namespace, name: 'shared' }, stringData },
        rig.vault,
      ) as FetchedSecret;
    });
    rig.ledger = { record: RECORD, retained: [{ key: keyOf(object), object, secrets, fingerprint: 'f' }] };
    await save(rig);

    const data = rig.cluster.all('Secret')[0]!['data'] as Record<string, string>;
    const stored = gunzipSync(Buffer.from(data['retained.json.gz']!, 'base64')).toString();
    expect(stored).not.toMatch(/hunter2|CERTIFICATE|shop-b|bank-a/);
    const [loaded] = (await load(rig)).retained!;
    const keys = loaded!.secrets.map(({ namespace, content }) => [namespace, Object.keys(content.values)]);
    expect(Object.fromEntries(keys)).toEqual(used);
    expect(rig.vault.open(loaded!.secrets[0]!.content.values['a']!.sealed)).toBe('shop-a');
  });

  it('has no Secret until something is retained, and empties it afterwards', async () => {
    const rig = new Rig();
    await save(rig);
    expect(written(rig)).toEqual(['create ConfigMap']);
    for (const retained of [[snapshotOf(rig, 'auth')], [], []]) {
      rig.ledger = { ...rig.ledger, retained };
      await save(rig);
    }
    expect(written(rig)).toEqual(['create Secret', 'update Secret']);
    expect((await load(rig)).retained).toEqual([]);
  });

  it.each([
    ['forbidden', 1],
    ['timeout', 0],
  ] as const)('when the Secret fails as %s, says so and saves %i record', async (reason, records) => {
    const rig = new Rig();
    rig.cluster.intercept = ({ verb, resource }) =>
      verb === 'create' && resource === 'Secret' ? failure(reason, 'no') : undefined;
    rig.ledger = { record: RECORD, retained: [snapshotOf(rig, 'auth')] };
    expect(await save(rig)).toMatchObject({ ok: false, reason });
    expect(rig.cluster.all('ConfigMap')).toHaveLength(records);
  });

  it('names what does not fit, and keeps the most needed', async () => {
    const rig = new Rig();
    const sizes = { giant: 1_000_000, a: 400_000, b: 400_000, c: 400_000 };
    const retained = Object.entries(sizes).map(([name, bytes]) => snapshotOf(rig, name, noise(name, bytes)));
    rig.ledger = { record: RECORD, retained };
    expect(await save(rig)).toEqual({ ok: true, unsaved: ['KongPlugin/shop/giant', 'KongPlugin/shop/c'] });
    expect((await load(rig)).retained?.map(({ object }) => object.name)).toEqual(['a', 'b']);
  });

  describe('with more quarantined plugins than a ConfigMap can describe', () => {
    const errors = Array.from({ length: 8 }, (_, i) => ({ field: `config.field${i}`, message: noise(`${i}`, 150) }));

    async function saveBroken(count: number) {
      const rig = new Rig();
      const quarantine = Array.from({ length: count }, (_, i) => ({
        ...RECORD.quarantine[0]!,
        key: `KongPlugin/shop/broken-${i}` as const,
        fingerprint: `${noise(`${i}`, 27)}@0123456789abcdef`,
        objections: errors,
      }));
      rig.ledger = { record: { ...RECORD, quarantine }, retained: [] };
      const result = await save(rig);
      expect(
        Buffer.byteLength(JSON.stringify(rig.cluster.all('ConfigMap')[0]!['data']).replaceAll('\\"', '"')),
      ).toBeLessThan(2 ** 20);
      await save(rig);
      expect(written(rig)).toEqual(['create ConfigMap']);
      return { result, quarantine, record: (await load(rig)).record! };
    }

    it.each([
      [100, errors],
      [1000, [errors[0]]],
      [2500, [{ field: 'config.field0', message: `${errors[0]!.message.slice(0, 120)}…` }]],
      [4000, [{ message: 'rejected by Kong' }]],
    ])('keeps all of %i, with as much detail as fits', async (count, objections) => {
      const { result, quarantine, record } = await saveBroken(count);
      expect(result).toEqual({ ok: true, unsaved: [] });
      expect(record).toEqual({ ...RECORD, quarantine: quarantine.map((entry) => ({ ...entry, objections })) });
    });

    it('then names the entries that it leaves out, and keeps global plugins and settle times', async () => {
      const { result, quarantine, record } = await saveBroken(6000);
      expect(record).toMatchObject({ globals: RECORD.globals, settling: RECORD.settling });
      expect(record.quarantine.length).toBeGreaterThan(4000);
      expect(result).toEqual({ ok: true, unsaved: quarantine.slice(record.quarantine.length).map(({ key }) => key) });
    });
  });

  it('reads as no part when absent or deleted', async () => {
    const rig = new Rig();
    await rig.follow(watchOf({ resource: 'ConfigMap', ...NAME }, 'ledger'));
    await save(rig);
    rig.cluster.remove('ConfigMap', NAME.namespace, NAME.name);
    expect(rig.seen('ledger').map(({ saved }) => saved)).toEqual([{}, { record: rig.ledger.record }, {}]);
    expect(rig.logs).toEqual([]);
  });

  it.each(['hunter2 {', 'null', '{"format":1,"retained":["hunter2"],"globals":["hunter2"]}'])(
    'ignores the damage %s with one line for each part, and replaces it',
    async (text) => {
      const rig = new Rig();
      plant(rig, text, text);
      expect([await load(rig), await load(rig)]).toEqual([{}, {}]);
      await save(rig);
      expect(rig.logs.map(({ msg }) => msg.split(':')[0])).toEqual([
        "Ignoring the ledger's ConfigMap kong/lockstep-ledger",
        "Ignoring the ledger's Secret kong/lockstep-ledger",
      ]);
      expect(JSON.stringify(rig.logs)).not.toContain('hunter2');
      expect(await load(rig)).toEqual(rig.ledger);
    },
  );

  it('ignores a snapshot with a handle that no vault could open', async () => {
    const rig = new Rig();
    plant(rig, '{}', JSON.stringify({ format: 1, retained: [{ ...snapshotOf(rig, 'auth'), secrets: [] }] }));
    expect(await load(rig)).toEqual({});
  });

  it('ignores a newer format, and does not overwrite it', async () => {
    const rig = new Rig();
    plant(rig, '{"format":2}', '{"format":2}');
    expect(await load(rig)).toEqual({});
    rig.ledger = { record: RECORD, retained: [snapshotOf(rig, 'auth')] };
    expect(await save(rig)).toEqual({ ok: true, unsaved: ['KongPlugin/shop/auth'] });
    expect(written(rig)).toEqual([]);
    expect(rig.logs.map(({ msg }) => msg.includes('format 2'))).toEqual([true, true]);
  });
});
