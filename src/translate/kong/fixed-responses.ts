import type { Collection, Derivations } from '../../model/derive/index.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { MARKER_PRIORITY } from '../../model/plan.ts';
import type { Entity, Profile } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import type { Lowered } from '../../model/translation.ts';
import { forEachProfile } from '../fragments.ts';
import type { Binding, RouteModel } from '../../model/routing-model.ts';
import { hostTerm } from './expressions.ts';
import { entityId } from './identity.ts';
import { ownPluginEntity } from './plugins.ts';

// The responses that Gateway API requires where no route applies. Only the `expressions` router can match them.

interface FixedResponse {
  readonly name: string;
  readonly expression: string;
  readonly priority: number;
  /** The configuration of each plugin that gives the answer. */
  readonly plugins: Readonly<Record<string, SealedObject>>;
}

function responseEntities(profile: Profile, owner: ObjectKey, response: FixedResponse): Entity[] {
  const { name, expression, priority } = response;
  const plugins = Object.entries(response.plugins);
  if (profile.flavor !== 'expressions' || plugins.some(([type]) => !profile.plugins.includes(type))) return [];
  const route = { id: entityId('routes', name), name };
  return [
    { section: 'routes', body: { ...route, protocols: ['http', 'https'], expression, priority }, owner },
    ...plugins.map(([type, config]) => ownPluginEntity(type, config, route, { owner })),
  ];
}

/** 421 for a request whose `Host` is this listener's but whose SNI is another's. Clients without SNI are exempt. */
export function misdirectedEntities(
  profile: Profile,
  owner: ObjectKey,
  listener: string,
  { host = '*', otherHosts, otherPorts }: Pick<Binding, 'host' | 'otherHosts' | 'otherPorts'>,
): Entity[] {
  const own = (field: 'http.host' | 'tls.sni'): string[] => [
    ...(host === '*' ? [] : [hostTerm(host, field)]),
    ...otherHosts.map((other) => `!(${hostTerm(other, field)})`),
  ];
  const { kind, namespace, name } = parseKey(owner);
  const terms = [
    ...own('http.host'),
    'tls.sni != ""',
    `!(${own('tls.sni').join(' && ')})`,
    ...otherPorts.map((port) => `net.dst.port != ${port}`),
  ];
  return responseEntities(profile, owner, {
    name: `${kind.toLowerCase()}.${namespace}.${name}~${listener}.misdirected`,
    expression: terms.join(' && '),
    priority: MARKER_PRIORITY - 1,
    plugins: { 'request-termination': { status_code: 421, message: 'Misdirected request' } },
  });
}

const UNIMPLEMENTED = 'grpc-status:12';

/** Kong's own answer is NOT_FOUND. Clients read a gRPC status only beside the content type, which Kong leaves out. */
const UNMATCHED_CALL: FixedResponse = {
  name: 'lockstep.unmatched-grpc',
  expression: 'http.headers.content_type ~ "^application/grpc($|[+;])"',
  priority: 0,
  plugins: {
    'request-termination': { status_code: 200, message: 'no Route matched with those values' },
    'response-transformer': {
      replace: { headers: [UNIMPLEMENTED] },
      add: { headers: [UNIMPLEMENTED, 'content-type:application/grpc'] },
    },
  },
};

/** Answers UNIMPLEMENTED to gRPC calls that match no route. It exists only while some gRPC route does. */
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
    return forEachProfile(profiles(), (profile) => ({
      key,
      entities: responseEntities(profile, owner, UNMATCHED_CALL),
      uses: [],
    }));
  });
}
