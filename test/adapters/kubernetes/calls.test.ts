import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { describe, expect, it, onTestFinished } from 'vitest';
import { UnsupportedKindLister } from '../../../src/adapters/kubernetes/unsupported-kind-lister.ts';
import { TokenBucket } from '../../../src/adapters/kubernetes/token-bucket.ts';
import { UNSUPPORTED_KINDS } from '../../../src/adapters/unsupported-kinds.ts';
import { listAll, never, secret } from '../../support/cluster-contract.ts';
import { stallDuring } from '../../support/stall.ts';
import { mockServer, page, reply } from './mock-server.ts';

const lease = { resource: 'Lease', namespace: 'kong', name: 'leader' } as const;
const named = (name: string) => ({ metadata: { namespace: 'kong', name } });
const agreeable = () => mockServer((_, response) => reply(response, 200, page([], { name: 'x' })));

describe('failures', () => {
  it('name the fields of a refused object, never their values', async () => {
    const causes = [{ reason: 'FieldValueInvalid', field: 'data[key]', message: 'Invalid value: "hunter2"' }];
    const status = { reason: 'Invalid', message: 'hunter2', details: { causes } };
    const server = await mockServer(({ method }, response) => reply(response, method === 'POST' ? 422 : 403, status));
    const port = server.client();
    expect(await port.create('Secret', secret('kong', 'ledger'), never)).toEqual({
      ok: false,
      reason: 'error',
      message: 'create secrets kong/ledger: 422 Invalid (data[key] FieldValueInvalid)',
    });
    expect(JSON.stringify(await port.update('Secret', secret('kong', 'ledger'), never))).not.toContain('hunter2');
  });

  it('tell a request that may have landed from one that was never sent', async () => {
    const server = await mockServer(({ method }, response) => method === 'PUT' && response.destroy());
    expect(await server.client({ timeouts: { requestMs: 1500 } }).get(lease, never)).toMatchObject({
      reason: 'timeout',
    });
    expect(await server.client().update('Lease', named('leader'), never)).toMatchObject({ reason: 'interrupted' });
    const distrustful = server.client({ cluster: { 'certificate-authority': undefined } });
    expect(await distrustful.get(lease, never)).toMatchObject({
      reason: 'unreachable',
      message: expect.stringContaining('certificate'),
    });
    server.stop();
    expect(await server.client().get(lease, never)).toMatchObject({ reason: 'unreachable' });
  });

  it('are not made of a stall of our own process', async () => {
    const port = (await agreeable()).client({ timeouts: { requestMs: 1500 } });
    expect(await stallDuring(1600, () => port.get(lease, never))).toMatchObject({ ok: true });
  });

  it('take a 404 for absence only when it names the object', async () => {
    const server = await mockServer(({ path }, response) =>
      reply(response, 404, { reason: 'NotFound', details: path.endsWith('/gone') ? { name: 'gone' } : {} }),
    );
    const reasonFor = (name: string) => server.client().updateStatus('HTTPRoute', named(name), never);
    expect(await reasonFor('gone')).toMatchObject({ reason: 'not-found' });
    expect(await reasonFor('present')).toMatchObject({ reason: 'error' });
  });

  it('do not cost the connection', async () => {
    const server = await mockServer((_, response) => reply(response, 409));
    const port = server.client();
    for (let i = 0; i < 3; i++)
      expect(await port.update('Lease', named('leader'), never)).toMatchObject({ reason: 'conflict' });
    expect(server.counts.connections).toBe(1);
  });
});

describe('the rate limit', () => {
  it('allows a burst, then spaces calls out', () => {
    const bucket = new TokenBucket(10, 2);
    expect([0, 0, 0, 0].map((now) => bucket.reserve(now))).toEqual([0, 0, 100, 200]);
    bucket.refund();
    expect([100, 9000, 9000, 9000].map((now) => bucket.reserve(now))).toEqual([100, 0, 0, 100]);
  });

  it('holds back writes, but not reads or Leases', async () => {
    const server = await agreeable();
    const port = server.client({ qps: 0.01, burst: 1, timeouts: { requestMs: 300_000 } });
    expect(await port.create('Event', named('first'), never)).toMatchObject({ ok: true });
    const waiting = port.create('Event', named('second'), never);
    expect(await port.create('Event', named('third'), never)).toMatchObject({ reason: 'throttled' });

    expect(await port.update('Lease', named('leader'), never)).toMatchObject({ ok: true });
    await listAll(port, { resource: 'Service' });
    port.close();
    expect(await waiting).toMatchObject({ reason: 'interrupted' });
    expect(server.requests.map(({ method }) => method)).toEqual(['POST', 'PUT', 'GET']);
  });
});

