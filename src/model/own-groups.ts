// The ACL groups that Lockstep itself gives to consumers, by which a route tells whose they are.

export const OWN_GROUPS = 'lockstep/';

/** The group of all of a tenant's consumers. */
export function ownGroup(tenant: string): string {
  return OWN_GROUPS + tenant;
}

/** With the name of one of a tenant's groups after it, the group of those in it that are the tenant's. */
export function groupPrefix(tenant: string): string {
  return `${ownGroup(tenant)}/`;
}

/** For a request that has no consumer, and needs none. No namespace has this name. */
export const NO_CONSUMER = ownGroup('-');
