import { Agent, get, type RequestOptions } from 'node:https';
import { describe, expect, it } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { makeCertificate } from '../support/certificates.ts';
import { freePorts } from '../support/gateway.ts';
import { gateway, ingress, route, tlsSecret } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { caBundle, statusOf } from './extensions.ts';
import { emptyStage, settled } from './stage.ts';

const CLOSED = 'ECONNRESET';

function ask(port: number, options: RequestOptions = {}): Promise<number | string | undefined> {
  const usual = { servername: 'a.shop.test', headers: { host: 'a.shop.test' }, path: '/app', agent: false };
  return new Promise((resolve) => {
    get({ host: '127.0.0.1', port, rejectUnauthorized: false, ...usual, ...options }, (response) =>
      response.resume().on('end', () => resolve(response.statusCode)),
    ).on('error', (error: NodeJS.ErrnoException) => resolve(error.code));
  });
}

/** Validates on 443, and on 8443 does not. */
function validating(validation?: object): RawObject {
  const tls = { certificateRefs: [{ name: 'shop' }] };
  const listeners = [443, 8443].map((port) => ({
    name: `p${port}`,
    port,
    protocol: 'HTTPS',
    hostname: '*.shop.test',
    tls,
  }));
  const frontend = { default: { validation }, perPort: [{ port: 8443, tls: {} }] };
  return { ...gateway(), spec: { gatewayClassName: 'kong', listeners, tls: { frontend } } };
}

describe.each(['expressions', 'traditional'] as const)('under %s', (flavor) => {
  it('a listener admits only the clients that its CAs have signed', async (context) => {
    needRealKong(context);
    const [ca, otherCa] = [
      await makeCertificate({ names: ['ca'], ca: true }),
      await makeCertificate({ names: ['ca'], ca: true }),
    ];
    const intermediate = await makeCertificate({ names: ['intermediate'], ca: true, issuer: ca });
    const leaf = await makeCertificate({ names: ['alice'], issuer: intermediate });
    const alice = { key: leaf.key, cert: leaf.cert + intermediate.cert };
    const stranger = await makeCertificate({ names: ['alice'], issuer: otherCa });
    const expired = await makeCertificate({ names: ['bob'], issuer: ca, notAfter: new Date(Date.now() - 60_000) });
    const server = await makeCertificate({ names: ['server'], issuer: ca, serverOnly: true });

    const world = await emptyStage([
      validating(),
      route('app'),
      caBundle('ca', ca.cert),
      tlsSecret('shop', await makeCertificate({ names: ['*.shop.test'] })),
      tlsSecret('blog', await makeCertificate({ names: ['blog.test'] })),
      ingress('blog', { host: 'blog.test', tls: 'blog' }),
    ]);
    const [open = 0] = await freePorts(1);
    const env = { KONG_TRUSTED_IPS: '127.0.0.1' };
    const pod = await world.addTestPod({ flavor, workers: 2, companion: true, secondTlsPort: open, env });
    const strict = Number(new URL(pod.gateway.proxyTlsUrl).port);
    const ports = [
      { name: 'strict', port: 443, targetPort: strict },
      { name: 'open', port: 8443, targetPort: open },
    ];
    const metadata = { namespace: 'kong', name: 'proxy' };
    world.cluster.apply({ apiVersion: 'v1', kind: 'Service', metadata, spec: { clusterIP: '127.0.0.1', ports } });
    const daemon = await world.addReplica({ flags: { 'publish-service': 'kong/proxy' } });
    await settled(daemon);
    async function apply(object: RawObject): Promise<void> {
      const { revision } = daemon.fleet();
      world.cluster.apply(object);
      await expect.poll(() => daemon.fleet().revision, { timeout: 10_000 }).not.toEqual(revision);
      await settled(daemon);
    }

    // These agents resume sessions.
    const [anonymous, known] = [new Agent(), new Agent(alice)];
    for (const agent of [anonymous, known]) expect(await ask(strict, { agent })).toBe(200);

    const caCertificateRefs = [{ group: '', kind: 'ConfigMap', name: 'ca' }];
    await apply(validating({ caCertificateRefs }));
    for (const _ of [1, 2, 3]) {
      expect(await ask(strict, { agent: known })).toBe(200);
      expect(await ask(strict, { agent: anonymous })).toBe(CLOSED);
    }
    for (const pair of [stranger, expired, server, leaf]) expect(await ask(strict, pair)).toBe(CLOSED);
    expect(await ask(open)).toBe(200);

    expect(await ask(strict, { servername: 'blog.test' })).toBe(421);
    expect(await ask(strict, { servername: '' })).toBe(CLOSED);
    expect(await ask(strict, { headers: { host: 'a.shop.test:8443' } })).toBe(CLOSED);
    const [plain] = await world.ask('/app', { host: 'a.shop.test', 'x-forwarded-proto': 'https' });
    expect(plain?.status).toBe(404);
    expect(await ask(strict, { servername: 'blog.test', headers: { host: 'blog.test' }, path: '/blog' })).toBe(200);

    // New workers find the configuration in the store.
    await pod.gateway.kong?.('reload');
    for (const _ of [1, 2, 3]) {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      expect(await ask(strict, alice)).toBe(200);
    }

    const kept = new Agent({ ...alice, keepAlive: true });
    expect(await ask(strict, { agent: kept })).toBe(200);
    await apply(caBundle('ca', otherCa.cert));
    expect([await ask(strict, { agent: kept }), await ask(strict, stranger)]).toEqual([CLOSED, 200]);

    await apply(validating({ caCertificateRefs, mode: 'AllowInsecureFallback' }));
    expect([await ask(strict), await ask(strict, alice)]).toEqual([200, 200]);

    await apply(validating({ caCertificateRefs: [{ ...caCertificateRefs[0], name: 'absent' }] }));
    await expect.poll(() => statusOf(world, 'Gateway', 'edge')).toContain('NoValidCACertificate');
    expect([await ask(strict, stranger), await ask(open)]).toEqual([404, 200]);
  });
});
