import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { describe, expect, it } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { scratch } from '../adapters/files/scratch.ts';
import { makeCertificate } from '../support/certificates.ts';
import { until, World, type ReplicaOptions } from '../support/daemon.ts';
import {
  consumer,
  consumerWithKey,
  FOUNDATION,
  ingress,
  plugin,
  route,
  secret,
  service,
} from '../support/manifests.ts';
import { Operator } from '../support/operator.ts';

const fromSecret = (name: string) => ({ configFrom: { secretKeyRef: { name, key: 'config' } } });

function post(url: string, body: string): Promise<{ status?: number; body: string; servedAs?: string }> {
  return new Promise((resolve, reject) => {
    request(url, { method: 'POST', agent: false, rejectUnauthorized: false }, (response) => {
      const servedAs = (response.socket as TLSSocket).getPeerCertificate().subjectaltname;
      text(response).then((answer) => resolve({ status: response.statusCode, body: answer, servedAs }), reject);
    })
      .on('error', reject)
      .end(body);
  });
}

async function startWebhook(objects: RawObject[], { pods = 1, ...options }: ReplicaOptions & { pods?: number } = {}) {
  const { cert, key } = await makeCertificate({ names: ['first.test'] });
  const files = scratch({ 'tls.crt': cert, 'tls.key': key });
  const world = new World();
  world.cluster.apply([...FOUNDATION, service('web'), ...objects]);
  if (pods > 0) await world.addTestPod({ flavor: 'traditional' });
  const flags = {
    'admission-webhook-listen': '127.0.0.1:0',
    'admission-webhook-cert-file': files.path('tls.crt'),
    'admission-webhook-key-file': files.path('tls.key'),
    ...options.flags,
  };
  const daemon = await world.addReplica({ ...options, flags });
  await Promise.all([daemon.ready(), world.podsReady()]);
  const url = String(daemon.logs.find((line) => line['logger'] === 'webhook')?.['url']);

  async function review(object: RawObject, { version = 'v1', ...more }: Record<string, unknown> = {}) {
    const asked = { uid: 'the-uid', operation: more['oldObject'] ? 'UPDATE' : 'CREATE', object, ...more };
    const apiVersion = `admission.k8s.io/${String(version)}`;
    return JSON.parse((await post(url, JSON.stringify({ apiVersion, kind: 'AdmissionReview', request: asked }))).body);
  }
  /** `allowed`, or the refusal or warnings after a word for which it is. */
  async function ruling(object: RawObject, oldObject?: RawObject): Promise<string> {
    const { allowed, status, warnings } = (await review(object, { oldObject })).response;
    if (!allowed) return `refused: ${status.message}`;
    return warnings ? `warned: ${warnings.join('; ')}` : 'allowed';
  }
  return { world, daemon, url, files, review, ruling };
}

