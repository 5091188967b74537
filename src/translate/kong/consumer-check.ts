import { groupPrefix, NO_CONSUMER, OWN_GROUPS, ownGroup } from '../../model/own-groups.ts';
import type { ConsumerCheck } from '../routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';
import { luaString } from './text.ts';

// The parts of the consumer check that Kong's `acl` plugin cannot do by itself.

const NAMESPACE_TAG = 'k8s-namespace:';

/** Only a consumer's first namespace tag is trusted. Lockstep sets that one, and users can add later ones. */
function denialLua(namespaces: readonly string[]): string[] {
  return [
    `local admitted = { ${namespaces.map((name) => `[${luaString(NAMESPACE_TAG + name)}] = true`).join(', ')} }`,
    'local tags = (kong.client.get_consumer() or {}).tags',
    'for _, tag in ipairs(type(tags) == "table" and tags or {}) do',
    'if admitted[tag] then return end',
    `if tag:sub(1, ${NAMESPACE_TAG.length}) == "${NAMESPACE_TAG}" then`,
    'return kong.response.exit(403, { message = "You cannot consume this service" }) end',
    'end',
  ];
}

const HIDE_OWN_GROUPS = [
  'local groups = ngx.req.get_headers(0)["x-consumer-groups"]',
  'if type(groups) ~= "string" then return end',
  `groups = (", " .. groups):gsub(", ${OWN_GROUPS}[^,]*", ""):sub(3)`,
  'if groups == "" then kong.service.request.clear_header("X-Consumer-Groups")',
  'else kong.service.request.set_header("X-Consumer-Groups", groups) end',
];

/** `isGiven` says whether consumers have a group. Returns what the route's owner should know, if anything. */
export function addConsumerCheck(
  plugins: RoutePlugins,
  { byLua, exempt, showsGroupsOf = [] }: ConsumerCheck,
  isGiven: (group: string) => boolean,
): string | undefined {
  // Check in both phases: a plugin that responds by itself, such as aws-lambda, ends the access phase early.
  const phases = ['access', 'header_filter'] as const;
  const unchecked =
    byLua && !phases.every((phase) => plugins.addCheck('post-function', phase, denialLua(byLua.namespaces)));
  if (unchecked && byLua.because) {
    throw new Inexpressible(
      `other namespaces' consumers cannot be kept out while ${byLua.because} takes its groups from a Secret; write them in its config, or ${ALLOW_LUA}`,
    );
  }
  if (showsGroupsOf.flatMap((tenant) => [ownGroup(tenant), groupPrefix(tenant)]).some(isGiven))
    plugins.addLua('access', HIDE_OWN_GROUPS);
  if (unchecked) return `a plugin that Lockstep does not know may let in other namespaces' consumers; ${ALLOW_LUA}`;

  const when = exempt === 'all' ? 'true' : 'kong.request.get_method() == "OPTIONS"';
  const access = [`if ${when} then kong.ctx.shared.authenticated_groups = { "${NO_CONSUMER}" } end`];
  if (!exempt || plugins.add('pre-function', { access })) return undefined;
  const who = exempt === 'all' ? 'LDAP users' : 'preflight requests that no cors plugin answers';
  return `keeping out other namespaces' consumers refuses ${who} too; ${ALLOW_LUA}`;
}
