import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { createKongAdmin, type KongAdmin, type KongAdminOptions } from '../../../src/adapters/kong/index.ts';
import { uuid5 } from '../../../src/model/digest.ts';
import type { Entity, Fragment, Plan, Profile, Section } from '../../../src/model/plan.ts';
import { BUILDING_BLOCKS } from '../../../src/model/plan.ts';
import type { SealedObject } from '../../../src/model/sealed.ts';
import { EMPTY_TABLE, withChanges, type Table } from '../../../src/model/table.ts';
import { Vault } from '../../../src/streams/index.ts';

export const vault = new Vault(Buffer.from('a key for tests'));
export const never = new AbortController().signal;
export const PROFILE: Profile = { id: 'test', flavor: 'traditional_compatible', lua: true, plugins: BUILDING_BLOCKS };

export function idOf(name: string): string {
  return uuid5('00000000-0000-0000-0000-000000000000', name);
}

export function entity(section: Section, name: string, fields: SealedObject = {}): Entity {
  return { section, body: { id: idOf(name), ...fields }, owner: `HTTPRoute/demo/${name}` };
}

export function withFragments(table: Table<Fragment>, fragments: Record<string, Entity[]>): Table<Fragment> {
  return withChanges(
    table,
    Object.entries(fragments).map(([key, entities]) => [key, { key, entities, uses: [] }]),
  );
}

export function planOf(entities: Entity[], profile = PROFILE): Plan {
  return { profile, config: withFragments(EMPTY_TABLE, { all: entities }), targets: EMPTY_TABLE };
}

export function adminFor(options: Partial<KongAdminOptions> = {}): KongAdmin {
  const defaults = { tls: { skipVerify: false }, headers: {}, probeTimeoutMs: 30_000, postTimeoutMs: 40_000 };
  const admin = createKongAdmin({ unsealer: vault, ...defaults, ...options });
  onTestFinished(() => admin.close());
  return admin;
}

export interface Mock {
  url: string;
  port: number;
  server: http.Server;
  /** How many were ever made. */
  connections: number;
}

export async function serve(
  handler: http.RequestListener,
  { tls, host = '127.0.0.1' }: { tls?: https.ServerOptions; host?: string } = {},
): Promise<Mock> {
  const server = tls ? https.createServer(tls, handler) : http.createServer(handler);
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const url = `${tls ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const mock = { url, port, server, connections: 0 };
  server.on('connection', () => mock.connections++);
  return mock;
}

export async function closedPort(): Promise<Mock> {
  const mock = await serve(() => {});
  await once(mock.server.close(), 'close');
  return mock;
}

export function answer(status: number, body: unknown, headers: http.OutgoingHttpHeaders = {}): http.RequestListener {
  return (request, response) =>
    request.resume().on('end', () => {
      response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
    });
}

/** A node that is healthy, but answers posts like this. */
export function refusing(status: number, body: unknown, headers?: http.OutgoingHttpHeaders): Promise<Mock> {
  return serve((request, response) =>
    (request.method === 'GET' ? answer(200, {}) : answer(status, body, headers))(request, response),
  );
}
