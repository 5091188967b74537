import { createPrivateKey, webcrypto } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { createSecureContext } from 'node:tls';
import * as x509 from '@peculiar/x509';
import { expect, it } from 'vitest';
import { makeCertificate, type KeyPair } from '../support/certificates.ts';
import { plugin, route, rule } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { caBundle, recorder, tlsPolicy } from './extensions.ts';
import { emptyStage, settled } from './stage.ts';

const ID = 'spiffe://test/api';
const [uri, hostname] = [
  (uri: string) => ({ type: 'URI', uri }),
  (hostname: string) => ({ type: 'Hostname', hostname }),
];

/** For `api.test`, and for `ID`. */
async function withUri(issuer: KeyPair): Promise<KeyPair> {
  const { cert, key } = await makeCertificate({ names: ['api.test'] });
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const der = createPrivateKey(issuer.key).export({ type: 'pkcs8', format: 'der' });
  const signed = await x509.X509CertificateGenerator.create({
    subject: 'CN=api',
    issuer: new x509.X509Certificate(issuer.cert).subjectName,
    publicKey: new x509.X509Certificate(cert).publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', der, algorithm, false, ['sign']),
    signingAlgorithm: algorithm,
    extensions: [
      new x509.SubjectAlternativeNameExtension([
        { type: 'dns', value: 'api.test' },
        { type: 'url', value: ID },
      ]),
    ],
  });
  return { cert: signed.toString('pem'), key };
}

it('verifies a backend by the names of its policy before it sends a request, and keeps Host', async (context) => {
  needRealKong(context);
  const [ca, otherCa] = [
    await makeCertificate({ names: ['ca'], ca: true }),
    await makeCertificate({ names: ['ca'], ca: true }),
  ];
  const [good, forged] = [await withUri(ca), await withUri(otherCa)];
  const cases: Record<string, [passes: boolean, KeyPair, serverName: string, names?: object[]]> = {
    plain: [true, good, 'api.test'],
    'by-uri': [true, good, 'api.test', [uri('spiffe://test/other'), uri(ID)]],
    'by-hostname': [true, good, 'front.test', [hostname('api.test')]],
    'other-name': [false, good, 'other.test'],
    'other-uri': [false, good, 'api.test', [uri(`${ID}/more`)]],
    'other-hostname': [false, good, 'api.test', [hostname('other.test')]],
    'other-ca': [false, forged, 'api.test'],
    'other-ca-by-uri': [false, forged, 'api.test', [uri(ID)]],
  };
  const world = await emptyStage([caBundle('ca', ca.cert)]);
  const seen = new Map<string, Awaited<ReturnType<typeof recorder>>>();
  for (const [name, [, tls, serverName, names]] of Object.entries(cases)) {
    // A retry by status takes another way through Kong.
    const retried = { ...rule({ path: `/retried/${name}`, backend: name }), retry: { codes: [503], attempts: 1 } };
    const rules = [rule({ path: `/${name}`, backend: name }), retried];
    world.cluster.apply([route(name, { rules }), tlsPolicy(name, serverName, names)]);
    const answer = (response: ServerResponse, all: unknown[]) =>
      response.writeHead(all.length === 2 ? 503 : 200, { connection: 'close' }).end();
    seen.set(name, await recorder(world, name, { tls, answer }));
  }
  let presented = good;
  world.cluster.apply([route('renewed', { backend: 'renewed' }), tlsPolicy('renewed', 'api.test', [uri(ID)])]);
  const renewed = await recorder(world, 'renewed', {
    tls: { SNICallback: (_, use) => use(null, createSecureContext(presented)) },
    answer: (response) => response.writeHead(200, { connection: 'close' }).end(),
  });
  await world.addTestPod({ flavor: 'expressions', workers: 1, companion: true });
  await settled(await world.addReplica());

  for (const [name, [passes]] of Object.entries(cases)) {
    for (const path of [`/${name}`, `/retried/${name}`]) {
      const [reply] = await world.ask(path, { host: 'shop.test' });
      expect([path, reply?.status]).toEqual([path, passes ? 200 : 502]);
    }
    const sent = seen.get(name)?.map(({ headers, serverName }) => `${headers.host} ${String(serverName)}`);
    expect([name, sent]).toEqual([name, passes ? Array(3).fill('shop.test api.test') : []]);
  }

  const status = async () => (await world.ask('/renewed'))[0]?.status;
  expect(await status()).toBe(200);
  // Only the certificate that passed is trusted, and not the endpoint.
  presented = forged;
  expect([await status(), await status(), renewed.length]).toEqual([502, 502, 1]);
  presented = good;
  expect(await status()).toBe(200);
  presented = await withUri(ca);
  await status();
  expect(await status()).toBe(200);
});

it('stock Kong verifies a backend when a plugin has it buffer the response too', async (context) => {
  needRealKong(context);
  const ca = await makeCertificate({ names: ['ca'], ca: true });
  const buffering = plugin('buffer', 'pre-function', {
    config: { access: ['kong.service.request.enable_buffering()'] },
  });
  const world = await emptyStage([caBundle('ca', ca.cert), buffering]);
  for (const [name, issuer] of [
    ['good', ca],
    ['forged', undefined],
  ] as const) {
    world.cluster.apply([route(name, { backend: name, plugins: 'buffer' }), tlsPolicy(name, 'api.test')]);
    await recorder(world, name, { tls: await makeCertificate({ names: ['api.test'], issuer }) });
  }
  await world.addTestPod({ flavor: 'expressions', workers: 1, companion: false });
  await settled(await world.addReplica({ flags: { 'trusted-namespaces': 'default' } }));
  const replies = await Promise.all(['/good', '/forged'].map((path) => world.ask(path)));
  expect(replies.flat().map(({ status }) => status)).toEqual([200, 502]);
});
