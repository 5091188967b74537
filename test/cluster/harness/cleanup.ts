type Cleanup = () => unknown;

/** Things to undo, newest first. A failure does not keep the rest from running. */
export class Cleanups {
  readonly #pending: Cleanup[] = [];

  add(cleanup: Cleanup): void {
    this.#pending.push(cleanup);
  }

  async run(): Promise<void> {
    const errors: unknown[] = [];
    for (const cleanup of this.#pending.splice(0).reverse()) {
      try {
        await cleanup();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw new AggregateError(errors, 'Cleaning up failed');
  }
}

/** Run when the test file ends. */
export const fileCleanups = new Cleanups();
