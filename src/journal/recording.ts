import { hash } from 'node:crypto';
import type { Checkpoint } from '../machines/core.ts';
import type { CommandSummary } from '../model/command-summary.ts';
import type { Command } from '../model/commands.ts';
import type { Input } from '../model/inputs.ts';
import type { Settings } from '../model/settings.ts';

export interface BuildStamp {
  readonly version: string;
  /** Changes with the source. Only the build with the same id promises an exact replay. */
  readonly id: string;
}

export interface Header {
  readonly format: number;
  readonly build: BuildStamp;
  /** Names one lifetime of one process. Steps are numbered within it. */
  readonly run: string;
  readonly startedAt: number;
  readonly settings: Settings;
}

export interface Step {
  /** From 1. */
  readonly seq: number;
  readonly input: Input;
  /** Of the commands in full. */
  readonly digest: string;
  readonly commands: readonly CommandSummary[];
  /** What the core threw instead of giving commands, which ended the process. */
  readonly threw?: string;
}

/** The core as it stood after step `seq`. */
export interface SavedState {
  readonly seq: number;
  readonly at: number;
  /** May throw for the state of another build. */
  load(): Checkpoint;
}

/** Steps `from` to `to`, both included, are missing. */
export interface Gap {
  readonly from: number;
  readonly to: number;
  readonly why: string;
}

/** What a journal holds of one run. Every list is in the order of `seq`. */
export interface Recording {
  readonly header: Header;
  readonly steps: readonly Step[];
  readonly checkpoints: readonly SavedState[];
  readonly gaps: readonly Gap[];
  /** It has no closing record: the process was killed or is still writing, or the copy is incomplete. */
  readonly cutShort: boolean;
  /** What is wrong with each file beside it that could not be read to its end. */
  readonly damage?: readonly string[];
}

export function digestOfCommands(commands: readonly Command[]): string {
  // A slice of a longer text would keep all of that in memory.
  return hash('sha256', JSON.stringify(commands), 'buffer').toString('hex', 0, 8);
}
