import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { connect, createServer } from 'node:tls';
import { describe, expect, it } from 'vitest';
import type { Tls } from '../../src/runtime/certificates/generations.ts';
import { Issuer } from '../../src/runtime/certificates/issuer.ts';
import { MemoryCluster } from '../../src/sandbox/cluster/index.ts';
import { scratch } from '../adapters/files/scratch.ts';
import { makeCertificate } from '../support/certificates.ts';
import { until, World } from '../support/daemon.ts';

const YEAR_MS = 365 * 86_400_000;
const ADMIN_NAME = 'pod.edge-admin.kong.svc';
const OPTIONS = {
  namespace: 'kong',
  release: 'edge',
  adminService: { namespace: 'kong', name: 'edge-admin' },
  webhook: true,
};

const decode = (text: string) => Buffer.from(text, 'base64').toString();

/** Whether each side accepts the other. */
async function canTalk(client: Tls | undefined, server: Tls, servername = ADMIN_NAME): Promise<boolean> {
  const listener = createServer({ ...server, requestCert: true }, (socket) => socket.end('yes'));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const socket = connect({ ...client, servername, host: '127.0.0.1', port: (listener.address() as AddressInfo).port });
  const answer = await socket.toArray().catch(() => []);
  listener.close();
  return answer.join() === 'yes';
}

function install() {
  const cluster = new MemoryCluster();
  const deployment = (): any => cluster.read('Deployment', 'kong', 'edge-gateway');
  cluster.apply([
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { namespace: 'kong', name: 'edge-gateway' },
      spec: { template: { metadata: { labels: { app: 'kong' } }, spec: {} } },
    },
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'lockstep.kong.edge' },
      webhooks: [{ name: 'objects', clientConfig: { service: { name: 'edge-webhook' } } }],
    },
  ]);
  const issuer = new Issuer(OPTIONS);
  let now = Date.now();
  const mounted = (): Tls => {
    const { data } = cluster.read('Secret', 'kong', 'edge-gateway-tls') as any;
    return { cert: decode(data['tls.crt']), key: decode(data['tls.key']), ca: decode(data['ca.crt']) };
  };
  return {
    cluster,
    issuer,
    mounted,
    restartMark: () => deployment().spec.template.metadata.annotations?.['lockstep.internal/certificates'],
    caBundle: () =>
      decode(
        (cluster.read('ValidatingWebhookConfiguration', '', 'lockstep.kong.edge') as any).webhooks[0].clientConfig
          .caBundle,
      ),
    /** Each comes a minute after the one before. */
    step: ({ years = 0, by = issuer } = {}) =>
      by.reconcile(cluster.port(), (now += 60_000) + years * YEAR_MS, new AbortController().signal),
    /** Ends a rollout, and gives what the new pods have read. */
    roll: (): Tls => {
      const { generation: observedGeneration } = deployment().metadata;
      cluster.apply({
        ...deployment(),
        status: { observedGeneration, replicas: 2, updatedReplicas: 2, readyReplicas: 2 },
      });
      return mounted();
    },
  };
}

