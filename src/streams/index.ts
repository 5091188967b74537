export { fleetMembers, type AdminService } from './fleet-members.ts';
export { objectChanges } from './object-changes.ts';
export { readObject, type ReadOptions } from './read-object.ts';
export { resealDeep, unsealDeep, Vault } from './vault.ts';
export type { WatchEvent } from './watch-event.ts';
