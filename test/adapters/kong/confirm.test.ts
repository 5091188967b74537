import type { RequestListener } from 'node:http';
import { describe, expect, it } from 'vitest';
import type { ConfirmOptions } from '../../../src/model/ports/kong.ts';
import { stallDuring } from '../../support/stall.ts';
import { adminFor, answer, closedPort, never, PROFILE, serve, type Mock } from './support.ts';

const FOREVER_MS = 600_000;

function showing(marker: string, worker?: string): RequestListener {
  return answer(200, '', { 'x-lockstep-revision': marker, ...(worker && { 'x-lockstep-worker': worker }) });
}

/** Answers each probe with the next handler, and stays with the last. */
function inTurn(...handlers: RequestListener[]): RequestListener {
  return (request, response) => (handlers.length > 1 ? handlers.shift() : handlers[0])?.(request, response);
}

async function confirm(ports: Mock[], options: Partial<ConfirmOptions> = {}, signal = never) {
  const listeners = ports.map(({ port }) => ({ ip: '0.0.0.0', port, ssl: false, http2: false, proxyProtocol: false }));
  const node = { workers: 2, listeners, profile: PROFILE };
  const started = performance.now();
  const result = await adminFor({ headers: { 'Kong-Admin-Token': 'token' } }).confirm(
    { url: ports[0]?.url ?? 'http://127.0.0.1' },
    { marker: 'new', node, assumeServingMs: 300, patienceMs: FOREVER_MS, ...options },
    signal,
  );
  return { ...result, waitedMs: performance.now() - started };
}

describe('confirming', () => {
  it('waits through 404s, an older marker and a stray error for every worker', async () => {
    const script = [answer(404, ''), showing('old', 'a'), answer(500, ''), showing('old', 'b')];
    const firstWorker = Array.from({ length: 9 }, (_, i) => showing('new', `a#${i}`));
    const proxy = await serve(inTurn(...script, ...firstWorker, showing('new', 'b#1')));
    const headers = new Set<string>();
    proxy.server.on('request', (request) => headers.add(JSON.stringify(request.headers)));
    expect(await confirm([proxy])).toMatchObject({ confirmed: true });
    expect(proxy.connections).toBeGreaterThan(script.length + firstWorker.length);
    expect([...headers]).toEqual(['{"host":"lockstep.invalid","connection":"close"}']);
  });

  it('moves on to a port that can be reached', async () => {
    const proxy = await serve(inTurn(showing('new', 'a'), showing('new', 'b')));
    expect(await confirm([await closedPort(), proxy], { assumeServingMs: 0 })).toMatchObject({ confirmed: true });
  });

  it('does not blame the node for a stall of its own process', async () => {
    const proxy = await serve(inTurn(showing('new', 'a'), showing('new', 'b')));
    expect(await stallDuring(400, () => confirm([proxy], { assumeServingMs: 0 }))).toMatchObject({ confirmed: true });
  });

  it('reaches an IPv6 address', async (context) => {
    const handler = inTurn(showing('new', 'a'), showing('new', 'b'));
    const proxy = await serve(handler, { host: '::1' }).catch(() => context.skip('needs IPv6 on loopback'));
    expect(await confirm([proxy])).toMatchObject({ confirmed: true });
  });

  it.each([
    ['no proxy port', async () => []],
    ['cannot be reached', async () => [await closedPort()]],
    ['cannot be reached', async () => [await serve((request) => request.socket.resetAndDestroy())]],
    ['answers 403 without the marker', async () => [await serve(answer(403, ''))]],
    ['cannot name the worker', async () => [await serve(showing('new'))]],
  ])('gives up after the stand-in wait: %s', async (why, ports) => {
    const result = await confirm(await ports());
    expect(result).toMatchObject({ confirmed: false, why: expect.stringContaining(why) });
    expect(result.waitedMs).toBeGreaterThanOrEqual(300);
  });

  it.each([
    ['answers 404', answer(404, '')],
    ['another revision', showing('old', 'a')],
    ['1 of 2 workers', showing('new', 'a')],
    ['slow to answer', () => {}],
  ])('gives up when its patience ends: %s', async (why, handler) => {
    const result = await confirm([await serve(handler)], { assumeServingMs: 50, patienceMs: 600 });
    expect(result).toMatchObject({ confirmed: false, why: expect.stringMatching(`${why}|slow to answer`) });
    expect(result.waitedMs).toBeGreaterThanOrEqual(600);
  });

  it('ends on its signal', async () => {
    const wait = new AbortController();
    const proxy = await serve(() => wait.abort());
    expect(await confirm([proxy], { assumeServingMs: FOREVER_MS }, wait.signal)).toMatchObject({ confirmed: false });
  });
});
