import type { Fragment } from '../../model/plan.ts';
import type { Difference } from '../../model/table.ts';
import { textField } from './outline.ts';
import type { Outline } from './outline.ts';
import { withFields } from './rewrite.ts';

/** The names that stand in for another upstream on the node, yet are wanted for one of their own; each with that other. */
export type Reclaimed = ReadonlyMap<string | undefined, string>;

type Changes = readonly Difference<Fragment>[];

export function reclaimedNames(changes: Changes, will: Outline): Reclaimed {
  const entities = changes.flatMap(({ before }) => before?.entities ?? []);
  return new Map(
    entities.flatMap((entity) => {
      const name = textField(entity, 'name');
      return entity.standsFor && will.hasUpstream(name) ? [[name, entity.standsFor] as const] : [];
    }),
  );
}

/** The served fragments that use such a name, pointed at what it stands for, so that their traffic stays where it goes. */
export function vacate(changes: Changes, reclaimed: Reclaimed): [string, Fragment][] {
  if (reclaimed.size === 0) return [];
  return changes.flatMap(({ key, before }): [string, Fragment][] => {
    const entities = before?.entities.map((entity) => {
      const host = entity.section === 'services' && reclaimed.get(textField(entity, 'host'));
      return host ? withFields(entity, { host }) : entity;
    });
    return before && entities?.some((entity, i) => entity !== before.entities[i])
      ? [[key, { ...before, entities }]]
      : [];
  });
}
