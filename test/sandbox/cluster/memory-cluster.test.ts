import { describe, expect, it } from 'vitest';
import { failure } from '../../../src/model/failure.ts';
import { MemoryCluster } from '../../../src/sandbox/cluster/index.ts';
import {
  clusterContract,
  eventually,
  list,
  listAll,
  listResult,
  never,
  route,
  startWatch,
} from '../../support/cluster-contract.ts';

const routes = { resource: 'HTTPRoute' } as const;

describe('MemoryCluster', () => {
  clusterContract(() => {
    const cluster = new MemoryCluster({ pageSize: 2 });
    return {
      port: cluster.port(),
      namespace: 'shop',
      apply: cluster.apply.bind(cluster),
      remove: cluster.remove.bind(cluster),
    };
  });

  it('dates objects by its clock, and gives a recreated one a new uid', () => {
    const cluster = new MemoryCluster({ now: () => Date.UTC(2030, 1, 2, 3, 4, 5, 678) });
    cluster.apply(route('shop', 'a'));
    const first = cluster.read('HTTPRoute', 'shop', 'a');
    cluster.remove('HTTPRoute', 'shop', 'a');
    cluster.apply(route('shop', 'a'));
    expect(first?.metadata['creationTimestamp']).toBe('2030-02-02T03:04:05Z');
    expect(cluster.all('HTTPRoute')[0]?.metadata.uid).not.toBe(first?.metadata.uid);
  });

  it('expires a watch from before its history', async () => {
    const cluster = new MemoryCluster({ historyLimit: 2 });
    const port = cluster.port();
    const { cursor } = await listAll(port, routes);
    cluster.apply([route('shop', 'a'), route('shop', 'b')]);
    const watch = startWatch(port, routes, cursor);
    await eventually(() => expect(watch.events).toHaveLength(2));
    cluster.cutWatches();
    const end = await watch.ended;

    cluster.apply(route('shop', 'c'));
    expect(await startWatch(port, routes, cursor).ended).toMatchObject({ reason: 'expired', cursor });
    cluster.forgetHistory();
    expect(await startWatch(port, routes, end.cursor).ended).toMatchObject({ reason: 'expired' });
  });

  it('installs and uninstalls kinds', async () => {
    const cluster = new MemoryCluster({ absent: ['HTTPRoute'] });
    const port = cluster.port();
    expect(await listResult(port, routes)).toMatchObject({ reason: 'absent' });
    expect(() => cluster.apply(route('shop', 'a'))).toThrow('has no HTTPRoute');

    cluster.install('HTTPRoute');
    cluster.apply(route('shop', 'a'));
    const watch = startWatch(port, routes, (await listAll(port, routes)).cursor);
    await eventually(() => expect(watch.opened).toBe(true));
    cluster.uninstall('HTTPRoute');
    expect(await watch.ended).toMatchObject({ ok: true });
    expect(watch.events).toEqual(['DELETED a']);
  });

  it('lets the hook fail a page, hold a call and refuse a write', async () => {
    const cluster = new MemoryCluster({ pageSize: 1 });
    const port = cluster.port('standby');
    cluster.apply([route('shop', 'a'), route('shop', 'b')]);
    cluster.intercept = ({ verb, page }) => {
      if (verb === 'get') return new Promise(() => {});
      return page === 0 ? undefined : failure('throttled', 'later');
    };

    const { pages, result } = await list(port, routes);
    expect(result).toMatchObject({ reason: 'throttled' });
    expect(pages).toHaveLength(1);
    await port.create('HTTPRoute', route('shop', 'c'), never);
    expect(cluster.writes).toMatchObject([{ client: 'standby', verb: 'create', name: 'c', result: { ok: false } }]);
    expect(cluster.all('HTTPRoute')).toHaveLength(2);

    const held = port.get({ ...routes, namespace: 'shop', name: 'a' }, never);
    port.close();
    expect(await held).toMatchObject({ reason: 'interrupted' });
  });

  it('tells every listener in order when one of them makes changes, and is silent when nothing changes', () => {
    const cluster = new MemoryCluster();
    const heard: string[] = [];
    cluster.onChange(() => cluster.apply(route('shop', 'echo')));
    cluster.onChange(({ object }) => heard.push(object.metadata.name));
    cluster.apply([route('shop', 'a'), route('shop', 'b')]);
    expect(heard).toEqual(['a', 'b', 'echo']);
  });
});
