import type { Json } from './sealed.ts';

// The protocol between the controller and the companion plugin. docs/kong-plugin.md describes it.

/** The plugin's name in Kong. */
export const COMPANION = 'lockstep';

/** It covers the filters' names and arguments too. */
export const PROTOCOL = 1;

export const COMPANION_PATHS = {
  about: '/lockstep',
  inventory: `/lockstep/${PROTOCOL}/inventory`,
  part: `/lockstep/${PROTOCOL}/part`,
  delta: `/lockstep/${PROTOCOL}/delta`,
} as const;

/** Puts an entity, or without one removes it. The node keeps the digest, and gives it back in its inventory. */
export interface EntityChange {
  readonly section: string;
  readonly id: string;
  readonly digest?: string;
  readonly entity?: Json;
}

export interface Delta {
  /** The hash that the node must have. */
  readonly base: string;
  /** The hash that it reports afterwards. */
  readonly hash: string;
  readonly changes: readonly EntityChange[];
  /** The names under which further changes were sent ahead. */
  readonly parts?: readonly string[];
}
