import type { Registry } from 'prom-client';
import type { Routes } from '../adapters/http/index.ts';
import type { Observer } from './shell.ts';
import type { ShellDeps } from './deps.ts';

/** A task that runs beside the core, such as the webhook. It may read the core and observe its steps, but sends no input. */
export interface Runnable {
  readonly observe?: Observer;
  /** Served on the inspector's port. */
  readonly routes?: Routes;
  close(): void | Promise<void>;
}

/** Throws one line when it cannot start. */
export type StartRunnable = (deps: ShellDeps, registry: Registry) => Runnable | Promise<Runnable>;
