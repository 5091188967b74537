import { messageOf } from '../../model/failure.ts';
import { HttpError } from '../http-error.ts';
import type { DemoState } from '../api.ts';

/** What the demo lets the page do. No other command has any. */
export interface DemoControls {
  readonly actions: Readonly<Record<string, { readonly label: string; run(): unknown }>>;
  requests(): { readonly good: number; readonly failed: number };
  /** Why the buttons must wait, if they must. */
  occupied(): string | undefined;
}

/** Runs one action at a time. */
export class DemoRunner {
  readonly #controls: DemoControls;
  #running: string | undefined;
  #error: string | undefined;

  constructor(controls: DemoControls) {
    this.#controls = controls;
  }

  state(): DemoState {
    const controls = this.#controls;
    const actions = Object.entries(controls.actions).map(([id, { label }]) => ({ id, label }));
    return { actions, ...controls.requests(), busy: this.#running ?? controls.occupied(), error: this.#error };
  }

  start(id: string): void {
    const { actions } = this.#controls;
    const action = Object.hasOwn(actions, id) ? actions[id] : undefined;
    const { busy } = this.state();
    if (!action) throw new HttpError(404, `The demo has no action "${id}".`);
    if (busy) throw new HttpError(409, `Not done yet: ${busy}.`);
    this.#running = action.label;
    this.#error = undefined;
    void Promise.resolve()
      .then(() => action.run())
      .catch((error: unknown) => (this.#error = `${action.label} failed: ${messageOf(error)}`))
      .finally(() => (this.#running = undefined));
  }
}
