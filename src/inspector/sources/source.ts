import type { Question } from '../answers/index.ts';
import type { Window } from '../answers/timeline.ts';
import type { Session, Timeline } from '../api.ts';

export interface Comparison {
  readonly about: 'diff';
  readonly fleet: string;
  readonly from: number;
  readonly to: number;
}

/** Without `at`, a question is about the present, or about the end of a journal. */
export type Query = (Question | Comparison) & { readonly at?: number };

/** What the inspector shows: a running daemon, or a journal. */
export interface Source {
  session(): Omit<Session, 'demo'>;
  /** Gives JSON text. */
  ask(query: Query): Promise<string>;
  timeline(window: Window): Promise<Timeline>;
  close(): Promise<void>;
}
