import { get } from 'node:http';
import { createServer } from 'node:http2';
import { expect, it } from 'vitest';
import { route, rule, service } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { publish } from './extensions.ts';
import { emptyStage, settled } from './stage.ts';

const rewriting = (path: string, change: object) => ({
  ...rule({ path, backend: 'h2' }),
  filters: [{ type: 'URLRewrite', urlRewrite: { hostname: 'inner.test', path: change } }],
});

it('speaks HTTP/2 to an h2c backend, with the path that was routed', async (context) => {
  needRealKong(context);
  const rules = [
    rule({ path: '/plain', backend: 'h2' }),
    rewriting('/prefix', { type: 'ReplacePrefixMatch', replacePrefixMatch: '/new' }),
    rewriting('/full', { type: 'ReplaceFullPath', replaceFullPath: '/whole' }),
  ];
  const world = await emptyStage([route('app', { rules })]);
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    response.end(`${request.method} ${request.authority}${request.url} ${body.length}`);
  });
  await publish(world, 'h2', server);
  const ports = [{ name: 'http', port: 80, appProtocol: 'kubernetes.io/h2c' }];
  world.cluster.apply({ ...service('h2'), spec: { ports } });
  const pod = await world.addTestPod({ flavor: 'expressions', workers: 1, companion: true });
  await settled(await world.addReplica());
  const { proxyUrl } = pod.gateway;
  const ask = (path: string) =>
    new Promise((resolve) => {
      get(proxyUrl, { path, headers: { host: 'shop.test' } }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve(response.statusCode === 200 ? text : response.statusCode);
      });
    });

  expect(await ask('/plain/a%20b%3Bc?q=1')).toBe('GET shop.test/plain/a%20b%3Bc?q=1 0');
  expect(await ask('/other/../plain/a%3Fb%0D%0A?q=1')).toBe('GET shop.test/plain/a%3Fb%0D%0A?q=1 0');
  expect(await ask('/prefix/a%20b?q=1')).toBe('GET inner.test/new/a%20b?q=1 0');
  expect(await ask('/full/a')).toBe('GET inner.test/whole 0');
  expect(await ask('/prefix/..%2Fother')).toBe(400);
  const posted = await fetch(`${proxyUrl}/full`, { method: 'POST', body: 'x'.repeat(200_000) });
  expect(await posted.text()).toBe('POST inner.test/whole 200000');
});
