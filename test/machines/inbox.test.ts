import { describe, expect, it } from 'vitest';
import { Inbox } from '../../src/machines/inbox.ts';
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

function inboxOf(fleet = 'door.red') {
  const delivered: string[] = [];
  const inbox = new Inbox(fleet, bench.compiler, (changes) => delivered.push(...changes.map(({ key }) => key)));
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
    ['a route', changeOf(route('new'))],
    ['a consumer', changeOf(consumerWithKey('ann', 'key').find(({ kind }) => kind === 'KongConsumer')!)],
  ])('delivers %s at once, after what came before', ([, change]) => {
    const { inbox, delivered } = inboxOf();
    inbox.add([UNREAD], true, START);
    inbox.add([change], true, START + 1);
    expect(delivered).toEqual([UNREAD.key, change.key]);
    expect(inbox.dueAt).toBeUndefined();
  });

  it('keeps what the fleet does not read until it is due, also through a checkpoint', () => {
    const changes = [UNREAD, changeOf(service('unused')), changeOf(endpointSlice('unused-1', 'unused', 1))];
    const first = inboxOf();
    first.inbox.add(changes, true, START);
    expect(first.delivered).toEqual([]);

    const { inbox, delivered } = inboxOf();
    inbox.restore(first.inbox.save());
    expect([inbox.dueAt, inbox.has(UNREAD.key)]).toEqual([first.inbox.dueAt, true]);
    inbox.due(inbox.dueAt!);
    expect(delivered).toEqual(changes.map(({ key }) => key));
  });

  it('keeps nothing from a fleet that may not wait', () => {
    const { inbox, delivered } = inboxOf();
    inbox.add([UNREAD], false, START);
    expect(delivered).toEqual([UNREAD.key]);
  });

  it('is due within half a second, at another time than most others', () => {
    const waits = times(50, (index) => {
      const { inbox } = inboxOf(`door${index}.teams`);
      inbox.add([UNREAD], true, START);
      return inbox.dueAt! - START;
    });
    expect(waits.filter((ms) => ms <= 0 || ms > 500)).toEqual([]);
    expect(new Set(waits).size).toBeGreaterThan(40);
  });
});
