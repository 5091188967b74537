import { lastValueFrom, Subscription, toArray } from 'rxjs';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Outcome } from '../../src/model/failure.ts';
import type { Resource } from '../../src/model/kinds.ts';
import type { ClusterPort, Cursor, RawObject, Scope, WatchEvent } from '../../src/model/ports/cluster.ts';

/** A source of objects, and the way its users change them. */
export interface Subject {
  port: ClusterPort;
  /** Exists, and is empty. */
  namespace: string;
  /** Both are awaited, and end once the change can be listed. */
  apply(object: RawObject): unknown;
  remove(resource: Resource, namespace: string, name: string): unknown;
}

export const never = new AbortController().signal;

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 30_000, interval: 20 });
}

export function succeeded<T>(outcome: Outcome<T>): T {
  if (!outcome.ok) throw new Error(`${outcome.reason}: ${outcome.message}`);
  return outcome;
}

/** Runs a list to its end. */
export async function list(port: ClusterPort, scope: Scope) {
  const events = await lastValueFrom(port.list(scope).pipe(toArray()));
  const last = events.pop();
  if (last?.type !== 'listed') throw new Error('the list ended without a result');
  const pages = events.map((event) => (event.type === 'page' ? event.items : expect.unreachable()));
  return { pages, result: last.result };
}

export const listResult = async (port: ClusterPort, scope: Scope) => (await list(port, scope)).result;

export async function listAll(port: ClusterPort, scope: Scope) {
  const { pages, result } = await list(port, scope);
  const { apiVersion, resourceVersion } = succeeded(result);
  const items = pages.flat();
  return { items, names: items.map((item) => item.metadata.name), cursor: { apiVersion, resourceVersion } };
}

/** `events` holds lines such as `ADDED name`. `ended` waits for the watch to close and complete. */
export function startWatch(port: ClusterPort, scope: Scope, from: Cursor) {
  const seen = { opened: false, events: [] as string[], objects: [] as RawObject[] };
  const subscription = new Subscription();
  const ended = new Promise<Outcome & { cursor: Cursor }>((resolve, reject) => {
    let last: WatchEvent | undefined;
    const next = (event: WatchEvent) => {
      last = event;
      if (event.type === 'opened') seen.opened = true;
      if (!('object' in event)) return;
      seen.events.push(`${event.type} ${event.object.metadata.name}`);
      seen.objects.push(event.object);
    };
    const complete = () => (last?.type === 'closed' ? resolve(last.result) : reject(new Error('no closed event')));
    subscription.add(port.watch(scope, from).subscribe({ next, complete, error: reject }));
  });
  const stop = () => subscription.unsubscribe();
  onTestFinished(stop);
  return Object.assign(seen, { ended, stop });
}

export function route(namespace: string, name: string, host = 'a.example', labels?: object): RawObject {
  return {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'HTTPRoute',
    metadata: { namespace, name, labels },
    spec: { hostnames: [host] },
  };
}

export function secret(namespace: string, name: string, text = 'pässword ✓'): RawObject {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, stringData: { key: text } };
}

