import { once } from 'node:events';
import * as plain from 'node:http';
import * as tls from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, vi } from 'vitest';
import { markerEntities, REVISION_HEADER } from '../../../src/adapters/kong/marker.ts';
import { MARKER_HOST, SECTIONS } from '../../../src/model/plan.ts';
import type { Entity, Profile } from '../../../src/model/plan.ts';
import { pluginEntities } from '../../../src/translate/kong/index.ts';
import type { PluginModel, RouteModel } from '../../../src/model/routing-model.ts';
import { startTestGateway } from '../../support/gateway.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { Lowering, profile } from './models.ts';
import type { Endpoint } from './models.ts';

export interface Call {
  readonly scheme?: 'http' | 'https';
  readonly host?: string;
  readonly path?: string;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string | string[]>>;
}

export interface Answer {
  readonly status: number;
  readonly headers: plain.IncomingHttpHeaders;
  /** What a backend was sent, if one answered. */
  readonly seen?: { readonly backend: string; readonly url: string; readonly headers: plain.IncomingHttpHeaders };
}

export interface Serving {
  /** Whether the node is said to run Lua. By default real Kong is. */
  readonly lua?: boolean;
  readonly globals?: readonly PluginModel[];
  /** By Service. Any other gets one echo backend. */
  readonly endpoints?: Readonly<Record<string, readonly Endpoint[]>>;
  readonly extra?: readonly Pick<Entity, 'section' | 'body'>[];
}

const LOOPBACK = '127.0.0.1';

/** A gateway and echo backends on loopback, for the tests of the suite in which it is made. */
export class Rig {
  gateway!: TestGateway;
  readonly #flavor: Profile['flavor'];
  readonly #backends = new Map<string, plain.Server>();
  readonly #agents = {
    http: new plain.Agent({ keepAlive: true }),
    https: new tls.Agent({ keepAlive: true, rejectUnauthorized: false }),
  };
  #revision = 0;

  constructor(flavor: Profile['flavor'], { streams = false } = {}) {
    this.#flavor = flavor;
    beforeAll(async () => {
      this.gateway = await startTestGateway({ flavor, streams });
    });
    afterAll(async () => {
      for (const agent of Object.values(this.#agents)) agent.destroy();
      await this.gateway.stop();
      for (const server of this.#backends.values()) server.close().closeAllConnections();
    });
  }

  /** Echoes each request, but never answers one for a path that ends in `/hang`. */
  async backend(name: string): Promise<Endpoint> {
    let server = this.#backends.get(name);
    if (!server) {
      // If it closed an idle connection just as Kong sent a POST on it, the answer would be 502.
      server = plain.createServer({ keepAliveTimeout: 0 }, ({ url = '', headers }, response) => {
        if (url.endsWith('/hang')) return;
        response.writeHead(200, { 'x-echo': name, 'x-old': 'old', 'x-gone': 'here' });
        response.end(JSON.stringify({ backend: name, url, headers }));
      });
      this.#backends.set(name, server);
      await once(server.listen(0, LOOPBACK), 'listening');
    }
    return { address: LOOPBACK, port: (server.address() as AddressInfo).port };
  }

  /** Lowers the routes, and returns once the gateway serves them. */
  async serve(
    routes: readonly RouteModel[],
    { lua, globals = [], endpoints = {}, extra = [] }: Serving = {},
  ): Promise<Lowering> {
    const lowering = new Lowering(profile(this.#flavor, lua ?? this.gateway.real));
    lowering.globals.set('all', globals);
    const actions = routes.flatMap(({ rules }) => rules.map(({ action }) => action));
    for (const { origin } of actions.flatMap((action) => (action.type === 'forward' ? action.backends : []))) {
      lowering.endpoints.set(origin.name, endpoints[origin.name] ?? [await this.backend(origin.name)]);
    }
    const own = lowering.apply(...routes).entities();
    await this.post([...own, ...globals.flatMap((each) => pluginEntities(each, {})), ...extra]);
    return lowering;
  }

  async post(own: readonly Pick<Entity, 'section' | 'body'>[]): Promise<void> {
    const revision = `revision-${++this.#revision}`;
    const entities = [...own, ...markerEntities(profile(this.#flavor, false), revision)];
    const sections = SECTIONS.map((name) => [
      name,
      entities.filter(({ section }) => section === name).map(({ body }) => body),
    ]).filter(([, bodies]) => bodies.length > 0);
    const response = await fetch(`${this.gateway.adminUrl}/config`, {
      method: 'POST',
      headers: { 'content-type': 'text/yaml' },
      body: JSON.stringify({ _format_version: '3.0', ...Object.fromEntries(sections) }),
    });
    const reply = await response.text();
    if (response.status !== 201) throw new Error(`the gateway refused the configuration: ${reply}`);
    const served = async () =>
      (await this.send({ host: MARKER_HOST })).headers[REVISION_HEADER.toLowerCase()] === revision;
    await vi.waitUntil(served, { timeout: 30_000, interval: 5 });
  }

  async send({ scheme = 'http', host = 'a.test', path = '/', method = 'GET', headers = {} }: Call): Promise<Answer> {
    const { port } = new URL(scheme === 'http' ? this.gateway.proxyUrl : this.gateway.proxyTlsUrl);
    const request = (scheme === 'http' ? plain : tls).request({
      host: LOOPBACK,
      port,
      path,
      method,
      headers: { ...headers, host },
      servername: host.replace(/:.*/, ''),
      agent: this.#agents[scheme],
    });
    const [response] = (await once(request.end(), 'response')) as [plain.IncomingMessage];
    const body = await text(response);
    const seen = response.headers['x-echo'] ? (JSON.parse(body) as Answer['seen']) : undefined;
    return { status: response.statusCode ?? 0, headers: response.headers, ...(seen && { seen }) };
  }

  /** The backend's name, or else the status and any location. */
  async outcome(call: Call): Promise<string> {
    const { seen, status, headers } = await this.send(call);
    return seen?.backend ?? [status, headers.location].join(' ').trim();
  }

  async tally(count: number, call: Call): Promise<Record<string, number>> {
    const counts: Record<string, number> = {};
    for (let sent = 0; sent < count; sent++) {
      const outcome = await this.outcome(call);
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    }
    return counts;
  }
}
