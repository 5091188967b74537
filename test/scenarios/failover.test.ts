import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { KongPort } from '../../src/model/ports/kong.ts';
import { readRetained } from '../../src/runtime/ledger/format.ts';
import { until } from '../support/daemon.ts';
import type { World } from '../support/daemon.ts';
import { clusterPlugin, plugin, route, secret } from '../support/manifests.ts';
import { answer, expectFlow, expectHolds, settled, stage } from './stage.ts';

const auth = plugin('auth', 'key-auth', { configFrom: { secretKeyRef: { name: 'auth', key: 'config' } } });
const objects = [route('shop', { plugins: 'auth' }), auth, secret('auth', { config: 'key_names: [token]' })];
const broken = secret('auth', { config: 'key_names: 7' });
const RETAINED = { 'KongPlugin/default/auth': 'retained' };

async function ledgerSaved({ cluster }: World): Promise<void> {
  await until('the ledger', () =>
    JSON.stringify(cluster.read('ConfigMap', 'kong', 'lockstep-ledger')).includes('KongPlugin/default/auth'),
  );
}

describe('the ledger (F18)', () => {
  it('lets the controller and then every gateway restart with nothing changed', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    cluster.apply(broken);
    await expectHolds(daemon, RETAINED);
    await ledgerSaved(world);
    const hash = daemon.fleet().gateways[0]?.runningHash;

    const next = await daemon.restart();
    await expectHolds(next, RETAINED);
    expect(next.requests('post')).toEqual([]);
    await world.pods[0]?.remove();
    await world.addTestPod({ flavor: 'expressions' });
    await world.answers('/shop', 401);
    await settled(next);
    expect(next.fleet().gateways.map(({ runningHash }) => runningHash)).toEqual([hash]);
    expect(next.notes('push-rejected')).toEqual([]);
  });

  it('keeps a retained version until Kong has accepted its successor, over any number of restarts', async () => {
    let stalled = false;
    const wrapKong = (port: KongPort): KongPort => {
      const post = port.post.bind(port);
      return Object.assign(port, {
        async post(node, plan, options, signal) {
          if (stalled) await once(signal, 'abort');
          return post(node, plan, options, signal);
        },
      } satisfies Partial<KongPort>);
    };
    const { world, cluster, daemon } = await stage({ objects, wrapKong, flags: { 'vet-limit': '0' } });
    const saved = (): unknown => {
      const reading = readRetained(cluster.read('Secret', 'kong', 'lockstep-ledger') as RawObject);
      return reading.state === 'read' && reading.value.retained.length;
    };
    cluster.apply(broken);
    await expectHolds(daemon, RETAINED);
    await ledgerSaved(world);

    stalled = true;
    cluster.apply(secret('auth', { config: 'key_names: 8' }));
    let replica = daemon;
    for (const posts of [daemon.requests('post').length, 0]) {
      await until('the push', () => replica.requests('post').length > posts);
      expect(replica.core.savedLedger(replica.fleet().name).retained).toHaveLength(1);
      stalled = posts > 0;
      replica = await replica.restart();
    }
    await expectHolds(replica, RETAINED);
    expect(await answer(world, '/shop')).toBe(401);

    cluster.apply(secret('auth', { config: 'key_names: [mended]' }));
    await expect.poll(saved).toBe(0);
  });

  it('keeps a global guard whose default IngressClass is gone, on a standby and after a restart', async () => {
    const byDefault = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'IngressClass',
      metadata: { name: 'kong', annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } },
    };
    const guard = { ...clusterPlugin('auth', 'key-auth'), metadata: { name: 'auth', labels: { global: 'true' } } };
    const { world, cluster, daemon } = await stage({ objects: [byDefault, guard] });
    await until('the ledger', () =>
      JSON.stringify(cluster.read('ConfigMap', 'kong', 'lockstep-ledger')).includes('KongClusterPlugin//auth'),
    );
    cluster.remove('IngressClass', '', 'kong');
    const standby = await world.addReplica();
    await standby.ready();
    await daemon.stop();
    await until('the handover', () => standby.view().leadership.leading);
    await settled(standby);
    const next = await standby.restart();
    await settled(next);
    expect([...standby.requests('post'), ...next.requests('post')]).toEqual([]);
    expect(await answer(world, '/bystander')).toBe(401);

    cluster.remove('KongClusterPlugin', '', 'auth');
    await world.answers('/bystander', 200);
  });

  it('carries a running settle time over a restart', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    cluster.remove('KongPlugin', 'default', 'auth');
    await expectHolds(daemon, RETAINED);
    await ledgerSaved(world);
    const next = await daemon.restart();
    await expectHolds(next, RETAINED);
    expect(next.requests('post')).toEqual([]);
  });

  it('says so when it may not be written, and what was not saved is closed', async () => {
    const { world, cluster, daemon } = await stage({ objects });
    cluster.intercept = ({ verb, resource }) =>
      verb === 'create' && resource === 'Secret' ? failure('forbidden', 'secrets is forbidden') : undefined;
    cluster.apply(broken);
    await until('the warning', () => daemon.view().weaknesses.some(({ id }) => id === 'ledger-unusable'));
    await daemon.restart();
    await world.answers('/shop', 500);
    expect(await answer(world, '/bystander')).toBe('web');
  });
});

describe('leadership (F29)', () => {
  it('passes to a warm standby, which reloads nothing', async () => {
    const staged = await stage({ objects });
    const { world, cluster, daemon } = staged;
    const standby = await world.addReplica();
    await standby.ready();
    cluster.apply(broken);
    await expectHolds(standby, RETAINED);
    expect(cluster.writes.filter(({ client }) => client === standby.name)).toEqual([]);

    await daemon.stop();
    await until('the handover', () => standby.view().leadership.leading);
    await settled(standby);
    expect(standby.requests('post')).toEqual([]);
    await expectFlow({ ...staged, daemon: standby });
  });

  it('ends at the renew deadline, after which the replica writes nothing but stays up', async () => {
    const flags = {
      'election-lease-duration': '2s',
      'election-renew-deadline': '1s',
      'election-retry-period': '200ms',
    };
    const { world, cluster, daemon } = await stage({ flags });
    const standby = await world.addReplica({ flags });
    cluster.intercept = ({ client, resource }) =>
      client === daemon.name && resource === 'Lease' ? new Promise(() => {}) : undefined;
    await until('the handover', () => standby.view().leadership.leading);
    expect(daemon.view().leadership.leading).toBe(false);

    const [writes, posts] = [cluster.writes.length, daemon.requests('post').length];
    cluster.apply(route('shop'));
    await world.answers('/shop', 200);
    await until('its status', () => cluster.read('HTTPRoute', 'default', 'shop')?.status);
    expect(cluster.writes.slice(writes).filter(({ client }) => client === daemon.name)).toEqual([]);
    expect(daemon.requests('post')).toHaveLength(posts);
    expect((await daemon.get('/readyz')).status).toBe(200);
  });
});
