import { dequal } from 'dequal/lite';
import type { Entity, Fragment, Plan } from '../model/plan.ts';
import { differences, EMPTY_TABLE } from '../model/table.ts';
import type { Table } from '../model/table.ts';

export interface EntityPlace {
  readonly fragment: string;
  readonly id: string;
}

/**
 * The new or changed routes and plugins, if they are few: a call costs milliseconds, so past `limit` a rejected push
 * is cheaper. Plugins are what usually breaks, so they are still vetted when only the routes are too many.
 */
export function worthVetting(plan: Plan, since: Table<Fragment> = EMPTY_TABLE, limit: number): EntityPlace[] {
  const routes: EntityPlace[] = [];
  const plugins = new Map<string, EntityPlace>();
  for (const { key, before, after } of differences(since, plan.config, dequal)) {
    const known = (entity: Entity): boolean => before?.entities.some(({ body }) => dequal(body, entity.body)) ?? false;
    for (const entity of after?.entities ?? []) {
      if (entity.section !== 'routes' && entity.section !== 'plugins') continue;
      if (known(entity)) continue;
      const place = { fragment: key, id: entity.body.id };
      if (entity.section === 'routes') routes.push(place);
      else plugins.set(JSON.stringify([entity.owner, entity.body['name']]), place);
    }
  }
  if (plugins.size > limit) return [];
  return [...plugins.values(), ...(plugins.size + routes.length > limit ? [] : routes)];
}
