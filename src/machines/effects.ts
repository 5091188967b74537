import type { Note } from '../model/notes.ts';
import type { RequestOf, RequestType, ResultOf } from '../model/requests.ts';

/**
 * What an actor wants from the world, as data in its context. It takes the place of `invoke` and `after`, whose
 * promises and timers could be neither replayed nor restored. A state asks on entry and withdraws on exit.
 */
export interface Effects {
  /** At most one of each type. The answer is the event `<type>.done`. */
  readonly requests: { readonly [T in RequestType]?: RequestOf<T> };
  /** When one passes, the actor gets the event `<name>.due`, once. */
  readonly deadlines: Readonly<Record<string, number>>;
}

export const NO_EFFECTS: Effects = { requests: {}, deadlines: {} };

/** Every event bears the time of the input that caused it. */
export type Stamped<E> = E & { readonly at: number };

export type Done<T extends RequestType> = {
  [K in T]: { readonly type: `${K}.done`; readonly request: RequestOf<K>; readonly result: ResultOf<K> };
}[T];

export type Due<Name extends string> = { [K in Name]: { readonly type: `${K}.due` } }[Name];

export interface Timer {
  readonly name: string;
  readonly ms: number;
}

export interface Noted {
  readonly type: 'note';
  readonly note: Note;
}

function without<T extends object>(record: T, key: string): T {
  return Object.fromEntries(Object.entries(record).filter(([other]) => other !== key)) as T;
}

export function ask(context: Effects, request: RequestOf<RequestType>): Pick<Effects, 'requests'> {
  return { requests: { ...context.requests, [request.type]: request } };
}

export function withdraw(context: Effects, type: RequestType): Pick<Effects, 'requests'> {
  return { requests: without(context.requests, type) };
}

export function arm(context: Effects, name: string, at: number): Pick<Effects, 'deadlines'> {
  return { deadlines: { ...context.deadlines, [name]: at } };
}

export function disarm(context: Effects, name: string): Pick<Effects, 'deadlines'> {
  return { deadlines: without(context.deadlines, name) };
}

export function noted(note: Note): Noted {
  return { type: 'note', note };
}
