import { expect } from 'vitest';
import { nextStep } from '../../../src/fallback/staging/index.ts';
import { Outline } from '../../../src/fallback/staging/outline.ts';
import type { Plan, Profile } from '../../../src/model/plan.ts';
import type { RawObject } from '../../../src/model/ports/cluster.ts';
import { matchesOf } from '../../../src/model/route-match.ts';
import { CompileBench, entitiesOf, profileOf } from '../../support/compile.ts';
import { FOUNDATION, plugin, service } from '../../support/manifests.ts';

export const COMMON = [
  ...FOUNDATION,
  service('web'),
  service('other'),
  plugin('auth', 'key-auth'),
  plugin('fence', 'basic-auth'),
  plugin('limit', 'rate-limiting', { config: { minute: 5 } }),
];

export function planOf(objects: RawObject[], flavor: Profile['flavor'] = 'expressions', settings = {}): Plan {
  const profile = profileOf(flavor);
  return new CompileBench({ profiles: [profile], settings }).apply(...COMMON, ...objects).compile()[profile.id]!;
}

export function stepsBetween(from: Plan, wanted: Plan): Plan[] {
  const steps: Plan[] = [];
  for (let at = from; at !== wanted; steps.push(at)) {
    expect(steps.length, 'the plan ends').toBeLessThan(20);
    at = nextStep(at, wanted).plan;
  }
  return steps;
}

/** A plan in a line: each route as `path>backend+plugins`, in brackets when parked, and then the upstreams. */
export function sketch(plan: Plan): string {
  const entities = entitiesOf(plan);
  const byId = new Map(entities.map(({ body }) => [body.id, body]));
  expect(byId.size, 'no id twice').toBe(entities.length);
  for (const { body } of entities) {
    for (const field of ['service', 'route', 'consumer', 'upstream'])
      if (body[field]) expect([...byId.keys()]).toContain(body[field]);
  }
  const short = (name): string => String(name).split('.')[0]!;
  const routes = entities
    .filter(({ section }) => section === 'routes')
    .map(({ body }) => {
      const path = /(\/\w+)+/.exec(JSON.stringify(body.expression ?? body.paths))?.[0] ?? '/';
      const plugins = entities.filter((one) => one.body.route === body.id).map((one) => `+${short(one.body.name)}`);
      const backend = byId.get(body.service);
      if (backend?.enabled === false) return `(${path}${plugins.join('')})`;
      return `${path}>${backend ? short(backend.host) : 'nowhere'}${plugins.join('')}`;
    });
  const upstreams = entities.filter(({ section }) => section === 'upstreams').map(({ body }) => short(body.name));
  return `${routes.sort().join(' ')} | ${upstreams.sort().join(' ')}`.trim();
}

/** Each route of a plan in full, for a failing test's message. */
export function spell(plan: Plan): string {
  const outline = new Outline(plan);
  const lines = [...outline.routes.values()].flatMap(({ id, entity, service, plugins, servicePlugins }) => {
    const running = [...plugins, ...servicePlugins, ...outline.globalGuards].map(({ body }) => body.name);
    const answer = `${id.slice(0, 4)}${id.slice(-2)} > ${JSON.stringify([service?.body.host, running])}`;
    return matchesOf(entity.body).map((match) => `${Object.values(match).join(' ')} ${answer}`);
  });
  return lines.sort().join('\n');
}
