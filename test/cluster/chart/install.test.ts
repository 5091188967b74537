// The Helm chart in deploy/chart, installed by Helm itself.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import {
  condition,
  gateway,
  namespace,
  READINESS_GATE,
  request,
  startCluster,
  startTraffic,
  type Cluster,
} from '../harness/index.ts';
import { newFolder } from '../harness/network.ts';
import { program, REPOSITORY } from '../harness/prerequisites.ts';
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

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
});

async function helm(command: string, release: string, ...settings: string[]): Promise<string> {
  const values = ['controller.image.repository=lockstep', 'gateway.drainSeconds=4', ...settings];
  const args = [...command.split(' '), release, join(REPOSITORY, 'deploy/chart'), '--namespace', release];
  const env = { HOME: newFolder(), KUBECONFIG: cluster.admin.kubeconfig };
  return (await promisify(execFile)(program('helm'), [...args, '--set', values.join()], { env })).stdout;
}

/** Where Pod Security turns away all but the most confined pods. */
function restricted(name: string) {
  return { ...namespace(name), metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } } };
}

describe('the chart', () => {
  it('serves under its own rights, guards the Admin API, and upgrades without losing a request', async () => {
    const { api } = cluster;
    await api.create(restricted('edge'));
    await addBackend(cluster, 'web');
    await api.applyAll([gateway(), ...KEY_HOLDER, plugin('auth', 'key-auth'), route('shop', { plugins: 'auth' })]);
    const settings = ['controller.journal.storage=emptyDir', 'gateway.replicas=1'];
    await helm('install', 'edge', ...settings);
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
    await traffic.waitForMore(10);
    const report = await traffic.stop();
    printFigures(trafficFigures(report));
    expect(report.failures).toEqual([]);
    expect(Object.keys(report.targets)).toEqual([pod!.name, replacement!.name]);
    expect(await ca()).toBe(firstCa);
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
    await helm('install', 'inner', ...own, 'watchNamespaces={team}', 'controller.replicas=1', 'gateway.replicas=1');
    await served(await rolledOut(cluster, 'inner', 'inner-gateway'), '/tools', 'team/web');
    await routeCondition(cluster, 'team/tools', 'Programmed', 'True');
    expect((await rolledOut(cluster, 'inner', 'inner-controller')).map(daemonOf).flatMap(complaints)).toEqual([]);

    async function may(verb: string, resource: string, where: string, name?: string): Promise<boolean> {
      const user = 'system:serviceaccount:inner:inner-controller';
      const spec = { user, resourceAttributes: { verb, resource, namespace: where, name } };
      return (await api.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status.allowed;
    }
    expect(await may('list', 'secrets', 'team')).toBe(true);
    expect(await may('list', 'secrets', 'default')).toBe(false);
    expect(await may('update', 'secrets', 'inner', 'inner-ledger')).toBe(true);
    expect(await may('update', 'secrets', 'inner', 'inner-gateway-tls')).toBe(false);
    expect(await may('create', 'secrets', 'team')).toBe(false);
  });

  it('renders valid objects with every option on, and refuses a value that it does not know', async () => {
    await cluster.api.create(namespace('full'));
    const text = await helm(
      'template',
      'full',
      'controller.journal.storage=persistentVolume,controller.dedicatedFleetNamespaces={default},controller.flags.vet-limit=1000000',
      'gateway.replicas=null,gateway.ipv6=true,gateway.config.untrusted_lua=false,gateway.podSpec.nodeSelector.pool=edge',
      'gateway.streams[0].port=53,gateway.streams[0].containerPort=9053,gateway.streams[0].protocol=UDP',
      'gateway.config.plugins=bundled\\,mine,gateway.config.lua_package_path=/opt/?.lua;;',
      'gateway.podSpec.readinessGates[0].conditionType=example.test/registered,fixedUser=false',
      'tls.generate=false,monitoring.enabled=true,monitoring.labels.team=edge,createClasses=false',
    );
    const objects = parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
    const items = objects.filter(({ apiVersion }) => !apiVersion.startsWith('monitoring.'));
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    expect(await cluster.kubectl(['create', '--dry-run=server', '-f', '-'], list)).toContain('statefulset');
    expect(objects.map(({ kind }) => kind)).not.toContain('Secret');
    const { readinessGates } = objects.find(({ kind }) => kind === 'Deployment').spec.template.spec;
    expect(readinessGates).toEqual([{ conditionType: READINESS_GATE }, { conditionType: 'example.test/registered' }]);
    expect(text).not.toMatch(/runAsUser|runAsGroup|fsGroup/);
    for (const part of ['--vet-limit=1000000', '0.0.0.0:9053 udp reuseport, [::]:9053', 'job="full/full-controller"']) {
      expect(text).toContain(part);
    }
    for (const merged of ['"bundled,mine,lockstep"', '"/etc/lockstep/lua/?.lua;/opt/?.lua;;"'])
      expect(text).toContain(merged);
    expect(await helm('template', 'full', 'gateway.companionPlugin=false')).not.toMatch(/\.lua|KONG_PLUGINS/);
    await expect(helm('template', 'full', 'gateway.replica=3')).rejects.toThrow('replica');
  });
});
