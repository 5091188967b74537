import { KeyObject, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:tls';
import * as x509 from '@peculiar/x509';
import { expect, it } from 'vitest';
import { makeCertificate, type KeyPair } from '../support/certificates.ts';
import { gateway, tlsSecret } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { statusOf } from './extensions.ts';
import { holds, stage } from './stage.ts';

async function rsaPair(name: string): Promise<KeyPair> {
  const publicExponent = new Uint8Array([1, 0, 1]);
  const signingAlgorithm = { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256', modulusLength: 2048, publicExponent };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const cert = await x509.X509CertificateGenerator.createSelfSigned({ name: `CN=${name}`, keys, signingAlgorithm });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { cert: cert.toString('pem'), key: key.toString() };
}

async function staged() {
  const tls = { certificateRefs: [{ name: 'ecdsa' }, { name: 'rsa' }] };
  const listeners = [{ name: 'https', port: 443, protocol: 'HTTPS', hostname: 'shop.test', tls }];
  const objects = [
    { ...gateway(), spec: { gatewayClassName: 'kong', listeners } },
    tlsSecret('ecdsa', await makeCertificate({ names: ['ecdsa'] })),
    tlsSecret('rsa', await rsaPair('rsa')),
  ];
  return stage({ objects });
}

it('the gateway takes both certificates', async () => {
  const { daemon } = await staged();
  const listed = await fetch(`${daemon.urls.inspector}/debug/config/successful`);
  expect(await listed.text()).toContain('cert_alt');
  expect(holds(daemon)).toEqual({});
});

it('presents the certificate that the client can use, and follows the second Secret', async (context) => {
  needRealKong(context);
  const { world, cluster } = await staged();
  const port = Number(new URL(world.pods[0]!.gateway.proxyTlsUrl ?? '').port);
  async function shownFor(sigalgs: string): Promise<unknown> {
    const socket = connect({ host: '127.0.0.1', port, servername: 'shop.test', rejectUnauthorized: false, sigalgs });
    try {
      await once(socket, 'secureConnect');
      return socket.getPeerCertificate().subject.CN;
    } catch {
      return undefined;
    } finally {
      socket.destroy();
    }
  }
  const shown = async () => [await shownFor('ecdsa_secp256r1_sha256'), await shownFor('rsa_pss_rsae_sha256')];

  expect(await shown()).toEqual(['ecdsa', 'rsa']);
  cluster.apply(tlsSecret('rsa', await rsaPair('renewed')));
  await expect.poll(shown, { timeout: 10_000 }).toEqual(['ecdsa', 'renewed']);
  cluster.apply(tlsSecret('rsa', await makeCertificate({ names: ['alike'] })));
  await expect.poll(shown, { timeout: 10_000 }).toEqual(['ecdsa', undefined]);
  await expect.poll(() => statusOf(world, 'Gateway', 'edge'), { timeout: 10_000 }).toContain('the same type of key');
});
