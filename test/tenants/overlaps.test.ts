import { describe, expect, it } from 'vitest';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { ingress, route, type RouteOptions } from '../support/manifests.ts';
import { Platform } from './platform.ts';

const at = (reference: string, path: string, options: RouteOptions = {}) =>
  route(reference, { hostnames: ['shop.test'], path, ...options });
const ingressAt = (reference: string, path: string) =>
  ingress(reference, { host: 'shop.test', paths: { [path]: 'web' } });
const keyOf = ({ kind, metadata }: RawObject) => `${kind}/${metadata.namespace}/${metadata.name}` as ObjectKey;

const API = at('red/api', '/api');

describe('on a host that nobody has reserved', () => {
  it.each([
    ['a path below', API, at('blue/new', '/api/pay')],
    ['a path below, by an Ingress', API, ingressAt('blue/new', '/api/pay')],
    ["a path below an Ingress's", ingressAt('red/api', '/api'), at('blue/new', '/api/pay')],
    ['one exact path', API, ingressAt('blue/new', 'Exact /api/pay')],
    ['one method', API, at('blue/new', '/api', { match: { method: 'GET' } })],
    ['one host of a wildcard', at('red/api', '/api', { hostnames: ['*.test'] }), at('blue/new', '/')],
    ["a path below the platform's", at('kong/api', '/api'), at('blue/new', '/api/pay')],
  ])('a route that takes %s is served, and both are told', (_, loser, taker) => {
    const platform = new Platform([loser, taker]);
    expect(platform.answers('shop.test/api/pay')).toEqual(['blue/new']);
    expect(platform.told(keyOf(taker))).toContain(
      `takes requests that a route of namespace ${loser.metadata.namespace}`,
    );
    expect(platform.told(keyOf(loser))).toMatch(/namespace blue takes .*lockstep\.internal\/hostnames/);
    expect(platform.remove(keyOf(taker)).told(keyOf(loser))).toBe('');
  });

  it('the younger of two equal routes is told that it loses', () => {
    const platform = new Platform([API, at('blue/new', '/api')]);
    expect(platform.answers('shop.test/api')).toEqual(['red/api']);
    expect(platform.told('HTTPRoute/blue/new')).toContain('namespace red takes');
  });

  it.each([
    ['a regex', at('blue/new', '~/api/p.y')],
    ['a regex that starts above it', at('blue/new', '~/a.i/pay')],
    ['a prefix that ends within its segment', ingressAt('blue/new', 'ImplementationSpecific /ap')],
  ])('both are told of an overlap by %s', (_, other) => {
    const platform = new Platform([API, other]);
    expect(platform.told('HTTPRoute/red/api')).toContain('namespace blue');
    expect(platform.told(keyOf(other))).toContain('namespace red');
  });

  it.each([
    ['paths side by side', API, at('blue/new', '/books')],
    ['paths that only start alike', API, at('blue/new', '/api-docs')],
    ['a prefix that ends within a longer segment', API, ingressAt('blue/new', 'ImplementationSpecific /api-docs')],
    [
      'long prefixes that differ only at their end',
      ingressAt('red/api', `ImplementationSpecific /${'a'.repeat(100)}1`),
      ingressAt('blue/new', `ImplementationSpecific /${'a'.repeat(100)}2`),
    ],
    ['different hosts', API, at('blue/new', '/api', { hostnames: ['blue.test'] })],
    ['an exact path above', API, ingressAt('blue/new', 'Exact /')],
    [
      'different methods',
      at('red/api', '/', { match: { method: 'GET' } }),
      at('blue/new', '/', { match: { method: 'PUT' } }),
    ],
    ['routes of one namespace', API, at('red/new', '/api/pay')],
    ["the platform's catch-all", route('kong/rest', { path: '/' }), API],
    ['a challenge', at('red/all', '/'), ingressAt('blue/solver', 'Exact /.well-known/acme-challenge/token')],
  ])('nobody is told of %s', (_, one, other) => {
    const platform = new Platform([one, other]);
    expect([platform.told(keyOf(one)), platform.told(keyOf(other))]).toEqual(['', '']);
  });
});
