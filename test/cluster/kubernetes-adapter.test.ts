import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createKubernetesCluster, type Timeouts } from '../../src/adapters/kubernetes/index.ts';
import type { Resource } from '../../src/model/kinds.ts';
import type { ClusterPort } from '../../src/model/ports/cluster.ts';
import { mockServer, page, reply } from '../adapters/kubernetes/mock-server.ts';
import {
  clusterContract,
  eventually,
  listAll,
  listResult,
  never,
  route,
  secret,
  startWatch,
  succeeded,
} from '../support/cluster-contract.ts';
import { startCluster, type Cluster, type KubeObject } from './harness/index.ts';
import { FULL_SIZE } from './support/index.ts';

let cluster: Cluster;
let namespaces = 0;
beforeAll(async () => {
  cluster = await startCluster({ crds: ['httproutes'] });
});

function connect({ kubeconfig } = cluster.lockstep, timeouts?: Partial<Timeouts>): ClusterPort {
  const port = createKubernetesCluster({ kubeconfig, qps: 100, burst: 300, timeouts });
  onTestFinished(() => port.close());
  return port;
}

async function newNamespace(): Promise<string> {
  const name = `test-${++namespaces}`;
  await cluster.api.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  return name;
}

async function verdictOn(port: ClusterPort, resource: Resource): Promise<string> {
  const outcome = await listResult(port, { resource });
  return outcome.ok ? 'listed' : outcome.reason;
}

describe('the Kubernetes adapter', () => {
  clusterContract(async () => ({
    port: connect(),
    namespace: await newNamespace(),
    apply: (object) => cluster.api.apply(object as KubeObject),
    remove: (kind, namespace, name) => cluster.api.delete(kind, `${namespace}/${name}`),
  }));

  it('pages through Secrets and reads one by name, with no right to get them', async () => {
    const namespace = await newNamespace();
    await cluster.api.createAll(Array.from({ length: 250 }, (_, i) => secret(namespace, `s${i}`) as KubeObject));
    const rules = [{ apiGroups: [''], resources: ['secrets'], verbs: ['list', 'watch'] }];
    const port = connect(await cluster.serviceAccount({ name: 'reader', rules }));

    const { names } = await listAll(port, { resource: 'Secret', namespace, metadataOnly: true });
    expect(new Set(names).size).toBe(250);
    const { items } = await listAll(port, { resource: 'Secret', namespace, name: 's99' });
    expect(items).toMatchObject([{ data: { key: expect.any(String) } }]);
    expect(await port.get({ resource: 'Secret', namespace, name: 's99' }, never)).toMatchObject({
      reason: 'forbidden',
      message: expect.stringContaining('cannot get resource "secrets"'),
    });
  });

  it("leaves a built-in object's labels alone when it writes the status", async () => {
    const [port, namespace] = [connect(), await newNamespace()];
    const kept = { labels: { app: 'kong' }, annotations: { note: 'kept' } };
    const spec = { type: 'LoadBalancer', ports: [{ port: 80 }] };
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name: 'proxy', ...kept }, spec };
    const { resourceVersion } = succeeded(await port.create('Service', service, never)).object.metadata;

    const status = { loadBalancer: { ingress: [{ hostname: 'proxy.example' }] } };
    const slim = { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name: 'proxy', resourceVersion }, status };
    expect(await port.updateStatus('Service', slim, never)).toMatchObject({ object: { metadata: kept, spec, status } });
    expect(await port.updateStatus('Service', slim, never)).toMatchObject({ reason: 'conflict' });
  });

  it('names the refused field, and not its value', async () => {
    const outcome = await connect().create('HTTPRoute', route('default', 'bad', 'hunter2!'), never);
    expect(outcome).toMatchObject({ reason: 'error', message: expect.stringContaining('spec.hostnames[0]') });
    expect(JSON.stringify(outcome)).not.toContain('hunter2');
  });

  it('sees a quiet watch end on time', async () => {
    const port = connect(cluster.lockstep, { watchMs: 2000 });
    const scope = { resource: 'HTTPRoute', namespace: await newNamespace() } as const;
    expect(await startWatch(port, scope, (await listAll(port, scope)).cursor).ended).toMatchObject({ ok: true });
  });

  it('finds a kind absent until its CRD arrives, with or without rights', async () => {
    const [mighty, powerless] = [connect(), connect(await cluster.serviceAccount({ name: 'powerless' }))];
    expect(await verdictOn(mighty, 'KongPlugin')).toBe('absent');
    expect(await verdictOn(powerless, 'KongPlugin')).toBe('absent');
    expect(await verdictOn(powerless, 'GRPCRoute')).toBe('absent');
    await cluster.installCrds(['kongplugins']);
    await eventually(async () => expect(await verdictOn(mighty, 'KongPlugin')).toBe('listed'));
    await eventually(async () => expect(await verdictOn(powerless, 'KongPlugin')).toBe('forbidden'));
  });

  it('never finds an installed kind absent while the API server restarts', async () => {
    const rules = [{ apiGroups: ['gateway.networking.k8s.io'], resources: ['httproutes'], verbs: ['list'] }];
    const ports = [connect(), connect(await cluster.serviceAccount({ name: 'no-crds', rules }))];
    const verdicts = new Set<string>();
    await cluster.stopApiServer();
    const starting = cluster.startApiServer();
    const poll = async (port: ClusterPort) => {
      const verdict = await verdictOn(port, 'HTTPRoute');
      verdicts.add(verdict);
      return verdict;
    };
    await Promise.all([
      starting,
      ...ports.map((port) => expect.poll(() => poll(port), { interval: 10, timeout: 120_000 }).toBe('listed')),
    ]);
    expect(verdicts).toContain('unreachable');
    expect(verdicts).not.toContain('absent');
  });
});

// On a mock, since these Secrets would not fit in etcd's default quota. At full size it moves a gigabyte.
const SECRETS = FULL_SIZE ? 4000 : 800;
it(`lists ${SECRETS} Secrets with the largest possible annotation in under 50 MB`, async () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': randomBytes(190_000).toString('base64') };
  const item = gzipSync(JSON.stringify({ metadata: { name: 'release', annotations } }));
  const server = await mockServer(({ path, query }, response) => {
    if (!path.endsWith('/secrets')) return reply(response, 200, page([]));
    const limit = Number(query['limit']);
    const sent = Number(query['continue'] ?? 0) + limit;
    const metadata = { resourceVersion: '1', continue: sent < SECRETS ? String(sent) : '' };
    response.writeHead(200, { 'content-encoding': 'gzip' });
    for (let i = 0; i < limit; i++) response.write(Buffer.concat([gzipSync(i === 0 ? '{"items":[' : ','), item]));
    return response.end(gzipSync(`],"metadata":${JSON.stringify(metadata)}}`));
  });

  const outfile = join(server.folder.dir, 'measure.mjs');
  const js =
    "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";
  const entryPoints = [join(import.meta.dirname, '../adapters/kubernetes/measure-list.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', banner: { js } });
  const { stdout } = await promisify(execFile)(process.execPath, [outfile, server.kubeconfig()]);
  const { outcome, count, addedMb } = JSON.parse(stdout);
  expect({ outcome, count }).toMatchObject({ outcome: { ok: true }, count: SECRETS });
  console.info(`Listing added ${addedMb.toFixed(0)} MB at peak`);
  expect(addedMb).toBeLessThan(50);
});
