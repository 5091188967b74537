import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import { groupPrefix, NO_CONSUMER, ownGroup } from '../../model/own-groups.ts';
import { isSealed } from '../../model/sealed.ts';
import type { SealedJson, SealedObject } from '../../model/sealed.ts';
import { traitsOf } from '../../model/traits.ts';
import type { KeptOut, TranslationInputs } from '../../model/translation.ts';
import { sectionFor } from '../consumers/credentials.ts';
import type { ConsumerState } from '../consumers/decisions.ts';
import { distinctIndex } from '../indexes.ts';
import { pluginsForEveryone, upgradeStatus } from '../kong/index.ts';
import { mayIdentify } from '../plugins/classes.ts';
import type { ConsumerCheck, PluginModel, RouteModel, RuleModel } from '../../model/routing-model.ts';
import { isRecord } from '../values.ts';
import type { AllowedTenants } from './allowed-tenants.ts';
import { PLATFORM } from './trust.ts';

// Kong accepts any consumer's credential on any route. Its `acl` plugin runs right after authentication and needs no
// Lua, so we use it to deny other tenants. Each consumer gets a group for its tenant, and a tenant-prefixed copy of
// each of its own groups. The route's `acl` lists those.

/** In place of a section of credentials: any consumer at all. */
const ANYONE = 'anyone';

export interface ConsumerChecks {
  /** A tracked read of the rule, with a check added if another tenant's consumer could authenticate on it. */
  readonly checked: (route: RouteModel, rule: RuleModel) => RuleModel;
  readonly keptOutOf: (route: RouteModel) => KeptOut[];
}

/** The credentials by which a plugin finds a consumer. With `anonymous`, or a session, it needs none. */
function lookupOf({ type, config }: PluginModel): string {
  return (!traitsOf(config).has('anonymous') && sectionFor(type)) || ANYONE;
}

function textsIn(list: SealedJson | undefined): readonly SealedJson[] | undefined {
  const items = list ?? [];
  return Array.isArray(items) && items.every((item) => isSealed(item) && !item.as) ? items : undefined;
}

interface AclConfig {
  readonly config: SealedObject;
  /** The groups, and the prefixes of groups, that it names. */
  readonly groups: readonly string[];
}

/** Undefined when the user's lists come from a Secret, and so cannot be added to. */
function aclConfigOf(
  theirs: PluginModel | undefined,
  tenants: readonly string[],
  otherTenants: () => readonly string[],
): AclConfig | undefined {
  if (!theirs) {
    const groups = tenants.map(ownGroup);
    return { config: { allow: [...groups, NO_CONSUMER], hide_groups_header: true }, groups };
  }
  const { config } = theirs;
  const [allow, deny] = isRecord(config) ? [textsIn(config['allow']), textsIn(config['deny'])] : [];
  if (!isRecord(config) || !allow || !deny) return undefined;
  if (deny.length > 0) {
    const groups = otherTenants().map(ownGroup);
    return { config: { ...config, deny: [...deny, ...groups] }, groups };
  }
  const groups = tenants.map(groupPrefix);
  const within = groups.flatMap((prefix) => allow.filter(isSealed).map((group) => ({ ...group, prefix })));
  return { config: { ...config, allow: within }, groups };
}

/** Which requests get past authentication with no consumer. Kong's `acl` would refuse them. */
function exemptionOf(plugins: readonly PluginModel[]): ConsumerCheck['exempt'] {
  if (plugins.some(({ type }) => type === 'ldap-auth')) return 'all';
  const authenticating = plugins.filter(({ type }) => sectionFor(type));
  return authenticating.every(({ config }) => traitsOf(config).has('skips preflight')) ? 'preflight' : undefined;
}

export function consumerChecks(
  { graph, settings }: TranslationInputs,
  consumers: Collection<ConsumerState>,
  allowedTenants: AllowedTenants,
  globals: () => readonly PluginModel[],
): ConsumerChecks {
  const tenantsByLookup = distinctIndex(graph, 'consumer.tenants', consumers, ({ served }) =>
    served
      ? [ANYONE, ...served.credentials.map(({ section }) => section)].map((lookup) => [lookup, served.tenant] as const)
      : [],
  );
  const otherTenantsWith = (tenants: readonly string[], lookup: string): string[] =>
    (tenantsByLookup.get(lookup) ?? []).filter((tenant) => !tenants.includes(tenant));
  // Routes read this boolean, so that a new tenant does not recompute those that already have a check.
  const exposed = graph.memo('consumer.other-tenants', (key) => {
    const [lookup = '', ...tenants] = key.split(' ');
    return otherTenantsWith(tenants, lookup).length > 0;
  });

  function namespacesOf(tenants: readonly string[]): string[] {
    const trusted = [...(settings.trustedNamespaces ?? []), settings.dedicated?.namespace ?? []].flat();
    return sortedUnique(tenants.flatMap((tenant) => (tenant === PLATFORM ? trusted : tenant)));
  }

  function checked(route: RouteModel, rule: RuleModel): RuleModel {
    // Sending a caller to HTTPS gives nothing away.
    if (!settings.trustedNamespaces || route.protocol === 'stream' || upgradeStatus(rule, route.bindings)) return rule;
    const plugins = pluginsForEveryone(rule, globals());
    const identifying = plugins.filter(({ type }) => mayIdentify(type));
    if (identifying.length === 0) return rule;

    const tenants = allowedTenants.of(route.origin);
    const theirs = plugins.find(({ type }) => type === 'acl');
    const hidesGroups = !theirs || (isRecord(theirs.config) && theirs.config['hide_groups_header'] === true);
    const shown = hidesGroups ? {} : { showsGroupsOf: tenants };
    if (!identifying.some((plugin) => exposed.get([lookupOf(plugin), ...tenants].join(' '))))
      return hidesGroups ? rule : { ...rule, check: shown };

    // An unknown plugin may let callers in with no consumer, or with groups of its own, which an `acl` would not.
    const isKnown = identifying.some(({ type }) => sectionFor(type));
    const acl = isKnown ? aclConfigOf(theirs, tenants, () => otherTenantsWith(tenants, ANYONE)) : undefined;
    if (!acl) {
      const opaque = isKnown && theirs && { because: describeKey(keyOf(theirs.origin)) };
      return { ...rule, check: { ...shown, byLua: { namespaces: namespacesOf(tenants), ...opaque } } };
    }
    const own = { origin: route.origin, type: 'acl', guard: true, enabled: true, protocols: [] };
    const exempt = theirs ? undefined : exemptionOf(plugins);
    return {
      ...rule,
      plugins: [...rule.plugins.filter(({ type }) => type !== 'acl'), { ...(theirs ?? own), config: acl.config }],
      check: { ...shown, groups: acl.groups, ...(exempt && { exempt }) },
    };
  }

  function keptOutOf({ key, origin, rules }: RouteModel): KeptOut[] {
    const plugins = rules.flatMap((rule) => (rule.check ? pluginsForEveryone(rule, globals()) : []));
    const lookups = plugins.filter(({ type }) => mayIdentify(type)).map(lookupOf);
    const otherTenants = sortedUnique(lookups).flatMap((lookup) => otherTenantsWith(allowedTenants.of(origin), lookup));
    return sortedUnique(otherTenants).map((namespace) => ({ route: key, namespace }));
  }

  return { checked, keptOutOf };
}
