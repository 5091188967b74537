import type { Collection, Derivations } from '../../model/derive/index.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { MARKER_PRIORITY } from '../../model/plan.ts';
import type { Entity, Profile, Reach } from '../../model/plan.ts';
import type { Lowered } from '../../model/translation.ts';
import type { Binding, RouteModel } from '../routing-model.ts';
import { hostTerm } from './expressions.ts';
import { entityId } from './identity.ts';
import { pluginId } from './plugins.ts';

// The answers that Gateway API asks for where no route applies. Only the `expressions` router can match them.

interface Answer {
  readonly name: string;
  readonly expression: string;
  readonly priority: number;
  readonly status: number;
  readonly message: string;
  readonly reach: Reach;
}

function answerEntities(profile: Profile, owner: ObjectKey, answer: Answer): Entity[] {
  const type = 'request-termination';
  if (profile.flavor !== 'expressions' || !profile.plugins.includes(type)) return [];
  const { name, expression, priority, status, message, reach } = answer;
  const route = { id: entityId('routes', name), name };
  const config = { status_code: status, message };
  return [
    { section: 'routes', body: { ...route, expression, priority }, owner, reach },
    { section: 'plugins', body: { id: pluginId(type, { route }), name: type, route: route.id, config }, owner },
  ];
}

/** 421 for a request whose `Host` is the listener's, on a connection made to another. Clients without SNI are let be. */
export function misdirectedEntities(
  profile: Profile,
  holder: ObjectKey,
  listener: string,
  { host = '*', otherHosts, otherPorts }: Pick<Binding, 'host' | 'otherHosts' | 'otherPorts'>,
): Entity[] {
  const own = (field: 'http.host' | 'tls.sni'): string[] => [
    ...(host === '*' ? [] : [hostTerm(host, field)]),
    ...otherHosts.map((other) => `!(${hostTerm(other, field)})`),
  ];
  const { kind, namespace, name } = parseKey(holder);
  const terms = [
    ...own('http.host'),
    'tls.sni != ""',
    `!(${own('tls.sni').join(' && ')})`,
    ...otherPorts.map((port) => `net.dst.port != ${port}`),
  ];
  return answerEntities(profile, holder, {
    name: `${kind.toLowerCase()}.${namespace}.${name}~${listener}.misdirected`,
    expression: terms.join(' && '),
    priority: MARKER_PRIORITY - 1,
    status: 421,
    message: 'Misdirected request',
    reach: { hosts: host === '*' ? [] : [host], path: '/' },
  });
}

/** Kong turns 501 into gRPC's UNIMPLEMENTED, where its own 404 would be NOT_FOUND. */
const UNMATCHED_CALL: Answer = {
  name: 'lockstep.unmatched-grpc',
  expression: 'http.headers.content_type ~ "^application/grpc($|[+;])"',
  priority: 0,
  status: 501,
  message: 'no Route matched with those values',
  reach: { hosts: [], path: '/' },
};

/** There while any gRPC route is. */
export function unmatchedCalls(
  graph: Derivations,
  routes: Collection<RouteModel>,
  profiles: () => readonly Profile[],
): Collection<Lowered> {
  const grpc = graph.index('kong.grpc-routes', routes, ({ protocol, key }) =>
    protocol === 'grpc' ? [['unmatched:grpc', key] as const] : [],
  );
  return graph.each('kong.unmatched-calls', grpc, ([owner], key): Lowered | undefined => {
    if (!owner) return undefined;
    const fragments = profiles().map((profile) => {
      return [profile.id, { key, entities: answerEntities(profile, owner, UNMATCHED_CALL), uses: [] }] as const;
    });
    return Object.fromEntries(fragments);
  });
}
