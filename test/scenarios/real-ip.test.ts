// Kong's nginx template fixes X-Real-IP, so only a real Kong can show that the companion plugin changes it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sliceFor } from '../support/daemon.ts';
import { plugin, route, rule } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { emptyStage, settled } from './stage.ts';

const CLIENT = '127.0.0.1';
const header = [{ name: 'X-Real-IP', value: '127.0.0.99' }];

function changing(name: string, requestHeaderModifier: object, plugins?: string) {
  const filters = [{ type: 'RequestHeaderModifier', requestHeaderModifier }];
  return route(name, { plugins, rules: [{ ...rule({ path: `/${name}` }), filters }] });
}

const OBJECTS = [
  changing('set', { set: header }, 'client'),
  changing('buffered', { set: header }, 'buffer'),
  changing('add', { add: header }),
  changing('remove', { remove: ['x-real-ip'] }),
  ...Object.entries({
    client: {},
    buffer: { access: ['kong.service.request.enable_buffering()'] },
  }).map(([name, more]) =>
    plugin(name, 'pre-function', {
      config: { ...more, header_filter: ['kong.response.set_header("seen", ngx.var.remote_addr)'] },
    }),
  ),
];

describe.each(['expressions', 'traditional', 'traditional_compatible'] as const)('under %s', (flavor) => {
  it('a filter changes X-Real-IP for the backend, and for nothing else', async (context) => {
    needRealKong(context);
    const world = await emptyStage(OBJECTS);
    const echo = createServer(({ headers }, response) => response.end(JSON.stringify({ headers })));
    await once(echo.listen(0, CLIENT), 'listening');
    onTestFinished(() => echo.close().closeAllConnections());
    world.cluster.apply(sliceFor('default', 'web', echo.address() as AddressInfo));
    await world.addTestPod({ flavor, workers: 1, companion: true });
    const daemon = await world.addReplica({ flags: { 'trusted-namespaces': 'default' } });
    await settled(daemon);

    const ask = async (path: string) => (await world.ask(path, { 'x-real-ip': '127.0.0.7' }))[0]!;
    const sent = async (path: string) => JSON.parse((await ask(path)).body).headers['x-real-ip'];
    expect(await sent('/set')).toBe('127.0.0.99');
    expect(await sent('/buffered')).toBe('127.0.0.99');
    expect(await sent('/add')).toBe(`${CLIENT}, 127.0.0.99`);
    expect(await sent('/remove')).toBeUndefined();
    expect(await sent('/bystander')).toBe(CLIENT);
    for (const path of ['/set', '/buffered']) expect((await ask(path)).headers['seen']).toBe(CLIENT);
    const status = () => JSON.stringify(world.cluster.read('HTTPRoute', 'default', 'set')?.['status']);
    await expect.poll(status).toContain('ConfiguredInGateway');
    expect(status()).not.toContain('X-Real-IP');
    expect(JSON.stringify(world.cluster.all('Event'))).not.toContain('X-Real-IP');
  });
});
