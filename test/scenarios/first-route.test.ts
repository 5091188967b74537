// Follows docs/first-route.md from top to bottom, as a reader would.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { makeCertificate } from '../support/certificates.ts';
import { sliceFor, World } from '../support/daemon.ts';
import type { TestGateway } from '../support/gateway.ts';
import { GATEWAY_CLASS, tlsSecret } from '../support/manifests.ts';
import { visit } from '../support/visit.ts';
import { holds, settled } from './stage.ts';

const PAGE = readFileSync(new URL('../../docs/first-route.md', import.meta.url), 'utf8');
const BLOCKS = [...PAGE.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language = '', text = '']) => ({
  language,
  text,
}));
/** The page says that the canary's counts "vary by a few". */
const A_FEW = 5;

/** Plays a Deployment of http-echo with a server on loopback, behind the Service that selects its pods. */
async function runPods(world: World, deployment: any, objects: any[]): Promise<void> {
  const { metadata, spec } = deployment.spec.template;
  const service = objects.find((one) => one.kind === 'Service' && one.spec.selector.app === metadata.labels.app);
  const text = spec.containers[0].args[0].replace('-text=', '');
  const server = createServer((_, response) => response.end(`${text}\n`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { address, port } = server.address() as AddressInfo;
  world.cluster.apply(sliceFor(service.metadata.namespace, service.metadata.name, { address, port }));
}

async function applyManifests(world: World, text: string): Promise<void> {
  const objects: RawObject[] = parseAllDocuments(text).map((document) => document.toJS());
  for (const object of objects) {
    if (object.kind === 'Deployment') await runPods(world, object, objects);
    else world.cluster.apply(object);
  }
}

async function createTlsSecret(world: World, script: string): Promise<void> {
  const [, host = '', namespace, name] = /DNS:(\S+).*kubectl -n (\S+) create secret tls (\S+)/s.exec(script) ?? [];
  world.cluster.apply(tlsSecret(`${namespace}/${name}`, await makeCertificate({ names: [host] })));
}

/** What the command would print. The request goes to the test's gateway, whatever the URL's host. */
async function curl(gateway: TestGateway, command: string): Promise<string> {
  const url = new URL(/https?:\/\/\S+/.exec(command)?.[0] ?? '');
  expect(command).toContain(`--resolve ${url.host}:${url.protocol === 'https:' ? 443 : 80}:$GATEWAY`);
  const headers = [...command.matchAll(/-H '([^:]+): ([^']+)'/g)].map(([, name, value]) => [name, value]);
  const reply = await visit(gateway, url.href, Object.fromEntries(headers));
  if (url.protocol === 'https:') expect(reply.certificate).toBe(url.host);
  const format = /-o \/dev\/null -w '(.*)\\n'/.exec(command)?.[1];
  const written = format
    ?.replace('%{http_code}', `${reply.status}`)
    .replace('%{redirect_url}', `${reply.headers.location}`);
  return written ?? reply.body.trim();
}

async function expectCounts(gateway: TestGateway, command: string, times: number, lines: string[]): Promise<void> {
  const counts = new Map<string, number>();
  for (let sent = 0; sent < times; sent++) {
    const answer = await curl(gateway, command);
    counts.set(answer, (counts.get(answer) ?? 0) + 1);
  }
  const promised = lines.map((line) => line.trim().split(' '));
  expect([...counts.keys()].sort()).toEqual(promised.map(([, answer]) => answer));
  for (const [count, answer = ''] of promised)
    expect(Math.abs((counts.get(answer) ?? 0) - Number(count)), answer).toBeLessThanOrEqual(A_FEW);
}

it('gives every answer that docs/first-route.md promises', { timeout: 180_000 }, async () => {
  const world = new World();
  world.cluster.apply(GATEWAY_CLASS);
  const { gateway } = await world.addTestPod({ flavor: 'expressions', workers: 2 });
  const daemon = await world.addReplica();
  let checked = 0;

  for (const { language, text } of BLOCKS) {
    if (language === 'yaml') await applyManifests(world, text);
    if (language === 'sh' && text.includes('create secret tls')) await createTlsSecret(world, text);
    if (language !== 'console') continue;
    await settled(daemon);
    for (const exchange of text.split(/^\$ /m).slice(1)) {
      const [command = '', ...lines] = exchange.trimEnd().split('\n');
      const times = /\$\(seq (\d+)\)/.exec(command)?.[1];
      if (times) await expectCounts(gateway, command, Number(times), lines);
      else
        await expect.poll(() => curl(gateway, command), { timeout: 30_000, message: command }).toBe(lines.join('\n'));
      await settled(daemon);
      checked++;
    }
    expect(holds(daemon)).toEqual({});
  }

  expect(checked).toBeGreaterThan(0);
  expect(checked).toBe(PAGE.match(/\bcurl -/g)?.length);
});
