import * as harness from '../../test/cluster/harness/index.ts';
import type { Gateways } from '../../test/cluster/harness/index.ts';
import { consumer, credential, plugin, route, TLS_HOST, tlsGateway } from '../../test/cluster/support/index.ts';
import { makeCertificate } from '../../test/support/certificates.ts';
import { visit } from '../../test/support/visit.ts';
import type { Estate } from './estate.ts';

export interface Change {
  apply(): Promise<unknown>;
  /** Asks on a fresh connection. */
  isServed(gateways: Gateways): Promise<boolean>;
}

const keyOf = (turn: number) => credential('key', 'key-auth', { key: `key-${turn}` });

/** By name, what makes the next change of each kind. */
export async function kindsOfChange({ cluster }: Estate): Promise<Record<string, () => Change>> {
  const { api } = cluster;
  const pods = await Promise.all(['even', 'odd'].map((name) => harness.startEcho(cluster, name)));
  const pairs = await Promise.all(['even', 'odd'].map((name) => makeCertificate({ names: [name, TLS_HOST] })));
  const guarded = (name: string) => route(name, { plugins: 'auth', backends: ['route-0'] });
  await api.applyAll([
    ...harness.serviceFor(pods[0]!, { name: 'moving' }),
    harness.httpRoute({ name: 'moving' }),
    plugin('auth', 'key-auth'),
    keyOf(0),
    consumer('holder', ['key']),
    guarded('locked'),
    ...(await tlsGateway()),
  ]);

  const counting = (make: (turn: number) => Change) => {
    let turn = 0;
    return () => make(++turn);
  };
  const ask = (gateways: Gateways, path: string, headers = {}) => gateways.proxy(gateways.pod(), path, { headers });
  return {
    'A guarded route': counting((turn) => ({
      apply: () => api.create(guarded(`added-${turn}`)),
      isServed: async (gateways) => (await ask(gateways, `/added-${turn}`)).status === 401,
    })),
    'An endpoint': counting((turn) => ({
      apply: () => api.apply(harness.endpointSlice({ name: 'moving', endpoints: [pods[turn % 2]!] })),
      isServed: async (gateways) => (await ask(gateways, '/moving')).json().pod === ['even', 'odd'][turn % 2],
    })),
    'A revoked key': counting((turn) => ({
      apply: () => api.apply(keyOf(turn)),
      isServed: async (gateways) => (await ask(gateways, '/locked', { apikey: `key-${turn - 1}` })).status === 401,
    })),
    'A certificate': counting((turn) => ({
      apply: () => api.apply(harness.tlsSecret({ name: 'shop-tls', ...pairs[turn % 2]! })),
      async isServed(gateways) {
        const urls = { proxyUrl: '', proxyTlsUrl: gateways.pod().url(8443, '/', 'https') };
        return (await visit(urls, `https://${TLS_HOST}/`)).certificate === ['even', 'odd'][turn % 2];
      },
    })),
  };
}