describe('credentials', () => {
  it('follow a rotated token file at once', async () => {
    const server = await agreeable();
    server.folder.write('token', 'first\n');
    const port = server.client({ user: { tokenFile: 'token' } });
    await port.get(lease, never);
    server.folder.write('token', 'second\n');
    await port.get(lease, never);
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer first', 'Bearer second']);
  });

  it.each([undefined, '2999-01-01T00:00:00Z'])(
    'come from one run of a plugin, until the server refuses them (expiry: %s)',
    async (expiry) => {
      const server = await mockServer((_, response) => reply(response, server.requests.length === 3 ? 401 : 404));
      const script = `console.log(JSON.stringify({ status: { token: 't' + process.pid, expirationTimestamp: ${JSON.stringify(expiry)} } }))`;
      const port = server.client({ user: { exec: { command: process.execPath, args: ['-e', script] } } });
      await Promise.all([port.get(lease, never), port.get(lease, never)]);
      expect(await port.get(lease, never)).toMatchObject({
        reason: 'error',
        message: 'get leases kong/leader: 401 Unauthorized',
      });
      await port.get(lease, never);
      const tokens = server.requests.map(({ headers }) => headers.authorization);
      expect(tokens.map((token) => token === tokens[0])).toEqual([true, true, true, false]);
    },
  );

  it('come from a new run once they have expired', async () => {
    const server = await agreeable();
    const script = `console.log(JSON.stringify({ status: { token: process.env.STEM + process.pid, expirationTimestamp: '2001-01-01T00:00:00Z' } }))`;
    const exec = { command: process.execPath, args: ['-e', script], env: [{ name: 'STEM', value: 'mine' }] };
    const port = server.client({ user: { exec } });
    await port.get(lease, never);
    await port.get(lease, never);
    const [first, second] = server.requests.map(({ headers }) => headers.authorization);
    expect(first).toMatch(/^Bearer mine\d+$/);
    expect(second).not.toBe(first);
  });

  it('are not quoted when a plugin prints them wrongly', async () => {
    const server = await agreeable();
    const port = server.client({ user: { exec: { command: process.execPath, args: ['-p', '"hunter2"'] } } });
    expect(await port.get(lease, never)).toMatchObject({
      reason: 'unreachable',
      message: `get leases kong/leader: no credentials from ${process.execPath}: unexpected output`,
    });
  });
});

it("goes through the kubeconfig's proxy, and keeps the server's path", async () => {
  const server = await agreeable();
  const tunnels: unknown[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(`https://${request.url}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(new URL(server.url).port), '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());

  const proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const port = server.client({ cluster: { 'proxy-url': proxyUrl, server: `${server.url}/clusters/one/` } });
  expect(await port.get(lease, never)).toMatchObject({ ok: true });
  expect(tunnels).toEqual([server.url]);
  expect(server.requests[0]?.path).toBe('/clusters/one/apis/coordination.k8s.io/v1/namespaces/kong/leases/leader');
});

it('counts the objects of an unsupported kind past the first page', async () => {
  const server = await mockServer(({ query }, response) =>
    reply(response, 200, query['continue'] ? page(['b']) : page(['a'], { continue: 'more' })),
  );
  const lister = new UnsupportedKindLister({ kubeconfig: server.kubeconfig() });
  onTestFinished(() => lister.close());
  expect(await lister.list(UNSUPPORTED_KINDS.TCPIngress, undefined, never)).toEqual({
    ok: true,
    objects: [{ name: 'a' }, { name: 'b' }],
  });
});