describe('the admission webhook', () => {
  it('warns that an edit will be held, and judges it among the other held edits', async () => {
    const { world, daemon, ruling } = await startWebhook([route('shop'), route('blog')]);
    const objects = ['HTTPRoute/default/shop', 'KongPlugin/default/auth'] as const;
    await new Operator(world.cluster.port('operator')).pause('incident', { objects });
    await until('the pause', () => daemon.view().pause);
    world.cluster.apply(plugin('auth', 'key-auth'));
    await until('the plugin to be held', () => daemon.view().pause?.heldEdits.length);
    expect(await ruling(route('shop', { plugins: 'auth' }))).toMatch(
      /^warned: Edits to this object are held by a pause since \S+Z: incident$/,
    );
    expect(await ruling(route('blog', { path: '/news' }))).toBe('allowed');
  });

  it("gives the core's verdicts and Kong's, and changes nothing that is served", async () => {
    const settings = secret('limits', { config: 'minute: 5' });
    const { ruling, daemon } = await startWebhook([
      ...consumerWithKey('till', 'hunter1'),
      secret('copy-key', { key: 'hunter1' }, 'key-auth'),
      settings,
      plugin('limit', 'rate-limiting', fromSecret('limits')),
      route('shop', { plugins: 'limit' }),
      ingress('old', { paths: { '/site': 'web' }, defaultBackend: 'web' }),
    ]);
    const { revision } = daemon.fleet();
    const cases: [RawObject, RegExp][] = [
      [route('fine', { plugins: 'limit' }), /^allowed$/],
      [plugin('auth', 'key-auth'), /^allowed$/],
      [route('odd', { path: '~/x{2,1}' }), /^refused: HTTPRoute default\/odd/],
      [route('query', { match: { queryParams: [{ name: 'v', value: '2' }] } }), /^refused: .*expressions/],
      [plugin('bad', 'rate-limiting', { config: { minute: 'hunter2' } }), /^refused: .*config\.minute/],
      [plugin('unknown', 'no-such-plugin'), /^refused: KongPlugin default\/unknown/],
      [consumer('twin', { username: 'till', credentials: [] }), /^refused: .*username/],
      [consumer('copy'), /^refused: KongConsumer default\/copy/],
      [secret('keyless', { user: 'x' }, 'key-auth'), /^refused: Secret default\/keyless/],
      [secret('strange', { key: 'x' }, 'no-such-type'), /^refused: Secret default\/strange/],
      [
        secret('limits', { config: 'minute: hunter3' }),
        /^refused: Secret default\/limits.*KongPlugin default\/limit: /,
      ],
      [secret('limits', { config: 'minute: 6' }), /^allowed$/],
      [ingress('odd', { annotations: { protocols: 'smtp' } }), /^refused: Ingress default\/odd.*smtp/],
      // Deploy tools apply in any order.
      [ingress('renamed', { paths: { '/site': 'web' }, defaultBackend: 'web' }), /^warned: .*same host and path/],
      [ingress('early', { host: 'a.test', paths: { '/': 'later' }, tls: 'later' }), /^warned: .*later does not exist/],
      [route('early', { plugins: 'later' }), /^warned: .*later does not exist/],
      [route('early', { backend: 'later' }), /^warned: .*later does not exist/],
      [plugin('early', 'cors', fromSecret('later')), /^warned: .*does not exist/],
      [consumer('early'), /^warned: .*does not exist/],
    ];
    const rulings = [];
    for (const [object] of cases) rulings.push(await ruling(object));
    expect(rulings).toEqual(cases.map(([, expected]) => expect.stringMatching(expected)));
    expect(JSON.stringify([rulings, daemon.logs])).not.toContain('hunter');
    expect(daemon.fleet()).toMatchObject({ revision, holds: [] });
    expect((await daemon.get('/metrics')).body).toContain('lockstep_admission_reviews_total{outcome="warned"} 6');
  });

  it('F26: lets bystanders in while others conflict or are broken, and lets the broken be edited', async () => {
    const broken = plugin('broken', 'rate-limiting', { config: { minute: 'soon' } });
    const labelled = (object: RawObject) => ({ ...object, metadata: { ...object.metadata, labels: { team: 'a' } } });
    const { ruling } = await startWebhook([
      ...consumerWithKey('a', 'same'),
      ...consumerWithKey('b', 'same'),
      ...consumerWithKey('c', 'own'),
      broken,
      route('closed', { plugins: 'broken' }),
    ]);
    expect(await ruling(secret('renewed', { 'tls.crt': 'new' }))).toBe('allowed');
    expect(await ruling(secret('c-key', { key: 'rotated' }, 'key-auth'))).toBe('allowed');
    expect(await ruling(secret('b-key', { key: 'mended' }, 'key-auth'))).toBe('allowed');
    expect(await ruling(route('other'))).toBe('allowed');
    expect(await ruling(service('web'))).toBe('allowed');
    expect(await ruling(route('also', { plugins: 'broken' }))).toMatch(/^warned: .*default\/broken/);
    expect(await ruling(labelled(consumer('b')), consumer('b'))).toMatch(/^warned/);
    expect(await ruling(labelled(broken), broken)).not.toMatch(/^refused/);
    expect(await ruling(plugin('broken', 'rate-limiting', { config: { minute: 5 } }), broken)).toBe('allowed');
    expect(await ruling(secret('c-key', { key: 'same' }, 'key-auth'))).toMatch(/^refused/);
  });

  it('lets in what it cannot judge, and says so', async () => {
    const bad = plugin('bad', 'no-such-plugin');
    const alone = await startWebhook([], { pods: 0 });
    expect(await alone.ruling(bad)).toMatch(/^warned: not fully checked, because no gateway is ready/);
    expect(await alone.ruling(service('other'))).toBe('allowed');

    const silent = await startWebhook([], {
      flags: { 'vet-limit': '0' },
      wrapKong: (port) =>
        Object.assign(port, {
          vet: (_node: unknown, _entities: unknown, signal: AbortSignal) =>
            new Promise((resolve) => signal.addEventListener('abort', () => resolve({ ok: false }))),
        }),
    });
    expect(await silent.ruling(bad)).toMatch(/^warned: not fully checked, because no gateway answered in time/);
  });

  it("leaves alone what is another installation's, or on its way out", async () => {
    const { ruling } = await startWebhook([], { flags: { 'watch-namespace': 'default' } });
    const bad = plugin('bad', 'no-such-plugin');
    const withMetadata = (more: object) => ({ ...bad, metadata: { ...bad.metadata, ...more } });
    expect(await ruling(bad)).toMatch(/^refused/);
    expect(await ruling(withMetadata({ namespace: 'elsewhere' }))).toBe('allowed');
    expect(await ruling(withMetadata({ annotations: { 'kubernetes.io/ingress.class': 'other' } }))).toBe('allowed');
    expect(await ruling(withMetadata({ deletionTimestamp: '2026-01-01T00:00:00Z' }))).toBe('allowed');
    expect(await ruling(route('odd', { parent: 'not-ours', path: '~/(' }))).toBe('allowed');
  });

  it('answers in the version it was asked in, and takes a new certificate only once it is whole', async () => {
    const { review, url, files, daemon } = await startWebhook([], { pods: 0 });
    for (const version of ['v1', 'v1beta1']) {
      expect(await review(service('other'), { version })).toEqual({
        apiVersion: `admission.k8s.io/${version}`,
        kind: 'AdmissionReview',
        response: { uid: 'the-uid', allowed: true },
      });
    }
    for (const body of ['', '{"apiVersion":', '[]']) expect((await post(url, body)).status).toBe(400);

    const { cert, key } = await makeCertificate({ names: ['second.test'] });
    files.write('tls.crt', cert);
    await until('a complaint', () => daemon.logs.some(({ msg }) => msg.includes('keeps its old certificate')));
    expect((await post(url, '')).servedAs).toBe('DNS:first.test');
    files.write('tls.key', key);
    await until('the new certificate', async () => (await post(url, '')).servedAs === 'DNS:second.test');
  });
});
