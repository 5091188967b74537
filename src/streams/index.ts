export { readObject, type ReadOptions } from './read-object.ts';
export { resealDeep, unsealDeep, Vault } from './vault.ts';
export type { WatchEvent } from './watch-event.ts';
