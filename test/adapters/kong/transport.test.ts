import { createHash } from 'node:crypto';
import { getEventListeners, once } from 'node:events';
import { buffer, json } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { makeCertificate } from '../../support/certificates.ts';
import { stallDuring } from '../../support/stall.ts';
import { adminFor, answer, closedPort, entity, never, planOf, serve } from './support.ts';

const FLAT = { flatten: true };
const healthy = answer(200, { configuration_hash: 'abc' });
const large = () => planOf([entity('routes', 'large', { name: 'x'.repeat(20_000_000) })]);

describe('calls', () => {
  it('posts the bytes it hashed, with the token', async () => {
    let seen: unknown;
    const node = await serve((request, response) => {
      void buffer(request).then((body) => {
        const { 'content-type': type, 'kong-admin-token': token } = request.headers;
        seen = [request.url, type, token, createHash('md5').update(body).digest('hex')];
        response.writeHead(201).end('{}');
      });
    });
    const admin = adminFor({ headers: { 'Kong-Admin-Token': 'token' } });
    const posted = await admin.post({ url: `${node.url}/admin/` }, large(), FLAT, never);
    expect(posted).toMatchObject({ verdict: 'loaded' });
    expect(seen).toEqual(['/admin/config?check_hash=1&flatten_errors=1', 'text/yaml', 'token', posted.rendering.hash]);
  });

  it('keeps one connection, and nothing after close', async () => {
    const node = await serve(healthy);
    const admin = adminFor();
    const { signal } = new AbortController();
    for (let i = 0; i < 20; i++) expect(await admin.status(node, signal)).toEqual({ ok: true, hash: 'abc' });
    expect([node.connections, getEventListeners(signal, 'abort')]).toEqual([1, []]);
    admin.close();
    await expect.poll(promisify(node.server.getConnections.bind(node.server)), { timeout: 20_000 }).toBe(0);
  });

  it('never fails for a kept connection that has gone stale', async () => {
    const used = new WeakSet();
    const node = await serve((request, response) => {
      if (used.has(request.socket)) return void request.socket.resetAndDestroy();
      used.add(request.socket);
      answer(request.method === 'POST' ? 201 : 200, {})(request, response);
    });
    const admin = adminFor();
    for (let i = 0; i < 3; i++) expect(await admin.status(node, never)).toEqual({ ok: true });
    expect(await admin.post(node, planOf([]), FLAT, never)).toMatchObject({ verdict: 'loaded' });
  });

  it('is unreachable only when nothing was sent, and never repeats a post', async () => {
    const admin = adminFor();
    expect(await admin.post(await closedPort(), planOf([]), FLAT, never)).toMatchObject({ reason: 'unreachable' });
    expect(await admin.status({ url: 'not a url' }, never)).toMatchObject({ reason: 'unreachable' });
    const node = await serve((request) => request.socket.resetAndDestroy());
    expect(await admin.post(node, large(), FLAT, never)).toMatchObject({ reason: 'interrupted' });
    expect(node.connections).toBe(1);
  });

  it('times out on a node that hangs before or within its answer', async () => {
    const admin = adminFor({ probeTimeoutMs: 1000, postTimeoutMs: 1000 });
    const silent = await serve(() => {});
    const stalled = await serve((_, response) => response.write('{'));
    const results = await Promise.all([
      admin.post(silent, planOf([]), FLAT, never),
      admin.describe(stalled, never),
      admin.survey(silent, new Set(), never),
      admin.vet(silent, [entity('routes', 'r')], never),
    ]);
    for (const result of results) expect(result).toMatchObject({ reason: 'timeout' });
  });

  it('does not blame the node for a stall of its own process', async () => {
    const [admin, node] = [adminFor({ probeTimeoutMs: 1000 }), await serve(healthy)];
    expect(await stallDuring(1100, () => admin.status(node, never))).toEqual({ ok: true, hash: 'abc' });
  });

  it.each(['signal', 'close'])('ends a call in flight on %s', async (how) => {
    const node = await serve(() => {});
    const admin = adminFor();
    const call = new AbortController();
    const posted = admin.post(node, large(), FLAT, call.signal);
    await once(node.server, 'request');
    if (how === 'signal') call.abort();
    else admin.close();
    expect(await posted).toMatchObject({ reason: 'interrupted' });
    expect(await admin.status(node, call.signal)).toMatchObject({ reason: 'unreachable' });
  });

  it('takes an answer that comes before the body is read, and a 201 that is cut short', async () => {
    const early = await serve((_, response) => response.writeHead(413).end('<html>'));
    expect(await adminFor().post(early, large(), FLAT, never)).toMatchObject({ reason: 'too-large' });
    const cut = await serve((request, response) =>
      request.resume().on('end', () => response.writeHead(201).write('{', () => request.socket.end())),
    );
    expect(await adminFor().post(cut, planOf([]), FLAT, never)).toMatchObject({ verdict: 'loaded' });
  });

  it('sends nothing when a handle is unknown', async () => {
    const node = await serve(healthy);
    const lost = entity('plugins', 'p', { config: { $sealed: 'unknown' } });
    expect(await adminFor().post(node, planOf([lost]), FLAT, never)).toMatchObject({ reason: 'error' });
    expect(await adminFor().vet(node, [lost], never)).toMatchObject({ reason: 'error' });
    expect(node.connections).toBe(0);
  });

  it('reaches an IPv6 address', async (context) => {
    const node = await serve(healthy, { host: '::1' }).catch(() => context.skip('needs IPv6 on loopback'));
    expect(await adminFor().status(node, never)).toMatchObject({ ok: true });
  });

  it('vets a few at once, without references', async () => {
    const bodies: unknown[] = [];
    const node = await serve((request, response) => {
      void json(request).then((body) => response.end('{}', () => bodies.push(body)));
    });
    const plugins = Array.from({ length: 12 }, (_, i) => entity('plugins', `p${i}`, { route: 'r', consumer: 'c' }));
    expect(await adminFor().vet(node, [entity('services', 's'), ...plugins], never)).toEqual({
      ok: true,
      objections: [],
    });
    await expect.poll(() => new Set(bodies)).toEqual(new Set(plugins.map(({ body }) => ({ id: body.id }))));
    expect(node.connections).toBe(4);
  });

  it('surveys every page, and gives up on pages that do not end', async () => {
    const node = await serve((request, response) => {
      if (/^\/(basic-auths|hmac-auths|jwts|oauth2)/.test(request.url ?? '')) return answer(404, {})(request, response);
      const secret = request.url?.startsWith('/key-auths') && { key: 'hush', consumer: { id: '1' } };
      const second = request.url?.includes('offset=a%2B');
      response.end(
        JSON.stringify({ data: [{ id: second ? '2' : '1', ...secret }], offset: second ? undefined : 'a+' }),
      );
    });
    const both = [{ id: '1' }, { id: '2' }];
    expect(await adminFor().survey(node, new Set(['1']), never)).toEqual({
      ok: true,
      listing: {
        routes: both,
        services: both,
        plugins: both,
        upstreams: both,
        consumers: both,
        acls: both,
        targets: both,
        keyauth_credentials: [{ consumer: { id: '1' } }, { consumer: { id: '1' } }],
      },
    });
    const endless = await serve(answer(200, { data: {}, offset: 'same' }));
    expect(await adminFor().survey(endless, new Set(), never)).toMatchObject({ reason: 'error' });
  });
});

