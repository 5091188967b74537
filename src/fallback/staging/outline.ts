import { dequal } from 'dequal/lite';
import { groupBy } from '../../model/group.ts';
import { entitiesIn } from '../../model/plan.ts';
import type { Entity, Plan, Section } from '../../model/plan.ts';

/** A Kong route, with all that is attached to it. */
export interface Route {
  readonly id: string;
  readonly entity: Entity;
  readonly plugins: readonly Entity[];
  readonly service: Entity | undefined;
  readonly servicePlugins: readonly Entity[];
}

/** A configuration, indexed for planning. */
export class Outline {
  readonly plan: Plan;
  /** By id. Those of a disabled service are not in Kong's router, and not here. */
  readonly routes = new Map<string, Route>();
  /** The guards on no route, service or consumer. */
  readonly globalGuards: readonly Entity[];
  readonly #sections: ReadonlyMap<Section, readonly Entity[]>;
  readonly #plugins: ReadonlyMap<unknown, readonly Entity[]>;

  constructor(plan: Plan) {
    this.plan = plan;
    this.#sections = groupBy(entitiesIn(plan), ({ section }) => section);
    this.#plugins = groupBy(this.all('plugins'), ({ body }) => body['route'] ?? body['service']);
    this.globalGuards = this.pluginsOn(undefined).filter(({ guard, body }) => guard && !body['consumer']);
    const services = new Map<unknown, Entity>(this.all('services').map((service) => [service.body.id, service]));
    for (const entity of this.all('routes')) {
      const [{ id }, service] = [entity.body, services.get(entity.body['service'])];
      if (service?.body['enabled'] === false) continue;
      const servicePlugins = service ? this.pluginsOn(service.body.id) : [];
      this.routes.set(id, { id, entity, plugins: this.pluginsOn(id), service, servicePlugins });
    }
  }

  all(...sections: Section[]): Entity[] {
    return sections.flatMap((section) => this.#sections.get(section) ?? []);
  }

  /** The plugins on a route or a service, or on neither. */
  pluginsOn(id: string | undefined): readonly Entity[] {
    return this.#plugins.get(id) ?? [];
  }
}

export function idsOf(entities: readonly Entity[]): Set<unknown> {
  return new Set(entities.map(({ body }) => body.id));
}

/** Of the plugins that share this, only the most specific runs. */
export function typeOf({ body }: Entity): string {
  return JSON.stringify([body['name'], body['consumer']]);
}

/** What a plugin does, wherever it is attached. */
export function effectOf({ body }: Entity): string {
  return JSON.stringify(['name', 'consumer', 'config', 'protocols', 'enabled'].map((field) => body[field]));
}

export function samePlugins(a: readonly Entity[], b: readonly Entity[]): boolean {
  return dequal(a, b) || dequal(a.map(effectOf).sort(), b.map(effectOf).sort());
}

/** The effects of the guards that run on a route. None is given for one that has no backend to guard. */
export function guardsOf(route: Route, { globalGuards }: Outline): readonly string[] | undefined {
  if (!route.service) return undefined;
  const enabled = [...globalGuards, ...route.servicePlugins, ...route.plugins].filter(
    ({ body }) => body['enabled'] !== false,
  );
  const running = new Map(enabled.map((plugin) => [typeOf(plugin), plugin]));
  return [...running.values()].filter(({ guard }) => guard).map(effectOf);
}
