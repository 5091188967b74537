import { randomBytes } from 'node:crypto';
import { beforeAll, expect, it } from 'vitest';
import { makeCertificate } from '../../support/certificates.ts';
import {
  gateway,
  secret,
  tlsSecret,
  type Cluster,
  type Controller,
  type Gateways,
  type KubeObject,
} from '../harness/index.ts';
import {
  applyForTest,
  consumer,
  controllerForTest,
  credential,
  fleetOf,
  plugin,
  pluginFromSecret,
  printFigures,
  route,
  served,
  settings,
  settled,
  startStack,
  warningsOn,
} from '../support/index.ts';

let cluster: Cluster;
let gateways: Gateways;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({}));
});

const PIECE = 12;
const piecesOf = (text: string): string[] =>
  Array.from({ length: text.length - PIECE + 1 }, (_, start) => text.slice(start, start + PIECE));

/** Secret values by where they are planted. Even a piece of one counts as a leak. */
class Markers {
  readonly #values = new Map<string, string>();

  get size(): number {
    return this.#values.size;
  }

  plant(place: string, value = `m${randomBytes(12).toString('hex')}`): string {
    if (!this.#values.has(place)) this.#values.set(place, value);
    return this.#values.get(place) ?? value;
  }

  /** Base64 depends on where in a longer text the value starts. */
  foundIn(text: string): string[] {
    const forms = (value: string): string[] => [value, ...['', ' ', '  '].map((shift) => btoa(shift + value))];
    const shows = (value: string): boolean =>
      forms(value)
        .flatMap(piecesOf)
        .some((piece) => text.includes(piece));
    return [...this.#values].filter(([, value]) => shows(value)).map(([place]) => place);
  }
}

async function soundObjects(markers: Markers): Promise<KubeObject[]> {
  const pair = await makeCertificate({ names: ['secure.test'] });
  const stray = await makeCertificate({ names: ['mismatched.test'] });
  // This stretch of the PEM is the private number, between a fixed header and the public key.
  const privatePart = (key: string): string => key.split('\n').slice(1).join('').slice(48, 88);
  markers.plant('a TLS key', privatePart(pair.key));
  markers.plant('a TLS key that does not match', privatePart(stray.key));
  const annotations = {
    note: markers.plant('an annotation of a Secret'),
    'kubectl.kubernetes.io/last-applied-configuration': btoa(markers.plant('a last applied configuration')),
  };
  const listeners = ['secure', 'mismatched'].map((name) => ({
    name,
    port: 443,
    protocol: 'HTTPS',
    hostname: `${name}.test`,
    tls: { certificateRefs: [{ name }] },
  }));
  const header = (place: string): string => `x-token:${markers.plant(place)}`;
  const patch = { path: '/add/headers/0', valueFrom: { secretKeyRef: { name: 'patched', key: 'value' } } };
  return [
    gateway({ name: 'secure', listeners }),
    tlsSecret({ name: 'secure', annotations, ...pair }),
    tlsSecret({ name: 'mismatched', annotations, cert: pair.cert, key: stray.key }),
    credential('ann-key', 'key-auth', { key: markers.plant('an API key') }),
    credential('ann-password', 'basic-auth', { username: 'ann', password: markers.plant('a password') }),
    consumer('ann', ['ann-key', 'ann-password']),
    plugin('inline', 'request-transformer', { add: { headers: [header('inline settings')] } }),
    pluginFromSecret('whole', 'request-transformer'),
    settings('whole', { add: { headers: [header('settings from a Secret')] } }),
    { ...plugin('patched', 'request-transformer', { add: { headers: [] } }), configPatches: [patch] },
    secret({ name: 'patched', annotations, data: { value: JSON.stringify(header('a patch')) } }),
    pluginFromSecret('keyed', 'cors'),
    settings('keyed', { max_age: 1 }),
    pluginFromSecret('garbled', 'cors'),
    settings('garbled', { max_age: 1 }),
    ...['inline', 'whole', 'patched', 'keyed', 'garbled'].map((name) => route(name, { plugins: name })),
  ];
}

/** Settings of request-transformer that Kong refuses in words that quote the marker. */
function quotable(markers: Markers): Record<'inline' | 'whole' | 'patched' | 'keyed', object> {
  return {
    inline: { http_method: markers.plant('refused inline settings') },
    whole: { http_method: markers.plant('refused settings from a Secret') },
    patched: { add: { headers: [markers.plant('a refused patch')] } },
    keyed: { [markers.plant('the name of a field in a Secret')]: true },
  };
}

function brokenObjects(markers: Markers): KubeObject[] {
  const { inline, whole, keyed } = quotable(markers);
  return [
    plugin('inline', 'request-transformer', inline),
    settings('whole', whole),
    secret({ name: 'patched', data: { value: JSON.stringify(markers.plant('a refused patch')) } }),
    settings('keyed', keyed),
    secret({ name: 'garbled', data: { config: `{ "token": "${markers.plant('a Secret that does not parse')}` } }),
    credential('bob-key', 'key-auth', { key: markers.plant('an API key') }),
    consumer('bob', ['bob-key']),
  ];
}

async function diagnostics(controller: Controller): Promise<Record<string, string>> {
  const { api } = cluster;
  const paths = ['successful', 'failed', 'raw-error', 'fallback', 'fallback.dot'].map(
    (page) => `/debug/config/${page}`,
  );
  const pages = [...paths, '/api/status'].map(async (path) => [path, (await controller.inspector(path)).body]);
  const kinds = ['GatewayClass', 'Gateway', 'HTTPRoute', 'KongPlugin', 'KongConsumer', 'Pod'];
  const objects = (await Promise.all(kinds.map((kind) => api.list(kind)))).flat();
  return {
    ...Object.fromEntries(await Promise.all(pages)),
    metrics: (await controller.metrics()).text,
    readiness: (await controller.readyz()).body,
    statuses: JSON.stringify(objects.map((object) => object['status'])),
    events: JSON.stringify(await api.list('Event')),
    ledger: JSON.stringify(await api.get('ConfigMap', 'leaks-ledger')),
    logs: controller.process.stdout() + controller.process.stderr(),
  };
}

it('the gateway quotes these secrets when it refuses them, and the search finds them plain or in base64', async () => {
  const markers = new Markers();
  await gateways.waitListening();
  let replies = '';
  for (const config of Object.values(quotable(markers))) {
    const body = JSON.stringify({ name: 'request-transformer', config });
    const options = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
    replies += (await gateways.admin(gateways.pod(), '/schemas/plugins/validate', options)).body;
  }
  for (const text of [replies, btoa(replies)]) expect(markers.foundIn(text)).toHaveLength(4);
});

it.each([
  { by: 'vetting', args: [], mayBeEmpty: ['/debug/config/failed'] },
  { by: 'a rejected push', args: ['--vet-limit=0'], mayBeEmpty: [] },
])(
  'no secret reaches a log, Event, status, metric, page or the ledger after $by (F27)',
  async ({ args, mayBeEmpty }) => {
    const markers = new Markers();
    await applyForTest(cluster, await soundObjects(markers));
    const controller = await controllerForTest(cluster, {
      args: ['--log-level=trace', '--election-id=leaks', ...args],
    });
    await served(gateways, '/patched', 'web');
    await settled(controller, gateways);
    const loaded = await Promise.all(
      ['/inline', '/whole', '/patched'].map((path) => gateways.proxy(gateways.pod(), path)),
    );
    expect(markers.foundIn(loaded.map(({ body }) => body).join())).toHaveLength(3);

    await applyForTest(cluster, brokenObjects(markers));
    const broken = ['garbled', 'inline', 'keyed', 'patched', 'whole'];
    await expect
      .poll(async () => (await fleetOf(controller)).holds.map(({ key }) => key))
      .toEqual(expect.arrayContaining(broken.map((name) => `KongPlugin/default/${name}`)));
    for (const [kind, name] of [['KongConsumer', 'bob'], ...broken.map((name) => ['KongPlugin', name])] as [
      string,
      string,
    ][]) {
      const { uid } = (await cluster.api.get(kind, name)).metadata;
      await expect
        .poll(async () => (await warningsOn(cluster, kind, name)).map((event) => event['involvedObject'].uid))
        .toContain(uid);
    }
    await settled(controller, gateways);
    // The ledger is saved after a short rest, which nothing above waits for.
    await expect
      .poll(async () => JSON.stringify(await cluster.api.get('ConfigMap', 'leaks-ledger')))
      .toContain('config.http_method');

    const places = Object.entries(await diagnostics(controller));
    const bytes = places.reduce((sum, [, text]) => sum + text.length, 0);
    printFigures({ markers: markers.size, places: places.length, bytes });
    expect(
      places.flatMap(([place, text]) => markers.foundIn(text).map((marker) => `${place} shows ${marker}`)),
    ).toEqual([]);
    expect(mayBeEmpty).toEqual(expect.arrayContaining(places.filter(([, text]) => !text).map(([place]) => place)));
    for (const place of ['logs', 'events', 'statuses', 'ledger', '/api/status']) {
      expect(Object.fromEntries(places)[place], place).toContain('config.http_method');
    }
  },
);
