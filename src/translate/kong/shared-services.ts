import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { Lowered } from '../../model/translation.ts';
import { forAnyProfile } from '../fragments.ts';
import { distinctIndex } from '../indexes.ts';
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
  const wanted = distinctIndex(graph, 'kong.service-models', named, (services) =>
    services.map(({ name, entities }) => [`service:${name}`, entities]),
  );
  return graph.each('kong.services', wanted, ([entities = []], key) => forAnyProfile(key, entities));
}
