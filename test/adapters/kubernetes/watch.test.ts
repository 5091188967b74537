import { setImmediate as tick } from 'node:timers/promises';
import { lastValueFrom, take, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { eventually, startWatch } from '../../support/cluster-contract.ts';
import { mockServer, reply } from './mock-server.ts';

const scope = { resource: 'Service', namespace: 'shop' } as const;
const from = { apiVersion: 'v1', resourceVersion: '7' };
const at = (resourceVersion: string) => ({ ...from, resourceVersion });
const line = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
const added = (name: string, resourceVersion: string) => line('ADDED', { metadata: { name, resourceVersion } });

describe('watch', () => {
  it('reads events cut anywhere, and moves the cursor with bookmarks', async () => {
    const server = await mockServer(async (_, response) => {
      const stream = added('é😀', '8') + added('b', '9') + line('BOOKMARK', { metadata: { resourceVersion: '20' } });
      for (const byte of Buffer.from(stream)) await tick(response.write(Buffer.of(byte)));
      response.end();
    });
    const watch = startWatch(server.client(), scope, from);
    expect(await watch.ended).toEqual({ ok: true, cursor: at('20') });
    expect(watch.events).toEqual(['ADDED é😀', 'ADDED b']);

    const { path, query } = server.requests[0]!;
    expect(path).toBe('/api/v1/namespaces/shop/services');
    expect(query).toMatchObject({ watch: 'true', resourceVersion: '7', allowWatchBookmarks: 'true' });
    expect(Number(query['timeoutSeconds'])).toSatisfy((seconds: number) => seconds >= 30 && seconds <= 45);
  });

  it.each([
    [line('ERROR', { code: 410, reason: 'Expired' }), { reason: 'expired' }],
    [line('ERROR', { code: 429, details: { retryAfterSeconds: 2 } }), { reason: 'throttled', retryAfterMs: 2000 }],
    [line('ERROR', { code: 504, details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } }), { reason: 'expired' }],
    [
      line('ERROR', { code: 500, message: 'hunter2' }),
      { message: 'watch services in shop: 500 Internal Server Error' },
    ],
    ['{"type":"ADDED","obj', { reason: 'interrupted' }],
    ['{hunter2}', { message: 'watch services in shop: the answer is not valid JSON' }],
    ['<html>', { reason: 'error' }],
    [line('ADDED', {}), { reason: 'error' }],
  ])('keeps its place when the stream ends in %s', async (ending, expected) => {
    const server = await mockServer((_, response) => response.end(added('a', '8') + ending));
    const watch = startWatch(server.client(), scope, from);
    expect(await watch.ended).toMatchObject({ ok: false, ...expected, cursor: at('8') });
    expect(watch.events).toEqual(['ADDED a']);
  });

  it('keeps its place when the connection breaks', async () => {
    let cut = () => {};
    const server = await mockServer((_, response) => {
      response.write(added('a', '8'));
      cut = () => response.destroy();
    });
    const watch = startWatch(server.client(), scope, from);
    await eventually(() => expect(watch.events).toHaveLength(1));
    cut();
    expect(await watch.ended).toMatchObject({ reason: 'interrupted', cursor: at('8') });
  });

  it('gives up on a stream that stays silent past its end', async () => {
    const server = await mockServer((_, response) => response.write(added('a', '8')));
    const watch = startWatch(server.client({ timeouts: { watchMs: 1000, watchGraceMs: 1000 } }), scope, from);
    expect(await watch.ended).toMatchObject({ reason: 'timeout', cursor: at('8') });
  });

  it('asks for a new list when the kind is not found', async () => {
    const server = await mockServer((_, response) => reply(response, 404));
    const watch = startWatch(server.client(), scope, from);
    expect(await watch.ended).toMatchObject({ reason: 'expired', cursor: from });
    expect(watch.opened).toBe(false);
  });

  it('delivers nothing after unsubscription, and closes the connection', async () => {
    let open = true;
    const server = await mockServer((_, response) =>
      response.on('close', () => (open = false)).write(added('a', '8') + added('b', '9')),
    );
    const events = await lastValueFrom(server.client().watch(scope, from).pipe(take(2), toArray()));
    expect(events).toMatchObject([{ type: 'opened' }, { type: 'ADDED', object: { metadata: { name: 'a' } } }]);
    await eventually(() => expect(open).toBe(false));
  });
});

describe('over HTTP/2', () => {
  const silent = () => mockServer((_, response) => response.write(added('a', '8')), { http2: true });
  const opened = (watches) => eventually(() => expect(watches.filter(({ events }) => events.length === 0)).toEqual([]));

  it('many watches share a few connections, and all end when those are lost', async () => {
    const server = await silent();
    const port = server.client({ user: { token: 'mine' } });
    const watches = Array.from({ length: 150 }, () => startWatch(port, scope, from));
    await opened(watches);
    expect(server.counts.connections).toBe(3);
    expect(server.requests[149]?.headers.authorization).toBe('Bearer mine');
    server.cut();
    for (const { ended } of watches) expect(await ended).toMatchObject({ cursor: at('8') });
    await opened([startWatch(port, scope, from)]);
  });

  it('no watch waits for a server that allows few streams', async () => {
    const options = { http2: true, settings: { maxConcurrentStreams: 2 } };
    const server = await mockServer((_, response) => response.write(added('a', '8')), options);
    const port = server.client();
    await opened(Array.from({ length: 7 }, () => startWatch(port, scope, from)));
    expect(server.requests).toHaveLength(7);
  });

  it("another call's timeout leaves a connection that answers alone", async () => {
    const server = await silent();
    const port = server.client({ timeouts: { requestMs: 200 } });
    const watch = startWatch(port, scope, from);
    await opened([watch]);
    const lease = { resource: 'Lease', namespace: 'kong', name: 'leader' } as const;
    expect(await port.get(lease, new AbortController().signal)).toMatchObject({ reason: 'timeout' });
    await opened([startWatch(port, scope, from)]);
    // One for the watches, and one for the call.
    expect(server.counts.connections).toBe(2);
  });

  it('a refusal and a clean end are told as over HTTP/1.1', async () => {
    const answer = (_, response) => (server.requests.length > 1 ? response.end(added('a', '8')) : reply(response, 403));
    const server = await mockServer(answer, { http2: true });
    const port = server.client();
    expect(await startWatch(port, scope, from).ended).toMatchObject({ reason: 'forbidden' });
    expect(await startWatch(port, scope, from).ended).toEqual({ ok: true, cursor: at('8') });
    server.stop();
    expect(await startWatch(port, scope, from).ended).toMatchObject({ reason: 'unreachable' });
  });
});
