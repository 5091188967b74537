import { expect, it } from 'vitest';
import { CompileBench, entitiesOf } from '../../support/compile.ts';
import { FOUNDATION, ingress, route, service, times } from '../../support/manifests.ts';
import { Registry } from '../scene.ts';

it('a route renumbers only those that tie with it, and every priority fits in 31 bits', () => {
  const registry = new Registry();
  const hostOf = (index: number) =>
    [undefined, 'a.test', '*.test', `${'x.'.repeat(100)}test`, `*.${'x.'.repeat(100)}test`][index % 5];
  const pathOf = (index: number) => `/${'long'.repeat(index)}`;
  const objects = times(200, (index) => {
    const [host, path] = [hostOf(index), pathOf(index)];
    return index % 2
      ? route(`r${index}`, { hostnames: host && [host], path })
      : ingress(`r${index}`, { host, paths: { [path]: 'web' } });
  });
  const bench = new CompileBench().apply(...FOUNDATION, service('web'));
  const priorities = () =>
    new Map(
      Object.values(bench.compile())
        .flatMap(entitiesOf)
        .flatMap(({ section, body }) => (section === 'routes' ? [[body.name, body.priority]] : [])),
    );

  const [oldest, ...others] = [route('first', { hostnames: ['a.test'], path: pathOf(1) }), ...objects].map((one) =>
    registry.admit(one),
  );
  bench.apply(...others);
  const before = priorities();
  bench.apply(oldest!);
  const after = priorities();

  expect([...before].filter(([name, priority]) => after.get(name) !== priority).map(([name]) => name)).toEqual([
    'httproute.default.r1.a.test.0.0',
  ]);
  expect([after.size, [...after.values()].every((priority) => priority >= 0 && priority < 2 ** 31)]).toEqual([
    201,
    true,
  ]);
});