describe('TLS', async () => {
  const serverName = 'pod.admin.kong.svc';
  const ca = await makeCertificate({ names: ['ca.test'], ca: true });
  const server = await makeCertificate({ names: ['*.admin.kong.svc'], issuer: ca });
  const client = await makeCertificate({ names: ['client.test'], issuer: ca });

  it('checks the certificate unless told not to', async () => {
    const { url } = await serve(healthy, { tls: server });
    const status = (tls: object) => adminFor({ tls: { skipVerify: false, ...tls } }).status({ url }, never);
    expect(await status({ serverName })).toMatchObject({ reason: 'forbidden' });
    expect(await status({ ca: ca.cert, serverName: 'other.test' })).toMatchObject({ reason: 'forbidden' });
    expect(await status({ ca: ca.cert, serverName })).toMatchObject({ ok: true });
    expect(await status({ skipVerify: true })).toMatchObject({ ok: true });
  });

  it("gives the member's name and our certificate on every connection", async () => {
    const tls = { ...server, ca: ca.cert, requestCert: true };
    const mock = await serve(answer(200, {}, { connection: 'close' }), { tls });
    const names: unknown[] = [];
    mock.server.on('secureConnection', (socket: TLSSocket) => names.push(socket.servername));
    const node = { url: mock.url, serverName };
    const admin = adminFor({ tls: { skipVerify: false, serverName: 'other.test', ca: ca.cert, ...client } });
    expect([await admin.status(node, never), await admin.status(node, never)]).toEqual([{ ok: true }, { ok: true }]);
    await admin.post(node, planOf([]), FLAT, never);
    expect(names).toEqual([serverName, serverName, serverName]);

    const anonymous = adminFor({ tls: { skipVerify: false, ca: ca.cert } });
    expect(await anonymous.status(node, never)).toMatchObject({ reason: 'forbidden' });
  });

  it('refuses settings that cannot work, without quoting them', () => {
    expect(() => adminFor({ headers: { 'Kong-Admin-Token': 'PLANTED\n' } })).toThrow(
      /^(?!.*PLANTED).*Kong-Admin-Token/,
    );
    expect(() => adminFor({ tls: { skipVerify: false, cert: client.cert, key: server.key } })).toThrow(/mismatch/);
  });
});
