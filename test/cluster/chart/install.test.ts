// The Helm chart in deploy/chart, installed by Helm itself.
import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { makeCertificate } from '../../support/certificates.ts';
import {
  condition,
  gateway,
  namespace,
  READINESS_GATE,
  request,
  startCluster,
  startTraffic,
  waitFor,
  type Cluster,
} from '../harness/index.ts';
import {
  addBackend,
  complaints,
  daemonOf,
  KEY_HOLDER,
  plugin,
  printFigures,
  refusalOf,
  refusedRequests,
  rolledOut,
  route,
  routeCondition,
  served,
  trafficFigures,
  WITH_KEY,
} from '../support/index.ts';
import { restricted, runHelm } from './helm.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
});

const helm = (command: string, release: string, ...values: (string | object)[]) =>
  runHelm(cluster, command, release, 'gateway.drainSeconds=2', ...values);

/** The Secrets that the chart once made itself. */
async function madeByHelm(release: string): Promise<object> {
  const issuer = await makeCertificate({ names: ['lockstep-ca'], ca: true });
  const hosts = { gateway: `*.${release}-admin.${release}.svc`, controller: `${release}-webhook.${release}.svc` };
  const secrets = Object.entries(hosts).map(async ([side, host]) => {
    const { cert, key } = await makeCertificate({ names: [host], issuer });
    const data = { 'ca.crt': btoa(issuer.cert), 'tls.crt': btoa(cert), 'tls.key': btoa(key) };
    return {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: `${release}-${side}-tls` },
      type: 'kubernetes.io/tls',
      data,
    };
  });
  return { tls: { generate: false }, webhook: { caBundle: issuer.cert }, extraObjects: await Promise.all(secrets) };
}

