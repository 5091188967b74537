import type { Note } from './notes.ts';
import type { Request } from './requests.ts';

/** All that the core does. Plain JSON, to be carried out in order. */
export type Command =
  /** Its result comes back as an input with the same id, unless it is cancelled first. */
  | { readonly type: 'request'; readonly id: string; readonly request: Request }
  | { readonly type: 'cancel'; readonly id: string }
  /** Replaces the one timer. */
  | { readonly type: 'wake'; readonly at: number }
  | { readonly type: 'note'; readonly note: Note };
