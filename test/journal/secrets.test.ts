import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { answer, expectHolds, settled, stage } from '../scenarios/stage.ts';
import { makeCertificate } from '../support/certificates.ts';
import { clusterPlugin, consumerWithKey, gateway, plugin, route, secret, tlsSecret } from '../support/manifests.ts';
import { newFolder, removeFolders } from './terminal.ts';

afterAll(removeFolders);

const MARKER = 'Zq9marker4Zq9marker4Zq9';

/** Plain, in hex, hashed, and in base64 wherever in a longer text it starts. */
function formsOf(text: string): string[] {
  const base64 = [0, 1, 2].map((skip) => Buffer.from(text.slice(skip, skip + 18)).toString('base64'));
  const hashes = ['md5', 'sha1', 'sha256'].map((algorithm) => hash(algorithm, text).slice(0, 12));
  return [text, text.toLowerCase(), Buffer.from(text).toString('hex'), ...base64, ...hashes];
}

/** As `kubectl apply` leaves it, and for a Secret with an annotation of its own. */
function annotated(object: RawObject): RawObject {
  const annotations = {
    ...(object.metadata['annotations'] as object),
    'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(object),
    ...(object.kind === 'Secret' && { note: MARKER, 'konghq.com/note': MARKER }),
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

it.each(['0', '32'])('no journal holds a secret, plain or encoded (--vet-limit=%s)', async (vetLimit) => {
  const pair = await makeCertificate({ names: ['shop.test'] });
  const fromSecret = (name: string, key: string) => ({ secretKeyRef: { name, key } });
  const objects = [
    gateway({ 'shop.test': 'tls' }),
    tlsSecret('tls', pair),
    ...consumerWithKey('alice', MARKER),
    secret('whole', { config: JSON.stringify({ realm: MARKER }), patch: JSON.stringify(MARKER) }),
    secret('unused', { password: MARKER }),
    plugin('auth', 'key-auth', { configFrom: fromSecret('whole', 'config') }),
    plugin('limit', 'rate-limiting', { config: { minute: 1000, error_message: MARKER } }),
    plugin('fence', 'ip-restriction', {
      config: { deny: ['::1'] },
      configPatches: [{ path: '/message', valueFrom: fromSecret('whole', 'patch') }],
    }),
    clusterPlugin('brand', 'response-transformer', { config: { add: { headers: [`x-brand:${MARKER}`] } } }, true),
    route('shop', { plugins: 'auth,limit,fence' }),
  ].map(annotated);
  const folder = newFolder();
  const flags = { 'journal-dir': folder, 'vet-limit': vetLimit, 'kong-admin-token': MARKER };
  const { world, cluster, daemon } = await stage({ objects, flags });
  expect(await answer(world, '/shop', { apikey: MARKER })).toBe('web');

  // Kong's refusals and our own checks both have the value at hand, and the ledger keeps the versions before.
  const broken = [
    plugin('limit', 'rate-limiting', { config: { minute: MARKER, policy: MARKER } }),
    plugin('fence', 'ip-restriction', { config: { deny: [MARKER] } }),
    secret('whole', { config: `{"realm": "${MARKER}` }),
  ];
  cluster.apply(broken.map(annotated));
  const retained = Object.fromEntries(
    ['auth', 'limit', 'fence'].map((name) => [`KongPlugin/default/${name}`, 'retained']),
  );
  await expectHolds(daemon, retained);
  cluster.apply([...consumerWithKey('bob', MARKER), tlsSecret('tls', { ...pair, key: MARKER })].map(annotated));
  await expect.poll(() => daemon.fleet().holds.length, { timeout: 30_000 }).toBeGreaterThan(3);
  await settled(daemon);
  const downloads = [(await daemon.get('/api/journal')).body];

  const next = await daemon.restart();
  await settled(next);
  expect(next.inputs.some((input) => input.type === 'ledger' && input.saved.retained?.length)).toBe(true);
  downloads.push((await next.get('/api/journal')).body);
  await next.stop();

  const journals = [...downloads, ...readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))];
  expect(journals).toHaveLength(4);
  const forms = [MARKER, pair.key.split('\n')[2]!].flatMap(formsOf);
  for (const journal of journals) {
    expect(journal).toContain('Secret/default/alice-key');
    expect(journal.split('\n').filter((line) => forms.some((form) => line.includes(form)))).toEqual([]);
  }
});
