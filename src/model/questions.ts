// What the command line asks the leader, through the brake's ConfigMap, and what it answers.
import type { Order, Selection } from './brake.ts';
import type { Version } from './history.ts';
import type { ObjectKey } from './keys.ts';
import type { AskedRequest, Trace } from './trace.ts';

/** A point in the history. An age is counted on the leader's clock. */
export type When = { readonly number: number } | { readonly at: number } | { readonly ageMs: number };

export interface EditSummary {
  readonly key: ObjectKey;
  readonly what: 'created' | 'edited' | 'deleted';
  /** Such as `spec.rules[0].backendRefs[0].name: web -> other`. No secret value is among them. */
  readonly fields: readonly string[];
}

export interface ListedChange extends EditSummary {
  readonly number: number;
  readonly at: number;
  readonly manager?: string;
  readonly servedAt?: number;
  /** When its successor began to serve. */
  readonly servedUntil?: number;
  readonly inEffect: boolean;
  readonly origin?: Version['origin'];
}

export interface LostGuard {
  /** Such as `pay.test/charges`. */
  readonly request: string;
  readonly guards: readonly string[];
}

export interface OrderPreview {
  /** For a rollback: the change that it goes back to. */
  readonly to?: { readonly number: number; readonly at: number };
  /** From what serves to what would. Long lists are cut, and `total` counts all. */
  readonly edits: readonly EditSummary[];
  readonly total: number;
  readonly lostGuards: readonly LostGuard[];
  /** What could not be served as it was. */
  readonly problems: readonly string[];
  /** What a resume selects and must leave paused. */
  readonly stillPaused: readonly ObjectKey[];
}

export interface Exchanges {
  history: {
    question: Selection & { readonly host?: string; readonly limit: number };
    answer: {
      readonly changes: readonly ListedChange[];
      readonly total: number;
      readonly begins: { readonly number: number; readonly at: number };
    };
  };
  status: { question: object; answer: object };
  explain: { question: { readonly key: ObjectKey }; answer: object };
  trace: { question: AskedRequest; answer: Trace };
  /** What would change if this order were added to those in force. */
  preview: { question: { readonly order: Order; readonly when?: When }; answer: OrderPreview };
  /** Answered once the orders that came with it are saved, and every gateway serves the outcome. */
  served: { question: object; answer: { readonly gateways: number; readonly warnings: readonly string[] } };
}

export type QuestionOf<T extends keyof Exchanges> = { [K in T]: { readonly type: K } & Exchanges[K]['question'] }[T];
export type Question = QuestionOf<keyof Exchanges>;
export type AnswerTo<T extends keyof Exchanges> = Exchanges[T]['answer'];

/** So that an answer fits in a ConfigMap. */
export const MOST_CHANGES_LISTED = 500;

/** Keys of the ConfigMap's data. The last two are followed by an id. */
export const ORDERS_KEY = 'orders';
export const QUESTION_PREFIX = 'question.';
export const ANSWER_PREFIX = 'answer.';
