import type { RawObject } from '../model/ports/cluster.ts';

/** What a watch brings. `watch` names one scope, and no two scopes may share an object. */
export type WatchEvent = { readonly watch: string } & (
  | { readonly type: 'list-started' }
  | { readonly type: 'page'; readonly items: readonly RawObject[] }
  | { readonly type: 'list-finished' }
  | { readonly type: 'event'; readonly action: 'ADDED' | 'MODIFIED' | 'DELETED'; readonly object: RawObject }
  /** A whole Secret, under the name of the watch that has its metadata. */
  | { readonly type: 'fetched'; readonly object: RawObject }
);
