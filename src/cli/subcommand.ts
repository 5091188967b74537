import type { Command } from 'commander';
import { messageOf } from '../model/failure.ts';
import { EXIT_ERROR, printError } from './terminal.ts';

/** For a command whose status 1 is a finding, so that a mistyped flag must not give it. */
export function subcommand(program: Command, name: string): Command {
  return program.command(name).exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_ERROR));
}

/** `work` gives the exit status, or throws one line. */
export async function finish(work: () => Promise<number>): Promise<void> {
  process.exitCode = await work().catch((error: unknown) => {
    printError(messageOf(error));
    return EXIT_ERROR;
  });
}

/** Collects the values of an option that may be given more than once. */
export const repeated = (value: string, earlier: string[] | undefined): string[] => [...(earlier ?? []), value];