/** What every `ClusterPort` must do. Call it inside `describe`. */
export function clusterContract(start: () => Subject | Promise<Subject>): void {
  async function setUp() {
    const subject = await start();
    const { port, namespace } = subject;
    onTestFinished(() => port.close());
    const routes: Scope = { resource: 'HTTPRoute', namespace };
    const read = async (name: string) =>
      succeeded(await port.get({ resource: 'HTTPRoute', namespace, name }, never)).object;
    return { subject, port, namespace, routes, read };
  }

  it('lists objects with their kind, version and identity', async () => {
    const { subject, port, namespace, routes } = await setUp();
    expect((await listAll(port, routes)).items).toEqual([]);
    await subject.apply(route(namespace, 'b'));
    await subject.apply({ ...route(namespace, 'a'), apiVersion: 'gateway.networking.k8s.io/v1beta1' });

    const { items, names, cursor } = await listAll(port, routes);
    expect(names).toEqual(['a', 'b']);
    expect(cursor.apiVersion).toBe('gateway.networking.k8s.io/v1');
    expect(items[0]).toMatchObject({
      apiVersion: cursor.apiVersion,
      kind: 'HTTPRoute',
      metadata: { namespace, generation: 1, creationTimestamp: expect.stringMatching(/^[\d-]{10}T[\d:]{8}Z$/) },
    });
    expect(new Set(items.map((item) => item.metadata.uid)).size).toBe(2);
    expect((await listAll(port, { ...routes, namespace: 'elsewhere' })).items).toEqual([]);
  });

  it('selects by name and by label', async () => {
    const { subject, port, namespace, routes } = await setUp();
    await subject.apply(route(namespace, 'a', 'a.example', { 'example.com/team': 'red', main: 'true' }));
    await subject.apply(route(namespace, 'b', 'a.example', { 'example.com/team': 'blue' }));
    await subject.apply(route(namespace, 'c'));

    expect((await listAll(port, { ...routes, name: 'b' })).names).toEqual(['b']);
    expect((await listAll(port, { ...routes, name: 'a,b=c\\' })).names).toEqual([]);
    for (const [labelSelector, names] of Object.entries({
      'example.com/team=red': ['a'],
      'example.com/team==blue': ['b'],
      'example.com/team!=red': ['b', 'c'],
      main: ['a'],
      '!main': ['b', 'c'],
      'example.com/team in (red, blue),!main': ['b'],
      'example.com/team notin (red,blue)': ['c'],
    })) {
      expect((await listAll(port, { ...routes, labelSelector })).names, labelSelector).toEqual(names);
    }
  });

  it('gives Secrets whole, or as metadata only', async () => {
    const { subject, port, namespace } = await setUp();
    const scope: Scope = { resource: 'Secret', namespace, metadataOnly: true };
    await subject.apply(secret(namespace, 'one'));
    const { items, cursor } = await listAll(port, scope);
    const watch = startWatch(port, scope, cursor);
    await subject.apply(secret(namespace, 'two'));
    await eventually(() => expect(watch.events).toEqual(['ADDED two']));

    const slim = { apiVersion: 'v1', kind: 'Secret', metadata: expect.objectContaining({ namespace }) };
    expect([...items, ...watch.objects]).toEqual([slim, slim]);
    const whole = await listAll(port, { resource: 'Secret', namespace, name: 'one' });
    expect(whole.items).toMatchObject([
      { kind: 'Secret', data: { key: Buffer.from('pässword ✓').toString('base64') } },
    ]);
    expect(whole.items[0]).not.toHaveProperty('stringData');
  });

  it('watches from a list, and goes on from where it stopped', async () => {
    const { subject, port, namespace, routes } = await setUp();
    const { cursor } = await listAll(port, routes);
    await subject.apply(route(namespace, 'a'));
    const first = startWatch(port, routes, cursor);
    await subject.apply(route(namespace, 'a', 'b.example'));
    await eventually(() => expect(first.events).toEqual(['ADDED a', 'MODIFIED a']));
    expect(first.opened).toBe(true);
    first.stop();
    const resourceVersion = first.objects.at(-1)!.metadata.resourceVersion!;

    await subject.remove('HTTPRoute', namespace, 'a');
    const second = startWatch(port, routes, { ...cursor, resourceVersion });
    await eventually(() => expect(second.events).toEqual(['DELETED a']));
    expect(first.events).toHaveLength(2);
  });

  it('reports entering and leaving a selector as adding and deleting', async () => {
    const { subject, port, namespace, routes } = await setUp();
    const scope = { ...routes, labelSelector: 'team=red' };
    const watch = startWatch(port, scope, (await listAll(port, scope)).cursor);
    for (const team of ['blue', 'red', 'green']) await subject.apply(route(namespace, 'a', 'a.example', { team }));
    await eventually(() => expect(watch.events).toEqual(['ADDED a', 'DELETED a']));
  });

  it('keeps status apart, and moves the generation with the spec alone', async () => {
    const { subject, port, namespace, read } = await setUp();
    await subject.apply(route(namespace, 'a'));
    const { apiVersion, kind, metadata } = await read('a');
    const status = { parents: [] };
    const { object } = succeeded(await port.updateStatus('HTTPRoute', { apiVersion, kind, metadata, status }, never));
    expect(object).toMatchObject({ status, spec: { hostnames: ['a.example'] }, metadata: { generation: 1 } });
    expect(object.metadata.resourceVersion).not.toBe(metadata.resourceVersion);

    expect(await port.updateStatus('HTTPRoute', object, never)).toEqual({ ok: true, object });
    const stale = await port.updateStatus('HTTPRoute', { apiVersion, kind, metadata, status }, never);
    expect(stale).toMatchObject({ reason: 'conflict' });

    await subject.apply(route(namespace, 'a', 'a.example', { team: 'red' }));
    expect((await read('a')).metadata).toMatchObject({ generation: 1, labels: { team: 'red' } });
    await subject.apply(route(namespace, 'a', 'b.example'));
    expect(await read('a')).toMatchObject({ status, metadata: { generation: 2, uid: metadata.uid } });
  });

  it('lets one of two writers take a Lease', async () => {
    const { port, namespace } = await setUp();
    const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { namespace, name: 'leader' } };
    const address = { resource: 'Lease', namespace, name: 'leader' } as const;
    expect(await port.get(address, never)).toMatchObject({ reason: 'not-found' });
    const { object } = succeeded(await port.create('Lease', lease, never));
    expect(await port.create('Lease', lease, never)).toMatchObject({ reason: 'conflict' });

    const take = (holderIdentity: string) => port.update('Lease', { ...object, spec: { holderIdentity } }, never);
    const outcomes = await Promise.all([take('a'), take('b')]);
    expect(outcomes.filter((outcome) => !outcome.ok)).toMatchObject([{ reason: 'conflict' }]);
    expect(await port.get(address, never)).toEqual(outcomes.find((outcome) => outcome.ok));
  });

  it('ends calls when they are abandoned or the port is closed', async () => {
    const { port, namespace, routes } = await setUp();
    const address = { resource: 'HTTPRoute', namespace, name: 'a' } as const;
    expect(await port.get(address, AbortSignal.abort())).toMatchObject({ reason: 'interrupted' });
    const watch = startWatch(port, routes, (await listAll(port, routes)).cursor);
    await eventually(() => expect(watch.opened).toBe(true));
    port.close();
    expect(await watch.ended).toMatchObject({ reason: 'interrupted' });
    expect(await listResult(port, routes)).toMatchObject({ reason: 'interrupted' });
  });
}
