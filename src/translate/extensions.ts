import type { Profile } from '../model/plan.ts';

/** How many of a fleet's nodes run the companion plugin's extensions. */
export type Reach = 'all' | 'some' | 'none';

export const INSTALL_COMPANION = "install this version's companion plugin on every Kong node";

/** A fleet without nodes counts as able, so that status does not change while it is empty. */
export function extensionReach(profiles: readonly Profile[]): Reach {
  if (profiles.every(({ hasExtensions }) => hasExtensions)) return 'all';
  return profiles.some(({ hasExtensions }) => hasExtensions) ? 'some' : 'none';
}
