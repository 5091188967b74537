import { describe, expect, it } from 'vitest';
import { readSamples } from '../../src/sandbox/demo/samples.ts';
import { Traffic } from '../../src/sandbox/demo/traffic.ts';
import { startWorld, until, World } from '../support/daemon.ts';

const holderIn = ({ cluster }: World) =>
  (cluster.read('Lease', 'kong', 'lockstep')?.['spec'] as { holderIdentity: string } | undefined)?.holderIdentity;

describe('the daemon', () => {
  it('configures a discovered gateway, and shows that on its servers with no secret', async () => {
    const { world, cluster, daemon } = await startWorld({ pods: 0, objects: readSamples('samples') });
    await world.addBackend('charges', 'payments');
    const pod = await world.addTestPod({ flavor: 'expressions', workers: 2 });
    await world.podsReady();
    expect(pod.gateOpen).toBe(true);
    await world.answers('/payments', 200, { apikey: 'sample-key' });

    const plugin = cluster.read('KongPlugin', 'payments', 'require-key')!;
    cluster.apply({ ...plugin, config: { key_names: ['planted-name'], misspelt: true } });
    await until('the ledger to retain the plugin', () => cluster.read('Secret', 'kong', 'lockstep-ledger'));

    const debug = ['successful', 'failed', 'raw-error', 'fallback', 'fallback.dot'].map(
      (name) => `/debug/config/${name}`,
    );
    const replies = await Promise.all(
      [...debug, '/api/status', '/metrics', '/readyz?verbose'].map((path) => daemon.get(path)),
    );
    const [successful, , , fallback] = replies.map(({ body }) => body);
    expect(JSON.parse(successful!).hash).toBe(daemon.fleet().gateways[0]?.runningHash);
    expect(JSON.parse(fallback!).backfilledObjects).toMatchObject([{ name: 'require-key' }]);
    expect(replies.filter(({ status }) => status !== 200 && status !== 204)).toEqual([]);
    expect(JSON.stringify([replies, daemon.logs, daemon.steps])).not.toMatch(/sample-key|planted-name/);
  });

  it('is live, and says why it is not ready, while a list hangs', async () => {
    const world = new World();
    world.cluster.intercept = ({ resource }) => (resource === 'HTTPRoute' ? new Promise(() => {}) : undefined);
    const daemon = await world.addReplica();
    expect((await daemon.get('/healthz')).status).toBe(200);
    expect((await daemon.get('/metrics')).status).toBe(200);
    expect(await daemon.get('/readyz')).toMatchObject({ status: 500, body: expect.stringMatching(/\[-\].*HTTPRoute/) });
  });

  it("serves Node's metrics, and none that it does not sample", async () => {
    const { body } = await (await new World().addReplica()).get('/metrics');
    expect(body).toMatch(/^process_cpu_seconds_total /m);
    expect(body.match(/^nodejs_eventloop_lag\w+/gm)).toEqual(['nodejs_eventloop_lag_seconds']);
  });

  it('releases the Lease and its ports when stopped', async () => {
    const { world, daemon } = await startWorld();
    await until('leadership', () => holderIn(world) === daemon.settings.identity);
    expect(await daemon.stop(30_000)).toBe('stopped');
    expect(holderIn(world)).toBe('');
    expect((await daemon.get('/healthz')).status).toBe(0);
  });

  it('stops all the same when the API server hangs', async () => {
    const { cluster, daemon } = await startWorld();
    await until('leadership', () => daemon.view().leadership.leading);
    cluster.intercept = () => new Promise(() => {});
    expect(await daemon.stop(50)).toBe('stopped');
    expect(daemon.logs.at(-1)?.msg).toContain('without having released the Lease');
  });

  it('restarts beside a fixed gateway without reloading it', async () => {
    const world = new World();
    const gateway = await world.addGateway();
    const first = await world.addReplica({ flags: { 'kong-admin-url': gateway.adminUrl } });
    await first.ready();
    const second = await first.restart();
    await second.ready();
    expect(first.notes('pushed')).toMatchObject([{ reloaded: true }]);
    expect(second.notes('pushed').filter(({ reloaded }) => reloaded)).toEqual([]);
  });
});

describe("the demo's traffic", () => {
  it('counts an unexpected answer as a failure', async () => {
    const pod = await new World().addPod();
    const traffic = new Traffic(() => pod, [{ path: '/shop', expected: 200 }]);
    traffic.start();
    await until('a failure', () => traffic.tally.failed).finally(() => traffic.stop());
    expect(traffic.summary()).toContain('GET /shop gave 404, not 200');
  });
});
