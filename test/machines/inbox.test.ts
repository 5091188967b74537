import { describe, expect, it } from 'vitest';
import { Inbox, type InboxOptions } from '../../src/machines/inbox.ts';
import type { Change } from '../../src/model/changes.ts';
import { keyOf } from '../../src/model/keys.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { readObject } from '../../src/streams/index.ts';
import { CompileBench, START } from '../support/compile.ts';
import { consumerWithKey, endpointSlice, FOUNDATION, plugin, route, service, times } from '../support/manifests.ts';

const bench = new CompileBench().apply(
  ...FOUNDATION,
  service('used'),
  service('unused'),
  endpointSlice('used-1', 'used', 1),
  plugin('named', 'key-auth'),
  route('shop', { backend: 'used', plugins: 'named' }),
  route('waiting', { backend: 'used', plugins: 'missing' }),
);
bench.compile();

function changeOf(manifest: RawObject): Change {
  const object = readObject(manifest, bench.vault);
  return { key: keyOf(object), object };
}

function inboxOf(options: Partial<InboxOptions> = {}) {
  const delivered: string[] = [];
  const inbox = new Inbox({
    fleet: 'door.red',
    gateway: { namespace: 'red' },
    compiler: bench.compiler,
    isLoaded: () => true,
    deliver: (changes) => delivered.push(...changes.map(({ key }) => key)),
    ...options,
  });
  return { inbox, delivered };
}

const UNREAD = changeOf(plugin('other', 'key-auth'));

describe("a dedicated fleet's inbox", () => {
  it.for<[string, Change]>([
    ['a plugin that a route names', changeOf(plugin('named', 'basic-auth'))],
    ['a plugin that a route waits for', changeOf(plugin('missing', 'key-auth'))],
    ["a backend's Service", changeOf(service('used'))],
    ["a backend's new endpoints", changeOf(endpointSlice('used-2', 'used', 1))],
    ["the deletion of a backend's endpoints", { key: 'EndpointSlice/default/used-1', deleted: true }],
    ["endpoints that are no longer a backend's", changeOf(endpointSlice('used-1', 'unused', 1))],
    ["a Service in the Gateway's namespace", changeOf(service('red/door'))],
    ['a route', changeOf(route('new'))],
    ['a consumer', changeOf(consumerWithKey('ann', 'key').find(({ kind }) => kind === 'KongConsumer')!)],
  ])('delivers %s at once, after what came before', ([, change]) => {
    const { inbox, delivered } = inboxOf();
    inbox.add([UNREAD], START);
    inbox.add([change], START + 1);
    expect(delivered).toEqual([UNREAD.key, change.key]);
    expect(inbox.dueAt).toBeUndefined();
  });

  it('keeps what the fleet does not read until it is due, also through a checkpoint', () => {
    const changes = [UNREAD, changeOf(service('unused')), changeOf(endpointSlice('unused-1', 'unused', 1))];
    const first = inboxOf();
    first.inbox.add(changes, START);
    expect(first.delivered).toEqual([]);

    const { inbox, delivered } = inboxOf();
    inbox.restore(first.inbox.save());
    expect([inbox.dueAt, inbox.has(UNREAD.key)]).toEqual([first.inbox.dueAt, true]);
    inbox.due(inbox.dueAt!);
    expect(delivered).toEqual(changes.map(({ key }) => key));
  });

  it.for<[string, Partial<InboxOptions>]>([
    ['is the shared one', { gateway: undefined }],
    ['is loading', { isLoaded: () => false }],
    ['has yet to compile a route', { compiler: new CompileBench().apply(route('new', { plugins: 'other' })).compiler }],
  ])('keeps nothing while its fleet %s', ([, options]) => {
    const { inbox, delivered } = inboxOf(options);
    inbox.add([UNREAD], START);
    expect(delivered).toEqual([UNREAD.key]);
  });

  it('is due within half a second, at another time than most others', () => {
    const waits = times(50, (index) => {
      const { inbox } = inboxOf({ fleet: `door${index}.teams` });
      inbox.add([UNREAD], START);
      return inbox.dueAt! - START;
    });
    expect(waits.filter((ms) => ms <= 0 || ms > 500)).toEqual([]);
    expect(new Set(waits).size).toBeGreaterThan(40);
  });
});
