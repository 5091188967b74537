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

/** Starts them all and returns them as one. If one cannot start, the others are closed. */
export async function startRunnables(
  starters: readonly StartRunnable[],
  deps: ShellDeps,
  registry: Registry,
): Promise<Required<Runnable>> {
  const all: Runnable[] = [];
  async function close(): Promise<void> {
    for (const runnable of all) await runnable.close();
  }
  try {
    for (const start of starters) all.push(await start(deps, registry));
  } catch (error) {
    await close();
    throw error;
  }
  return {
    observe: (...step) => all.forEach(({ observe }) => observe?.(...step)),
    routes: (app) => all.forEach(({ routes }) => routes?.(app)),
    close,
  };
}
