import { groupPrefix, NO_CONSUMER, OWN_GROUPS, ownGroup } from '../../model/own-groups.ts';
import type { ConsumerCheck } from '../../model/routing-model.ts';
import type { Filter } from './lua.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';

// The parts of the consumer check that Kong's `acl` plugin cannot do by itself.

const NAMESPACE_TAG = 'k8s-namespace:';

function checkFilter(namespaces: readonly string[]): Filter {
  return ['consumer_check', { admitted: Object.fromEntries(namespaces.map((name) => [NAMESPACE_TAG + name, true])) }];
}

/** `isGiven` says whether consumers have a group. Returns what the route's owner should know, if anything. */
export function addConsumerCheck(
  plugins: RoutePlugins,
  { byLua, exempt, showsGroupsOf = [] }: ConsumerCheck,
  isGiven: (group: string) => boolean,
): string | undefined {
  // Check in both phases: a plugin that responds by itself, such as aws-lambda, ends the access phase early.
  const phases = ['access', 'header_filter'] as const;
  const unchecked = byLua && !phases.every((phase) => plugins.addCheck(phase, checkFilter(byLua.namespaces)));
  if (unchecked && byLua.because) {
    throw new Inexpressible(
      `other namespaces' consumers cannot be kept out while ${byLua.because} takes its groups from a Secret; write them in its config, or ${ALLOW_LUA}`,
    );
  }
  if (showsGroupsOf.flatMap((tenant) => [ownGroup(tenant), groupPrefix(tenant)]).some(isGiven))
    plugins.addFilter('access', ['hide_groups', { pattern: OWN_GROUPS }]);
  if (unchecked) return `a plugin that Lockstep does not know may let in other namespaces' consumers; ${ALLOW_LUA}`;

  const exemption: Filter = ['exempt', { all: exempt === 'all', group: NO_CONSUMER }];
  if (!exempt || plugins.addFilter('access', exemption, 'pre-function')) return undefined;
  const who = exempt === 'all' ? 'LDAP users' : 'preflight requests that no cors plugin answers';
  return `keeping out other namespaces' consumers refuses ${who} too; ${ALLOW_LUA}`;
}
