import { groupBy } from './group.ts';
import { objectKey } from './keys.ts';
import { upstreamKey } from './plan.ts';
import type { Entity, Fragment, Plan } from './plan.ts';
import { withChanges } from './table.ts';

/** What a node has that this process did not send, told as its difference from a plan. */
export interface Survey {
  /** The node's entities that the plan lacks or has otherwise, with their secrets sealed. */
  readonly others: readonly Entity[];
  /** The ids of the plan's entities that the node lacks or has otherwise. */
  readonly lacks: readonly string[];
  /** Lockstep sent it, and its upstreams' names say what their backends are. So it can be sent again with new targets. */
  readonly resendable?: true;
}

const SURVEYED = 'surveyed';

/** The upstream of one Service's port is named after them. A weighted split's name does not tell its backends. */
function backendsNamedBy(name: string): Pick<Fragment, 'upstream'> {
  const [, service, namespace = '', port, udp] = /^([^.]+)\.([^.]+)\.(\d+)(\.udp)?\.svc$/.exec(name) ?? [];
  if (!service) return {};
  const backend = { service: objectKey('Service', namespace, service), port: Number(port), weight: 1 };
  return { upstream: { name, backends: [udp ? { ...backend, transport: 'UDP' } : backend] } };
}

/**
 * The node's configuration, in a form that can be sent again. Credentials, certificates and the targets of known
 * upstreams are not read back, so these are the plan's.
 */
export function surveyedPlan({ profile, config, targets }: Plan, { others, lacks }: Survey): Plan {
  const lacking = new Set<unknown>(lacks);
  const fragments = config.flat();
  const consumers = new Set<unknown>(
    fragments.flatMap(({ entities }) =>
      entities.flatMap(({ section, body }) => (section === 'consumers' && !lacking.has(body.id) ? body.id : [])),
    ),
  );
  const hasItsConsumer = ({ body }: Entity): boolean => !body['consumer'] || consumers.has(body['consumer']);
  const thinned = fragments.flatMap((fragment): [string, Fragment][] => {
    const entities = fragment.entities.filter((entity) => !lacking.has(entity.body.id) && hasItsConsumer(entity));
    return entities.length < fragment.entities.length ? [[fragment.key, { ...fragment, entities }]] : [];
  });
  const own = others.filter((entity) => entity.section !== 'targets' && hasItsConsumer(entity));

  const listed = groupBy(others, ({ section, body }) => section === 'targets' && body['upstream']);
  const gone = thinned.flatMap(([key, { entities }]) => (entities.length === 0 ? [[key, undefined] as const] : []));
  const ownTargets = own.flatMap(({ section, body }) => {
    const key = upstreamKey(body['name']);
    const fragment = { key, uses: [], entities: listed.get(body.id) ?? [], ...backendsNamedBy(body['name'] as string) };
    return section === 'upstreams' ? [[key, fragment] as const] : [];
  });
  return {
    profile,
    config: withChanges(config, [...thinned, [SURVEYED, { key: SURVEYED, uses: [], entities: own }]]),
    targets: withChanges(targets, [...gone, ...ownTargets]),
  };
}
