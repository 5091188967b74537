/** Why a call gave no answer to act on. Its message is safe to log. */
export interface Failure {
  readonly ok: false;
  /**
   * - `unreachable`: the request was never sent (refused, no route).
   * - `timeout`, `interrupted`: it may have been sent, and may still take effect.
   * - `expired`: the resourceVersion is too old. `absent`: the kind is not installed.
   * - `error`: any other answer.
   */
  readonly reason:
    | 'unreachable'
    | 'timeout'
    | 'interrupted'
    | 'forbidden'
    | 'not-found'
    | 'conflict'
    | 'throttled'
    | 'expired'
    | 'absent'
    | 'too-large'
    | 'error';
  readonly message: string;
  readonly retryAfterMs?: number;
}

/** Ports answer with an outcome, and do not throw. */
export type Outcome<T = unknown> = ({ readonly ok: true } & T) | Failure;

export function failure(reason: Failure['reason'], message: string): Failure {
  return { ok: false, reason, message };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
