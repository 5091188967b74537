import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered } from '../../model/translation.ts';
import type { ForwardAction, RouteModel } from '../routing-model.ts';
import { entityId, tagsOf } from './identity.ts';
import { pluginEntities } from './plugins.ts';
import { serviceFields } from './services.ts';
import type { Service } from './services.ts';

// All Ingresses that name one port of a Service share a Kong service, and so the counters of its plugins.

/** The Kong service of an Ingress's rule, with its entities. Throws `Inexpressible`. */
export function sharedService(ingress: RouteModel, action: ForwardAction): Service {
  const [backend] = action.backends;
  if (!backend) throw new Error('a rule that forwards has no backend');
  const { origin, port, portName } = backend;
  const name = `${origin.namespace}.${origin.name}.${portName ?? port}`;
  const service = { id: entityId('services', name), name };
  const body = { ...service, ...serviceFields(ingress, action), tags: tagsOf(origin) };
  const plugins = action.plugins.flatMap((plugin) => pluginEntities(plugin, { service }));
  return { ...service, entities: [{ section: 'services', body, owner: keyOf(origin) }, ...plugins] };
}

/** One fragment for each service that some Ingress names. */
export function lowerSharedServices(graph: Derivations, named: Collection<readonly Service[]>): Collection<Lowered> {
  // Counted by content first, so that an edit costs the same however many Ingresses share the service.
  const users = graph.tally('kong.service-users', named, (services) => services.map((one) => JSON.stringify(one)));
  const wanted = graph.index('kong.service-models', users, (_, content) => {
    const service = JSON.parse(content) as Service;
    return [[`service:${service.name}`, service.entities]];
  });
  return graph.each('kong.services', wanted, ([entities = []], key): Lowered => {
    const uses = sortedUnique(
      entities.flatMap(({ owner, fieldOwners = {} }) => [owner, ...Object.values(fieldOwners)]),
    );
    return { [ANY_PROFILE]: { key, entities, uses } };
  });
}
