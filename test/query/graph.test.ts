import { expect, it } from 'vitest';
import { dependantsOf, dependenciesOf, isRead } from '../../src/query/graph.ts';
import { CompileBench, profileOf } from '../support/compile.ts';
import { FOUNDATION, plugin, route, secret, service } from '../support/manifests.ts';

const bench = new CompileBench({ profiles: [profileOf('expressions')] });
bench.apply(
  ...FOUNDATION,
  service('web'),
  service('spare'),
  secret('settings', { config: '{}' }),
  plugin('auth', 'key-auth', { configFrom: { secretKeyRef: { name: 'settings', key: 'config' } } }),
  route('cart', { plugins: 'auth' }),
  route('lost', { backend: 'absent' }),
);
bench.compile();
const { graph } = bench.compiler;

it('finds what an object needs, nearest first, with the object that leads there', () => {
  const needs = dependenciesOf(graph, 'HTTPRoute/default/cart', 100);
  expect(needs.get('KongPlugin/default/auth')).toBe('HTTPRoute/default/cart');
  expect(needs.get('Secret/default/settings')).toBe('KongPlugin/default/auth');
  const order = [...needs.keys()];
  expect(order.indexOf('Service/default/web')).toBeLessThan(order.indexOf('Secret/default/settings'));
  expect(order).not.toContain('HTTPRoute/default/cart');
});

it('keeps the direct dependencies when the limit cuts the search short', () => {
  const needs = dependenciesOf(graph, 'HTTPRoute/default/cart', 1);
  expect([needs.has('KongPlugin/default/auth'), needs.has('Secret/default/settings')]).toEqual([true, false]);
});

it('finds what needs an object, and no bystander', () => {
  expect([...dependantsOf(graph, 'Secret/default/settings')]).toEqual([
    ['KongPlugin/default/auth', 'Secret/default/settings'],
    ['HTTPRoute/default/cart', 'KongPlugin/default/auth'],
  ]);
});

it('knows of a missing object that something asks for', () => {
  expect([isRead(graph, 'Service/default/absent'), isRead(graph, 'Service/default/spare')]).toEqual([true, false]);
});
