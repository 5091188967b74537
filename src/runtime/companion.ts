import type { Registry } from 'prom-client';
import type { Routes } from '../adapters/http/index.ts';
import type { Observer } from './shell.ts';
import type { Surroundings } from './surroundings.ts';

/** Work that runs beside the core. It may read the core and watch its steps, but gives it no input. */
export interface Companion {
  readonly observe?: Observer;
  /** Served on the inspector's port. */
  readonly routes?: Routes;
  close(): void | Promise<void>;
}

/** Throws one line when it cannot start. */
export type StartCompanion = (surroundings: Surroundings, registry: Registry) => Companion | Promise<Companion>;

/** Starts all of them or none, as one. */
export async function startCompanions(
  starters: readonly StartCompanion[],
  surroundings: Surroundings,
  registry: Registry,
): Promise<Required<Companion>> {
  const all: Companion[] = [];
  async function close(): Promise<void> {
    for (const companion of all) await companion.close();
  }
  try {
    for (const start of starters) all.push(await start(surroundings, registry));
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
