import { digestOf, uuid5 } from '../../model/digest.ts';
import type { Entity, Fragment, Plan } from '../../model/plan.ts';
import type { Survey } from '../../model/ports/kong.ts';
import { routeDigest } from '../../model/route-digest.ts';
import { lookUp, withChanges } from '../../model/table.ts';
import type { Step } from './from-known.ts';
import { liveRoutes, Outline, textField } from './outline.ts';
import { shut, withFields } from './rewrite.ts';
import { shelteredAmong } from './shelter.ts';

export const NOTHING_LOADED: Survey = { pluginIds: [], upstreamIds: {}, serviceHosts: {}, routes: {} };

/**
 * The first push to a node that takes traffic with a configuration this process did not send, or with none. Its old
 * routes cannot be sent back, so one that is new or changed, and whose guards the node lacks, answers 503 until the
 * next push. A service with an unchanged route keeps the name of its upstream for one more push, with the wanted
 * targets behind it.
 */
export function stepFromUnknown(survey: Survey, wanted: Plan): Step {
  const fragments = wanted.config.flat();
  const outline = new Outline(fragments);
  const loaded = new Set(survey.pluginIds);
  const lacksGuard = (scope?: string): boolean =>
    wanted.profile.flavor !== 'traditional' &&
    outline.pluginsOn(scope).some(({ guard, body }) => guard && !loaded.has(body.id));
  const lacksGlobalGuard = lacksGuard();
  const routes = fragments.flatMap(liveRoutes);
  const unchanged = new Set(routes.filter(({ body }) => survey.routes[body.id] === routeDigest(body)));
  const isAsServed = (route: Entity): boolean =>
    unchanged.has(route) && survey.serviceHosts[textField(route, 'service') ?? ''] === outline.hostOf(route);

  // KIC spells the same matches differently, but its tags tell that the old name leads to the wanted backend.
  const services = new Map(
    fragments.flatMap(({ entities }) =>
      entities.flatMap(({ section, body }) => (section === 'services' ? [[body.id, body] as const] : [])),
    ),
  );
  const mayKeepOldName = (route: Entity): boolean => {
    const service = textField(route, 'service') ?? '';
    return unchanged.has(route) || survey.serviceSources?.[service] === digestOf(services.get(service)?.['tags']);
  };

  const aliases = new Map<string, string>();
  const aliased = new Map<string | undefined, string>();
  for (const route of routes.filter(mayKeepOldName)) {
    const [service = '', host = ''] = [textField(route, 'service'), outline.hostOf(route)];
    const oldHost = survey.serviceHosts[service];
    if (!oldHost || !Object.hasOwn(survey.upstreamIds, oldHost)) continue;
    // With `--upstream-per-service` the shared upstream stays beside the new one, and needs no stand-in.
    const getsOwnUpstream = host === services.get(service)?.['name'] && !Object.hasOwn(survey.upstreamIds, host);
    if (getsOwnUpstream && outline.hasUpstream(oldHost)) aliased.set(service, oldHost);
    if (outline.hasUpstream(oldHost) || !outline.hasUpstream(host)) continue;
    // One old name can stand for one upstream only.
    if ((aliases.get(oldHost) ?? host) !== host) continue;
    aliases.set(oldHost, host);
    aliased.set(service, oldHost);
  }

  const unsheltered = new Set(
    fragments.flatMap((fragment) =>
      wanted.profile.flavor === 'traditional' ? [] : [...shelteredAmong(fragment, (route) => !isAsServed(route))],
    ),
  );
  const exposed = (entity: Entity): boolean => {
    const service = textField(entity, 'service');
    if (entity.section !== 'routes' || service === undefined || isAsServed(entity)) return false;
    // Until the reload ends the old name leads to the old targets, which a new match must never reach.
    if (aliased.has(service) && !mayKeepOldName(entity)) return true;
    return unsheltered.has(entity.body.id) || lacksGlobalGuard || lacksGuard(entity.body.id) || lacksGuard(service);
  };

  const stage = (entity: Entity): Entity => {
    if (exposed(entity)) return shut(entity);
    const oldHost = aliased.get(entity.body.id);
    return oldHost ? withFields(entity, { host: oldHost }) : entity;
  };

  const config = new Map<string, Fragment>();
  for (const fragment of fragments) {
    const entities = fragment.entities.map(stage);
    if (entities.some((entity, i) => entity !== fragment.entities[i]))
      config.set(fragment.key, { ...fragment, entities });
  }
  if (config.size === 0) return { plan: wanted, withheld: [] };
  const withheld = [...config.keys()].filter((key) => lookUp(wanted.config, key)?.entities.some(exposed));

  const targets = new Map<string, Fragment>();
  const upstreams = upstreamsByName(fragments);
  for (const [name, host] of aliases) {
    const { entity, key: hostKey } = upstreams.get(host) ?? {};
    const id = survey.upstreamIds[name];
    if (!entity || !hostKey || !id) continue;
    const key = `alias/${name}`;
    const copies = (lookUp(wanted.targets, hostKey)?.entities ?? []).map((target) =>
      withFields(target, { id: uuid5(id, target.body.id), upstream: id }),
    );
    config.set(key, { key, uses: [], entities: [{ ...withFields(entity, { id, name }), standsFor: host }] });
    targets.set(key, { key, uses: [], entities: copies });
  }
  const plan = { ...wanted, config: withChanges(wanted.config, config), targets: withChanges(wanted.targets, targets) };
  return { plan, withheld, judgedInFull: true };
}

function upstreamsByName(fragments: readonly Fragment[]): Map<string | undefined, { entity: Entity; key: string }> {
  return new Map(
    fragments.flatMap(({ key, entities }) =>
      entities
        .filter(({ section }) => section === 'upstreams')
        .map((entity) => [textField(entity, 'name'), { entity, key }] as const),
    ),
  );
}
