/**
 * Allows `burst` calls at once and `qps` a second after that, first come, first served. It tells the wait in advance
 * and takes tokens back, so a write that would miss its deadline fails at once and delays no other.
 */
export class TokenBucket {
  readonly #perMs: number;
  readonly #burst: number;
  #tokens: number;
  #filledAt: number | undefined;

  /** A `qps` of zero or less means no limit. */
  constructor(qps: number, burst: number) {
    this.#perMs = qps / 1000;
    this.#burst = this.#tokens = Math.max(burst, 1);
  }

  /** Takes a token, on credit if need be, and says how long to wait before using it. */
  reserve(now: number): number {
    if (this.#perMs <= 0) return 0;
    this.#tokens = Math.min(this.#burst, this.#tokens + (now - (this.#filledAt ?? now)) * this.#perMs) - 1;
    this.#filledAt = now;
    return Math.max(0, Math.ceil(-this.#tokens / this.#perMs));
  }

  /** Gives back a token that will not be used. */
  refund(): void {
    this.#tokens++;
  }
}
