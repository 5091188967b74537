import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { optionsFromEnvironment } from '../../../src/sandbox/gateway/environment.ts';
import { startGateway } from '../../../src/sandbox/gateway/index.ts';
import { makeCertificate } from '../../support/certificates.ts';
import { freePorts, startTestGateway } from '../../support/gateway.ts';
import { call, fakeKong } from './helpers.ts';

test('the Admin API can ask for a client certificate and a token', async () => {
  const authority = await makeCertificate({ names: ['authority'], ca: true });
  const server = await makeCertificate({ names: ['127.0.0.1'], issuer: authority });
  const client = await makeCertificate({ names: ['client'], issuer: authority });
  const stranger = await makeCertificate({ names: ['client'] });
  const { adminUrl } = await fakeKong({ adminTls: { ...server, clientCa: authority.cert }, adminToken: 'open' });
  const statusFor = async (identity: object, token: string) =>
    (await call(adminUrl, { ca: authority.cert, ...identity, headers: { 'kong-admin-token': token } })).status;

  expect(await statusFor({}, 'open')).toBe(400);
  expect(await statusFor(stranger, 'open')).toBe(400);
  expect(await statusFor(client, 'wrong')).toBe(401);
  expect(await statusFor(client, 'open')).toBe(200);
});

test('a PROXY protocol port takes both versions, and hangs up on plain HTTP', async () => {
  const gateway = await startTestGateway({ flavor: 'traditional', proxyProtocol: true });
  onTestFinished(() => gateway.stop());
  function exchange(header: string) {
    const socket = connect(Number(new URL(gateway.proxyUrl).port), '127.0.0.1');
    socket.write(`${header}GET / HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\n\r\n`);
    return text(socket);
  }

  expect(await exchange('PROXY TCP4 127.0.0.1 127.0.0.1 1 2\r\n')).toMatch(/^HTTP\/1.1 404/);
  expect(await exchange('\r\n\r\n\0\r\nQUIT\n\x20\0\0\0')).toMatch(/^HTTP\/1.1 404/);
  expect(await exchange('').catch(() => '')).toBe('');
  expect((await call(gateway.adminUrl)).body.configuration.proxy_listeners[0].proxy_protocol).toBe(true);
});

test('an IPv6 host is written in brackets', async () => {
  const hasIpv6 = Object.values(networkInterfaces()).some((entries) =>
    entries?.some(({ address }) => address === '::1'),
  );
  const outcome = await fakeKong({ host: '::1' }).then(
    async ({ adminUrl }) => (await call(adminUrl)).body.configuration.proxy_listeners[0].ip,
    (error: NodeJS.ErrnoException) => error.syscall,
  );
  expect(outcome).toBe(hasIpv6 ? '[::1]' : 'listen');
});

test('a port in use fails the start and frees the others', async () => {
  const adminPort = Number(new URL((await fakeKong()).adminUrl).port);
  const [proxyPort] = await freePorts(1);
  await expect(startGateway({ adminPort, proxyPort })).rejects.toThrow('EADDRINUSE');
  expect((await call((await fakeKong({ proxyPort })).proxyUrl)).status).toBe(404);
});

test("the process reads Kong's variables and stops on SIGTERM", async () => {
  const [admin, status, proxy] = await freePorts(3);
  const env = {
    KONG_ADMIN_LISTEN: `127.0.0.1:${admin} http2 ssl`,
    KONG_STATUS_LISTEN: `127.0.0.1:${status}`,
    KONG_PROXY_LISTEN: `127.0.0.1:${proxy} reuseport`,
    KONG_ROUTER_FLAVOR: 'expressions',
    KONG_NGINX_WORKER_PROCESSES: '3',
    KONG_PLUGINS: 'bundled, mine',
  };
  const child = spawn(process.execPath, ['--import', 'tsx', 'src/sandbox/gateway/process.ts'], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [said] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  expect(String(said)).toContain('listening');

  expect((await call(`https://127.0.0.1:${admin}`, { rejectUnauthorized: false })).body).toMatchObject({
    pids: { workers: { length: 3 } },
    plugins: { available_on_server: { mine: {} } },
    configuration: { router_flavor: 'expressions', proxy_listeners: [{ port: proxy, ssl: false }] },
  });
  expect((await call(`http://127.0.0.1:${status}/status/ready`)).status).toBe(503);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test.for([
  ['KONG_ADMIN_LISTEN', '8001'],
  ['KONG_ROUTER_FLAVOR', 'fast'],
  ['KONG_NGINX_WORKER_PROCESSES', '0'],
  ['KONG_SSL_CERT', '/no/such/file'],
  ['KONG_NGINX_ADMIN_CLIENT_MAX_BODY_SIZE', 'big'],
] as const)('a bad %s is named in the error', ([variable, value]) => {
  expect(() => optionsFromEnvironment({ [variable]: value })).toThrow(variable);
});