describe('issued certificates', () => {
  it('serve the Admin API and the webhook, restart nothing at first, and then cause no write', async () => {
    const { cluster, issuer, step, roll, restartMark, caBundle } = install();
    await step();
    const pod = roll();
    expect(await canTalk(issuer.tls, pod)).toBe(true);
    expect(await canTalk({ ...issuer.tls!, ca: caBundle() }, issuer.tls!, 'edge-webhook.kong.svc')).toBe(true);
    expect(restartMark()).toBeUndefined();
    const { length } = cluster.writes;
    const other = new Issuer(OPTIONS);
    expect([await step({ years: 6 }), await step({ by: other })]).toEqual(Array(2).fill({ settled: true, done: [] }));
    expect([cluster.writes.length, other.tls]).toEqual([length, issuer.tls]);
  });

  it('do not let one gateway configure another', async () => {
    const { step, roll } = install();
    await step();
    expect(await canTalk(roll(), roll())).toBe(false);
  });

  it.for(['age', 'deleting the Secret'])(
    'are renewed by %s, and every running gateway stays in reach',
    async (cause) => {
      const { cluster, issuer, step, roll, restartMark } = install();
      await step();
      const [first, oldClient] = [roll(), issuer.tls];
      const later = { years: cause === 'age' ? 7 : 0 };
      if (cause !== 'age') cluster.remove('Secret', 'kong', 'edge-controller-tls');

      await step(later);
      expect([roll(), restartMark()], 'until every replica trusts the new CA').toEqual([first, undefined]);
      await step(later);
      const firstMark = restartMark();
      expect(firstMark).toBeDefined();
      expect(await step(later), 'while the pods are being replaced').toEqual({ settled: false, done: [] });
      const second = roll();
      expect(second.cert).not.toBe(first.cert);
      expect([await canTalk(issuer.tls, first), await canTalk(issuer.tls, second)]).toEqual([true, true]);

      await step(later);
      await step(later);
      expect(restartMark()).not.toBe(firstMark);
      const third = roll();
      expect([await canTalk(issuer.tls, second), await canTalk(issuer.tls, third)]).toEqual([true, true]);
      expect(await canTalk({ ...oldClient!, ca: third.ca }, third)).toBe(false);
      expect(await step(later)).toEqual({ settled: true, done: [] });
    },
  );

  it('go on from two Secrets that are there already, with the CAs that were added to them', async () => {
    const { cluster, issuer, step, roll, mounted, restartMark } = install();
    const [ca, tenants] = await Promise.all(
      ['ca', 'tenants'].map((name) => makeCertificate({ names: [name], ca: true })),
    );
    for (const [side, trusted] of [
      ['gateway', ca!.cert],
      ['controller', ca!.cert + tenants!.cert],
    ]) {
      const { cert, key } = await makeCertificate({ names: [ADMIN_NAME], issuer: ca });
      const data = { 'tls.crt': btoa(cert), 'tls.key': btoa(key), 'ca.crt': btoa(trusted!) };
      cluster.apply({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { namespace: 'kong', name: `edge-${side}-tls` },
        data,
      });
    }
    const pod = roll();
    await step();
    expect([mounted(), restartMark(), await canTalk(issuer.tls, pod)]).toEqual([pod, undefined, true]);
    expect(issuer.tls?.ca).toContain(tenants!.cert);
  });

  it("come back as they were when the gateways' Secret is deleted", async () => {
    const { cluster, step, roll, mounted, restartMark } = install();
    await step();
    const pod = roll();
    cluster.remove('Secret', 'kong', 'edge-gateway-tls');
    await step({ by: new Issuer(OPTIONS) });
    expect([mounted(), restartMark()]).toEqual([pod, undefined]);
  });

  it.for(['are lost while no replica runs', 'have expired'])(
    'are replaced, with the pods, if they %s',
    async (cause) => {
      const { cluster, step, roll, restartMark } = install();
      await step();
      roll();
      if (cause !== 'have expired') cluster.remove('Secret', 'kong', 'edge-controller-tls');
      const next = new Issuer(OPTIONS);
      await step({ by: next, years: cause === 'have expired' ? 11 : 0 });
      expect([restartMark(), await canTalk(next.tls, roll())]).toEqual([expect.any(String), true]);
    },
  );

  it("restart the pods that have read an earlier installation's, though none is Ready", async () => {
    const { cluster, step, restartMark } = install();
    await step();
    cluster.remove('Secret', 'kong', 'edge-controller-tls');
    await step({ by: new Issuer(OPTIONS) });
    expect(restartMark()).toBeDefined();
  });

  it('are the same for two replicas that start at once', async () => {
    const { issuer, step, roll } = install();
    const other = new Issuer(OPTIONS);
    await Promise.allSettled([step(), step({ by: other })]);
    await Promise.all([step(), step({ by: other })]);
    expect([await canTalk(issuer.tls, roll()), other.tls]).toEqual([true, issuer.tls]);
  });

  it('are left alone when what is saved is damaged, and the error quotes none of it', async () => {
    const { cluster, step } = install();
    await step();
    const secret = cluster.read('Secret', 'kong', 'edge-controller-tls') as any;
    cluster.apply({ ...secret, data: { ...secret.data, 'issued.json': btoa('{"key": hush') } });
    await expect(step()).rejects.toThrow(
      /^issued.json in the Secret edge-controller-tls is damaged: delete that Secret$/,
    );
  });
});

it("the Admin API's TLS files are read again when they change, unless they have turned bad", async () => {
  const [ca, stranger] = await Promise.all(
    ['ca', 'stranger'].map((name) => makeCertificate({ names: [name], ca: true })),
  );
  const [server, client] = await Promise.all(
    [ca, ca].map((issuer) => makeCertificate({ names: ['127.0.0.1'], issuer })),
  );
  const files = scratch({ ca: stranger!.cert, cert: stranger!.cert, key: stranger!.key });
  const world = new World();
  const { adminUrl } = await world.addGateway({ adminTls: { ...server, clientCa: ca!.cert } });
  const daemon = await world.addReplica({
    flags: {
      'kong-admin-url': adminUrl,
      'kong-admin-tls-skip-verify': 'false',
      'kong-admin-ca-cert-file': files.path('ca'),
      'kong-admin-tls-client-cert-file': files.path('cert'),
      'kong-admin-tls-client-key-file': files.path('key'),
    },
  });
  const gateway = () => daemon.fleet().gateways[0];
  await until('a refusal', () => gateway()?.lastError?.message.includes('certificate'));
  for (const [name, text] of Object.entries({ ca: ca!.cert, ...client })) files.write(name, text);
  await until('the gateway to serve', () => gateway()?.activity === 'serving');

  files.write('key', stranger!.key);
  await until('a warning', () => daemon.logs.some(({ msg }) => /old TLS files stay.*does not match/.test(String(msg))));
  const { length } = daemon.requests('probe');
  await until('further probes', () => daemon.requests('probe').length > length + 2);
  expect(gateway()).toMatchObject({ state: 'ready', activity: 'serving' });
});
