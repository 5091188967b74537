import type { Entity } from '../../src/model/plan.ts';
import type { SealedObject } from '../../src/model/sealed.ts';
import { entity, idOf } from '../adapters/kong/support.ts';

/** A service of this name, with its upstream and one target. */
export function service(name: string, target: string, fields: SealedObject = {}): Entity[] {
  return [
    entity('services', name, { name, host: `${name}.svc`, ...fields }),
    entity('upstreams', `${name}.svc`, { name: `${name}.svc` }),
    entity('targets', `${name} ${target}`, { upstream: idOf(`${name}.svc`), target }),
  ];
}

export function route(name: string, path: string, to: string, plugins: Record<string, SealedObject> = {}): Entity[] {
  return [
    entity('routes', name, { name, hosts: ['a.test'], paths: [path], strip_path: false, service: idOf(to) }),
    ...Object.entries(plugins).map(([type, config]) =>
      entity('plugins', `${name} ${type}`, { name: type, route: idOf(name), config }),
    ),
  ];
}

export function consumer(name: string, key = `${name}-key`, groups: string[] = []): Entity[] {
  return [
    entity('consumers', name, { username: name }),
    entity('keyauth_credentials', `${name} key`, { consumer: idOf(name), key }),
    ...groups.map((group) => entity('acls', `${name} in ${group}`, { consumer: idOf(name), group })),
  ];
}

export function manyRoutes(count: number, target: string): Entity[] {
  return Array.from({ length: count }, (_, index) => [
    ...service(`bulk-${index}`, target),
    ...route(`bulk-route-${index}`, `/bulk/${index}/`, `bulk-${index}`, index % 4 === 0 ? { 'key-auth': {} } : {}),
  ]).flat();
}
