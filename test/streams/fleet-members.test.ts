import { describe, expect, it } from 'vitest';
import { fleetMembers } from '../../src/streams/index.ts';
import { drive, raw } from './support.ts';

const start = () => drive(fleetMembers({ namespace: 'demo', name: 'admin', portNames: ['admin-tls', 'other-tls'] }));
const ports = [
  { name: 'other-tls', port: 1 },
  { name: 'admin-tls', port: 8444 },
];
const pod = (name: string, address: string, conditions = {}) => ({
  addresses: [address],
  conditions,
  targetRef: { kind: 'Pod', namespace: 'demo', name, uid: `uid-${name}` },
});
const slice = (name: string, endpoints: object[] | null, body = {}, service = 'admin') =>
  raw(
    'EndpointSlice',
    name,
    { addressType: 'IPv4', ports, endpoints, ...body },
    { labels: { 'kubernetes.io/service-name': service } },
  );

describe('fleetMembers', () => {
  it('lists pods by id, ready or not', () => {
    const leaving = pod('b', '::1', { ready: false, serving: true, terminating: true });
    const starting = pod('a', '127.0.0.1', { ready: true, serving: false });
    expect(start().list([slice('one', [leaving, starting])])).toEqual([
      [
        {
          id: 'uid-a',
          name: 'a',
          url: 'https://127.0.0.1:8444',
          serverName: 'pod.admin.demo.svc',
          pod: { namespace: 'demo', name: 'a', uid: 'uid-a' },
          serving: false,
          terminating: false,
        },
        expect.objectContaining({ id: 'uid-b', url: 'https://[::1]:8444', serving: true, terminating: true }),
      ],
    ]);
  });

  it('finds nobody in slices that are empty, foreign, without the port or without pods', () => {
    const endpoints = [pod('a', '127.0.0.1')];
    const slices = [
      slice('empty', null, { ports: null }),
      slice('foreign', endpoints, {}, 'proxy'),
      slice('portless', endpoints, { ports: [{ name: 'status', port: 8100 }] }),
      slice('podless', [{ addresses: ['127.0.0.1'] }]),
    ];
    expect(start().list(slices)).toEqual([[]]);
  });

  it('speaks after each finished list, and otherwise only of a change', () => {
    const watch = start();
    const one = slice('one', [pod('a', '127.0.0.1')]);
    expect(watch.start([one])).toEqual([]);
    expect([watch.finish(), watch.list([one])]).toMatchObject([[[{ name: 'a' }]], [[{ name: 'a' }]]]);
    expect([watch.put(one), watch.start([])]).toEqual([[], []]);
    expect(watch.remove(one)).toEqual([[]]);
  });

  it('counts a dual-stack pod once, at an address that stays', () => {
    const [v4, v6] = [slice('v4', [pod('a', '127.0.0.1')]), slice('v6', [pod('a', '::1')])];
    expect(start().list([v6, v4])).toMatchObject([[{ url: 'https://127.0.0.1:8444' }]]);
    const watch = start();
    watch.list([v6]);
    expect(watch.put(v4)).toEqual([]);
    expect(watch.remove(v6)).toMatchObject([[{ url: 'https://127.0.0.1:8444' }]]);
  });

  it('keeps a pod that moves between slices, and believes the slice that says it is terminating', () => {
    const watch = start();
    const [one, two] = ['one', 'two'].map((name) => slice(name, [pod('a', '127.0.0.1')]));
    watch.list([one!]);
    expect([watch.put(two!), watch.remove(one!)]).toEqual([[], []]);
    const leaving = slice('three', [pod('a', '127.0.0.1', { terminating: true })]);
    expect(watch.put(leaving)).toMatchObject([[{ terminating: true }]]);
  });
});
