import type { ValueType } from './values.ts';

/** What to tell whoever sets a flag that does not do what it did in KIC. */
export interface Remark {
  /** `refused` ends the process. */
  readonly treatment: 'accepted' | 'refused';
  readonly why: string;
}

export interface Flag<T = unknown> {
  readonly type: ValueType<T>;
  readonly help: string;
  /** As a user would write it. Without one, a flag that is not given is undefined. */
  readonly default?: string;
  /** Asked only when the flag is given. */
  remark?(value: T): Remark | undefined;
}

export function flag<T>(type: ValueType<T>, byDefault: string, help: string): Flag<T> & { readonly default: string } {
  return { type, help, default: byDefault };
}

export function optional<T>(type: ValueType<T>, help: string): Flag<T> {
  return { type, help };
}

/** Its value is checked, and one line of the log says why it has no effect. */
export function ignored<T>(type: ValueType<T>, why: string): Flag<T> {
  return { type, help: why, remark: () => ({ treatment: 'accepted', why }) };
}

/** Asks for something that Lockstep does not do, unless it is given as `off`. */
export function refused<T>(type: ValueType<T>, why: string, off?: T): Flag<T> {
  return {
    type,
    help: off === undefined ? `Refused. ${why}` : `Refused unless ${String(off)}. ${why}`,
    remark: (given) => ({ treatment: given === off ? 'accepted' : 'refused', why }),
  };
}
