import { once } from 'node:events';
import { connect } from 'node:net';
import { Writable } from 'node:stream';
import { fastify } from 'fastify';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { configure } from '../../src/cli/configure.ts';
import { readFlags } from '../../src/cli/flags/index.ts';
import { DemoRunner } from '../../src/inspector/http/demo.ts';
import { EventStream } from '../../src/inspector/http/events.ts';
import { guard, type Access } from '../../src/inspector/index.ts';
import { Queue } from '../../src/inspector/sources/queue.ts';
import { route, times } from '../support/manifests.ts';
import { api, shop } from './support.ts';

const PATHS = ['/', '/app.js', '/api/overview', '/api/events', '/api/status', '/api/journal', '/debug/config/fallback'];
const basic = (pair: string) => `Basic ${btoa(pair)}`;

/** It listens nowhere: `access.host` is only what the guard is told. */
async function statusUnder(access: Access, headers: Record<string, string>, method: 'GET' | 'POST' = 'GET') {
  const app = fastify();
  guard(app, access);
  app.all('/', () => 'in');
  return (await app.inject({ method, url: '/', headers })).statusCode;
}

describe('access', () => {
  it.each([
    ['127.0.0.1', 'localhost:9', 200],
    ['127.0.0.1', '[::1]:9', 200],
    ['127.0.0.1', 'lockstep.example', 403],
    ['127.0.0.1', '127.0.0.1.example', 403],
    ['127.0.0.1', 'localhost.example', 403],
    ['localhost', 'lockstep.example', 403],
    ['::1', 'lockstep.example', 403],
  ])('on %s, answers the Host header %s with %i', async (bound, host, status) => {
    expect(await statusUnder({ host: bound }, { host })).toBe(status);
  });

  it.each([
    ['Bearer to:ken', 200],
    [basic('anyone:to:ken'), 200],
    ['', 401],
    ['Bearer ', 401],
    ['Bearer to:ke', 401],
    [basic('to:ken'), 401],
  ])('on another address, answers the authorization "%s" with %i', async (authorization, status) => {
    expect(await statusUnder({ host: '', token: 'to:ken' }, { host: 'lockstep.example', authorization })).toBe(status);
  });

  it.each([
    ['GET', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' }, 200],
    ['GET', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'empty' }, 403],
    ['POST', { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'document' }, 403],
    ['POST', { origin: 'http://localhost:8' }, 403],
    ['POST', { origin: 'http://localhost:9' }, 200],
  ] as const)('answers a %s with %j with %i', async (method, headers, status) => {
    expect(await statusUnder({ host: 'localhost' }, { host: 'localhost:9', ...headers }, method)).toBe(status);
  });

  it.each([':10256', '0.0.0.0:10256', '[::]:10256'])('does not take the address %s without a token', (address) => {
    const given = (more: object) => () => configure(readFlags({ 'inspector-bind-address': address, ...more }, {}), {});
    expect(given({})).toThrow('give --inspector-token');
    expect(given({ 'inspector-token': 'token' })).not.toThrow();
  });

  it('guards every route of the port, and keeps the token out of the journal and the log', async () => {
    const token = 'token-6f1ed';
    const { daemon } = await shop({ flags: { 'inspector-token': token } });
    const authorization = `Bearer ${token}`;
    for (const path of PATHS) {
      expect((await daemon.get(path)).status, path).toBe(401);
      expect((await daemon.get(path, { authorization, host: 'lockstep.example' })).status, path).toBe(403);
    }
    const journal = await daemon.get('/api/journal', { authorization });
    expect(journal.status).toBe(200);
    expect(journal.body + JSON.stringify(daemon.logs)).not.toContain(token);
  });

  it('is read-only, and has no buttons outside the demo', async () => {
    const { daemon } = await shop();
    for (const method of ['POST', 'PUT', 'PATCH', 'DELETE']) {
      for (const path of [...PATHS, '/api/demo/kill']) {
        const response = await fetch(daemon.urls.inspector + path, { method });
        await response.text();
        expect(response.status, `${method} ${path}`).toBe(404);
      }
    }
    expect(await api(daemon, 'session')).not.toHaveProperty('demo');
  });
});

describe('a stuck browser', () => {
  const session = (steps: number) => ({ mode: 'live', from: 0, to: 0, steps }) as const;

  it('has one message waiting at most, and gets the newest once it reads', () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    let steps = 0;
    const events = new EventStream(() => session(steps));
    const sent: string[] = [];
    let take = (): void => {};
    const stuck = new Writable({ write: (chunk, _, done) => void (sent.push(String(chunk)), (take = done)) });
    events.add(() => stuck as never);
    for (; steps < 1000; steps++) vi.advanceTimersByTime(1000);
    expect(stuck.writableLength).toBe(sent[0]!.length);

    take();
    vi.advanceTimersByTime(1000);
    expect(sent.map((message) => JSON.parse(message.slice('data:'.length)).steps)).toEqual([0, 1000]);
    events.close();
  });

  it('cannot pile up questions', async () => {
    const queue = new Queue();
    const asked = await Promise.allSettled(times(100, (i) => queue.run(() => i)));
    expect(asked.filter(({ status }) => status === 'fulfilled')).toHaveLength(64);
    expect(asked.at(-1)).toMatchObject({ reason: { status: 503 } });
    expect(await queue.run(() => 'again')).toBe('again');
  });

  it('holds up no push and no shutdown, and its place is free once it has gone', async () => {
    const { world, cluster, daemon } = await shop();
    const { port, hostname } = new URL(daemon.urls.inspector!);
    const sockets = times(32, () => connect(Number(port), hostname).on('error', () => {}));
    onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
    for (const socket of sockets) socket.write('GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n');
    await Promise.all(sockets.map((socket) => once(socket, 'readable')));
    expect((await daemon.get('/api/events')).status).toBe(503);

    cluster.apply(route('later'));
    await world.answers('/later', 200);

    sockets[0]!.destroy();
    const join = async () => (await fetch(`${daemon.urls.inspector}/api/events`)).status;
    await expect.poll(join, { timeout: 10_000 }).toBe(200);
    expect(await daemon.stop()).toBe('stopped');
  });
});

it("runs one of the demo's actions at a time, and tells of one that fails", async () => {
  const actions = { roll: { label: 'Roll', run: () => Promise.reject(new Error('no room')) } };
  const runner = new DemoRunner({ actions, requests: () => ({ good: 1, failed: 0 }), occupied: () => undefined });
  expect(() => runner.start('constructor')).toThrow('no action');
  runner.start('roll');
  expect(() => runner.start('roll')).toThrow('Not done yet');
  await expect.poll(() => runner.state()).toMatchObject({ busy: undefined, error: 'Roll failed: no room' });
});
