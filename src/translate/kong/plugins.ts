import { hash } from 'node:crypto';
import { keyOf } from '../../model/keys.ts';
import { MARKER_HOST } from '../../model/plan.ts';
import type { Entity } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import type { Lowered } from '../../model/translation.ts';
import { forAnyProfile } from '../fragments.ts';
import type { PluginModel } from '../../model/routing-model.ts';
import { entityId, tagsOf } from './identity.ts';

export interface Named {
  readonly id: string;
  readonly name: string;
}

/** Empty for a global plugin, or for one that applies to consumers everywhere. */
export interface PluginScope {
  readonly route?: Named;
  readonly service?: Named;
}

export type EntitySource = Pick<Entity, 'owner' | 'part'> & { readonly tags?: string[] };

type Targets = PluginScope & { readonly consumer?: Named };

function spell({ service, route, consumer }: Targets, word: (kind: string, name: string) => string): string {
  return Object.entries({ service, route, consumer })
    .map(([kind, target]) => (target ? word(kind, target.name) : ''))
    .join('');
}

function pluginId(type: string, targets: Targets): string {
  return entityId('plugins', type + spell(targets, (kind, name) => `:${kind}/${name}`));
}

/** Kong wants instance names unique, and one resource can yield many entities. */
function instanceName(base: string, targets: Targets): string {
  const scope = spell(targets, (kind, name) => `_${kind}-${name}`);
  return scope ? `${base}-${hash('sha256', scope).slice(0, 9)}` : base;
}

export function pluginEntities(plugin: PluginModel, scope: PluginScope): Entity[] {
  return (plugin.consumers ?? [undefined]).map((consumer) => {
    const targets = { ...scope, ...(consumer && { consumer }) };
    return {
      section: 'plugins',
      body: {
        id: pluginId(plugin.type, targets),
        name: plugin.type,
        ...(plugin.instanceName && { instance_name: instanceName(plugin.instanceName, targets) }),
        ...(scope.service && { service: scope.service.id }),
        ...(scope.route && { route: scope.route.id }),
        ...(consumer && { consumer: consumer.id }),
        config: plugin.config,
        ...(!plugin.enabled && { enabled: false }),
        ...(plugin.protocols.length > 0 && { protocols: plugin.protocols }),
        tags: tagsOf(plugin.origin),
      },
      owner: keyOf(plugin.origin),
      ...(consumer && { fieldOwners: { consumer: consumer.key } }),
      ...(plugin.guard && { guard: true }),
    };
  });
}

/** A plugin that Lockstep adds to a route by itself, with no KongPlugin. */
export function ownPluginEntity(
  type: string,
  config: SealedObject,
  route: Named,
  { tags, ...blame }: EntitySource,
): Entity {
  const body = { id: pluginId(type, { route }), name: type, route: route.id, config, ...(tags && { tags }) };
  return { section: 'plugins', body, ...blame };
}

/**
 * The plugin on an unreachable route, so that Kong can validate it alone. Every flavor accepts this route, and no
 * request matches it, since nginx answers TRACE before Kong routes.
 */
export function validationRouteOf(plugin: PluginModel): Lowered {
  const owner = keyOf(plugin.origin);
  const name = `lockstep.specimen.${entityId('validationRoutes', owner)}`;
  const route = { id: entityId('routes', name), name };
  const body = { ...route, hosts: [`specimen.${MARKER_HOST}`], methods: ['TRACE'] };
  const entities: Entity[] = [
    { section: 'routes', body, owner },
    ...pluginEntities({ ...plugin, consumers: undefined }, { route }),
  ];
  return forAnyProfile(`specimen:${owner}`, entities);
}
