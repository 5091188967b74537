export { fleetMembers } from './fleet-members.ts';
export { podsLeftAlone, soleObject } from './selections.ts';
export { dataOf, objectKeySchema, ordersIn, questionsIn } from './orders.ts';
export { keyOfRaw } from './metadata.ts';
export { objectChanges } from './object-changes.ts';
export { readObject, type ReadOptions } from './read-object.ts';
export { unreadFields } from './unread-fields.ts';
export { resealDeep, unsealDeep, Vault } from './vault.ts';
export { cacheUpdates, type FeedEvent } from './cache-updates.ts';
