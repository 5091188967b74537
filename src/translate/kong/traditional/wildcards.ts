import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { MARKER_HOST } from '../../../model/plan.ts';
import type { Entity, Profile } from '../../../model/plan.ts';
import type { Lowered } from '../../../model/translation.ts';
import { forEachProfile } from '../../fragments.ts';
import { broaderHosts } from '../../hostnames.ts';
import { entityId } from '../identity.ts';
import type { Matcher } from './matchers.ts';

const FRAGMENT = 'wildcard:';

export const wildcardKey = (host: string): string => FRAGMENT + host;

/**
 * `traditional` first tries the routes of one wildcard: the first that matches, in the order of all its routes. So each
 * wildcard within another gets a route that matches nothing and sorts ahead, the narrowest first. A wildcard with a port
 * is what puts it there.
 */
export function nestedWildcards(
  graph: Derivations,
  matchers: Collection<readonly Matcher[]>,
  profiles: () => readonly Profile[],
): Collection<Lowered> {
  const users = graph.index('kong.wildcard-users', matchers, (list) => {
    const wild = list.filter(({ flavor, host }) => flavor === 'traditional' && host.startsWith('*'));
    return new Map(wild.map(({ host, route }) => [wildcardKey(host), route]));
  });
  return graph.each('kong.nested-wildcards', users, ([owner], key): Lowered | undefined => {
    const host = key.slice(FRAGMENT.length);
    if (!owner || !broaderHosts(host, '').some((broader) => users.get(wildcardKey(broader)))) return undefined;
    const name = `lockstep~wildcard${host.slice(1)}`;
    const body = {
      id: entityId('routes', name),
      name,
      protocols: ['http', 'https'],
      hosts: [host, `*.${MARKER_HOST}:1`],
      paths: ['~/[^\\s\\S]'],
      regex_priority: host.split('.').length,
    };
    const route: Entity = { section: 'routes', body, owner };
    return forEachProfile(profiles(), ({ flavor }) => ({
      key,
      entities: flavor === 'traditional' ? [route] : [],
      uses: [],
    }));
  });
}
