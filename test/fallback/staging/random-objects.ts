import fc from 'fast-check';
import { clusterPlugin, ingress, route, rule, service } from '../../support/manifests.ts';

export const RUNS = Number(process.env.RUNS ?? 40);
export const SEED = Number(process.env.SEED ?? 7);
const guard = fc.constantFrom(undefined, undefined, 'auth', 'fence', 'limit');
const backend = fc.constantFrom('web', 'other');
const match = fc.constantFrom({}, {}, { method: 'POST' });

export function anyObjects({
  names = ['one', 'two', 'three'],
  hosts = [undefined, 'a.test', 'a.test', '*.test'],
  paths = ['/', '/a', '/a/b', '/c'],
  maxLength = 3,
} = {}) {
  const [name, host, path] = [names, hosts, paths].map((all) => fc.constantFrom(...all));
  const object = fc.oneof(
    {
      weight: 5,
      arbitrary: fc
        .tuple(
          name,
          host,
          guard,
          fc.array(fc.record({ path, backend, extension: guard, match }), { minLength: 1, maxLength: 3 }),
        )
        .map(([name, host, plugins, rules]) =>
          route(name, { hostnames: host && [host], plugins, rules: rules.map(rule) }),
        ),
    },
    {
      weight: 3,
      arbitrary: fc
        .tuple(name, host, guard, fc.dictionary(path, backend, { minKeys: 1, maxKeys: 3 }))
        .map(([name, host, plugins, paths]) => ingress(name, { host, paths, annotations: plugins ? { plugins } : {} })),
    },
    {
      weight: 1,
      arbitrary: guard.map((plugins) => service('other', plugins ? { 'konghq.com/plugins': plugins } : {})),
    },
    {
      weight: 1,
      arbitrary: fc
        .boolean()
        .map((hide) => clusterPlugin('gate', 'key-auth', { config: { hide_credentials: hide } }, true)),
    },
  );
  return fc.array(object, { maxLength });
}
