import type { Json } from '../../model/sealed.ts';
import type { KeptOutGroup } from '../../query/index.ts';

export interface Place {
  readonly file: string;
  readonly line?: number;
  /** In Helm's output: the template that gave the line. */
  readonly template?: string;
  /** As messages name it: `HTTPRoute shop/cart`. */
  readonly object?: string;
}

export interface AffectedObject extends Place {
  /** `closed`: it is not served as written. `impaired`: a part of it does not work. */
  readonly effect: 'closed' | 'impaired';
}

export interface Problem extends Place {
  /** `unjudged`: it could not be checked, so it may still be wrong. */
  readonly severity: 'error' | 'warning' | 'unjudged';
  readonly field?: string;
  readonly message: string;
  readonly hint?: string;
  readonly takesDown: readonly AffectedObject[];
}

export interface Report {
  readonly result: 'clean' | 'refused' | 'incomplete';
  /** How many objects of Lockstep's kinds were read. */
  readonly objects: number;
  /** With `--expect`: how many were checked. */
  readonly expectations?: number;
  readonly kong?: { readonly flavor: string; readonly version?: string };
  readonly problems: readonly Problem[];
  /** Consumers that KIC would let in. It is no problem where that is meant, so it does not change the result. */
  readonly keptOut?: readonly KeptOutGroup[];
  /** Why the controller would push nothing at all. */
  readonly pushesHeld?: string;
  /** Objects that are not in the input, and were taken to exist. */
  readonly assumed: readonly string[];
  readonly notChecked: readonly string[];
  readonly config?: Json;
}

export const EXIT_STATUS: Record<Report['result'], number> = { clean: 0, refused: 1, incomplete: 2 };
