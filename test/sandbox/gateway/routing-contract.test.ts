import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { ROUTER_FLAVORS } from '../../../src/sandbox/gateway/options.ts';
import { freePorts, startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { needFixture } from '../../support/needs.ts';
import { backend, call, serve, type Answer } from './helpers.ts';

/** Recorded requests that the fake Kong does not answer as Kong does. */
const OUT_OF_SCOPE: [(request: any) => boolean, string][] = [
  [({ headers }) => headers.accept === 'text/html', 'errors come in one format, whatever the client accepts'],
  [({ headers }) => headers.host === 'template.test', 'the fake Kong runs no Lua, so a template cannot do sums'],
];

/** Differ from run to run: the port, and an id that Kong derives in its own way. */
const VARYING_HEADERS = ['x-forwarded-port', 'x-consumer-id'];

function send({ proxyUrl, proxyTlsUrl }: TestGateway, { method, path, headers, tls }: any): Promise<Answer> {
  const options = { method, path, headers: { ...headers, 'kong-debug': '1' }, rejectUnauthorized: false };
  return call(tls ? proxyTlsUrl : proxyUrl, options);
}

/** Drops request ids, and what the resolver said. */
const steady = (body: unknown) =>
  JSON.parse(
    JSON.stringify(body)
      .replace(/[0-9a-f]{32}/, '<request id>')
      .replace(/ with: failed [^"]*/, ''),
  );

async function observe(gateway: TestGateway, request: any) {
  if (request.times) {
    const counts: Record<string, number> = {};
    for (let sent = 0; sent < request.times; sent++) {
      const { status, body } = await send(gateway, request);
      counts[`${status} ${body.backend}`] = (counts[`${status} ${body.backend}`] ?? 0) + 1;
    }
    return { counts };
  }
  const { status, headers, body } = await send(gateway, request);
  return { status, headers, route: headers['kong-route-name'] ?? null, upstream: body, body: steady(body) };
}

test.for(ROUTER_FLAVORS)('routes as Kong did under %s', async (flavor, context) => {
  const [a, b, [dead]] = await Promise.all([backend('a'), backend('b'), freePorts(1)]);
  const ports: Record<string, number | undefined> = { 9001: a.port, 9002: b.port, 9: dead };
  const recording = readFileSync(needFixture(context, 'kong', 'routing.json'), 'utf8')
    .replace(/(?<=127\.0\.0\.2:|"port":\s*)(9001|9002|9)\b/g, (port) => String(ports[port]))
    .replaceAll('127.0.0.2', '127.0.0.1');
  const { groups } = JSON.parse(recording, (key, value) => (VARYING_HEADERS.includes(key) ? undefined : value));
  const gateway = await startTestGateway({ flavor });
  onTestFinished(() => gateway.stop());

  for (const { name, routerFlavor, config, cases } of groups) {
    if (routerFlavor === 'expressions' && flavor !== 'expressions') continue;
    // Kong breaks these ties with an unstable sort, and the marker route is enough to turn them.
    if (gateway.real && flavor === 'traditional' && name.startsWith('tie between')) continue;
    await serve(gateway, config);
    for (const { request, observed, differsUnder } of cases) {
      if (OUT_OF_SCOPE.some(([applies]) => applies(request))) continue;
      const expected = steady(differsUnder?.[flavor] ?? observed);
      expect.soft(await observe(gateway, request), `${name}: ${JSON.stringify(request)}`).toMatchObject(expected);
    }
  }
});