describe('the chart', () => {
  it('serves under its own rights, guards the Admin API, and upgrades and renews its certificates without losing a request', async () => {
    const { api } = cluster;
    await api.create(restricted('edge'));
    await addBackend(cluster, 'web');
    await api.applyAll([gateway(), ...KEY_HOLDER, plugin('auth', 'key-auth'), route('shop', { plugins: 'auth' })]);
    const settings = ['controller.journal.storage=emptyDir', 'gateway.replicas=1'];
    await helm('install', 'edge', ...settings, await madeByHelm('edge'));
    const [pod] = await rolledOut(cluster, 'edge', 'edge-gateway');
    const daemons = (await rolledOut(cluster, 'edge', 'edge-controller')).map(daemonOf);
    const refusedAtFirst = await refusedRequests(cluster);

    expect(condition(pod!.object, READINESS_GATE)).toMatchObject({ status: 'True' });
    expect((await request(pod!.url(8000, '/shop'), { headers: WITH_KEY })).status).toBe(200);
    await routeCondition(cluster, 'shop', 'Programmed', 'True');
    const metrics = await Promise.all(daemons.map((daemon) => daemon.metrics()));
    expect(metrics.map((one) => one.sum('lockstep_gateway_takes_deltas'))).toContain(1);
    const withoutCertificate = await request(pod!.url(8444, '/', 'https')).catch(() => ({ status: 400 }));
    expect(withoutCertificate.status).toBe(400);
    expect(await refusalOf(cluster, plugin('limit', 'rate-limiting', { minute: 'soon' }))).toContain('config.minute');
    for (const daemon of daemons) {
      expect(complaints(daemon)).toEqual([]);
      expect(readdirSync(`/proc/${daemon.process.pid}/root/var/lib/lockstep/journal`)).not.toEqual([]);
    }

    // A version is retained, and then another, so that both halves of the ledger are created and updated.
    await api.apply(route('shop', { plugins: 'auth,late' }));
    await api.waitFor('Secret', 'edge/edge-ledger', Boolean);
    await api.apply(plugin('late', 'cors'));
    await routeCondition(cluster, 'shop', 'Programmed', 'True');

    const ca = async () => (await api.get('Secret', 'edge/edge-gateway-tls'))['data']['ca.crt'];
    const firstCa = await ca();
    const proxy = { namespace: 'edge', service: 'edge-proxy', port: 'proxy' };
    const traffic = await startTraffic(cluster, {
      ...proxy,
      path: '/shop?delay=100',
      headers: WITH_KEY,
      perSecond: 20,
    });
    await helm('upgrade', 'edge', ...settings, 'gateway.workers=1', 'controller.flags.probe-interval=1s');
    const [replacement] = await rolledOut(cluster, 'edge', 'edge-gateway');
    const successors = (await rolledOut(cluster, 'edge', 'edge-controller')).map(daemonOf);
    expect(await ca()).toBe(firstCa);
    expect(await refusalOf(cluster, plugin('limit', 'rate-limiting', { minute: 'soon' }))).toContain('config.minute');

    await api.delete('Secret', 'edge/edge-controller-tls');
    await waitFor('the old CA to be retired', async () => !atob(await ca()).includes(atob(firstCa)));
    await waitFor('a gateway with the new CA alone', async () => {
      const { metadata } = await api.get('Deployment', 'edge/edge-gateway');
      return metadata['annotations']['deployment.kubernetes.io/revision'] === '4';
    });
    const [renewed] = await rolledOut(cluster, 'edge', 'edge-gateway');
    await api.apply(route('after'));
    await served([renewed!], '/after', 'web');
    await traffic.waitForMore(10);
    const report = await traffic.stop();
    printFigures(trafficFigures(report));
    expect(report.failures).toEqual([]);
    expect(Object.keys(report.targets)).toEqual(expect.arrayContaining([pod!.name, replacement!.name, renewed!.name]));
    expect(await refusalOf(cluster, plugin('limit', 'rate-limiting', { minute: 'soon' }))).toContain('config.minute');
    expect(successors.flatMap(complaints)).toEqual([]);
    expect(await refusedRequests(cluster)).toBe(refusedAtFirst);
  });

  it('needs, and has, no right to the Secrets of a namespace that it does not watch', async () => {
    const { api } = cluster;
    await api.createAll([restricted('inner'), namespace('team')]);
    await addBackend(cluster, 'team/web');
    await api.applyAll([
      gateway({ namespace: 'team', className: 'inner' }),
      route('team/tools', { parentRefs: [{ name: 'kong' }] }),
    ]);
    const own = ['ingressClass=inner', 'gatewayClass=inner', 'controllerName=example.test/inner'];
    await helm(
      'install',
      'inner',
      ...own,
      'watchNamespaces={team}',
      'controller.replicas=1',
      'gateway.replicas=1',
      'controller.flags.inspector-token=hush',
    );
    await served(await rolledOut(cluster, 'inner', 'inner-gateway'), '/tools', 'team/web');
    await routeCondition(cluster, 'team/tools', 'Programmed', 'True');
    const [controller] = await rolledOut(cluster, 'inner', 'inner-controller');
    expect(complaints(daemonOf(controller!))).toEqual([]);
    expect(JSON.stringify(controller!.object)).not.toContain('hush');
    expect(readFileSync(`/proc/${daemonOf(controller!).process.pid}/environ`, 'utf8')).toContain(
      'INSPECTOR_TOKEN=hush',
    );

    async function may(verb: string, resource: string, where: string, name?: string): Promise<boolean> {
      const user = 'system:serviceaccount:inner:inner-controller';
      const spec = { user, resourceAttributes: { verb, resource, namespace: where, name } };
      return (await api.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status.allowed;
    }
    expect(await may('list', 'secrets', 'team')).toBe(true);
    expect(await may('list', 'secrets', 'default')).toBe(false);
    expect(await may('update', 'secrets', 'inner', 'inner-ledger')).toBe(true);
    expect(await may('update', 'secrets', 'inner', 'inner-gateway-tls')).toBe(true);
    expect(await may('update', 'secrets', 'inner', 'inner-controller-flags')).toBe(false);
    expect(await may('create', 'secrets', 'team')).toBe(false);
  });

  it("has Kong count each route's requests, a later route's too", async ({ skip }) => {
    if (!process.env['KONG_BIN']) skip('needs real Kong: set KONG_BIN');
    const { api } = cluster;
    await api.create(restricted('counted'));
    await addBackend(cluster, 'counted/web');
    await api.apply(gateway({ namespace: 'counted', className: 'counted' }));
    const own = ['ingressClass=counted', 'gatewayClass=counted', 'controllerName=example.test/counted'];
    await helm('install', 'counted', ...own, 'controller.replicas=1', 'gateway.replicas=1', 'gateway.metrics=true');
    const pods = await rolledOut(cluster, 'counted', 'counted-gateway');
    await api.apply(route('counted/tools', { parentRefs: [{ name: 'kong' }] }));
    await served(pods, '/tools', 'counted/web');
    await expect
      .poll(async () => (await request(pods[0]!.url(8100, '/metrics'))).body, { timeout: 10_000 })
      .toMatch(/^kong_http_requests_total\{.*tools.*code="200"/m);
  });
});
