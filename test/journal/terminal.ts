import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { vi } from 'vitest';
import { declareAskCommands } from '../../src/cli/ask/index.ts';
import { declareCheckCommand } from '../../src/cli/check/command.ts';
import { declareDiffCommand } from '../../src/cli/diff/command.ts';
import { declareReplayCommand } from '../../src/cli/journal/index.ts';

const folders: string[] = [];

export function newFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'journal-'));
  folders.push(folder);
  return folder;
}

/** For each test file's `afterAll`. Files share this module, so it cannot register the hook itself. */
export function removeFolders(): void {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
}

export function stored(content: string | Uint8Array, name = 'journal.jsonl', folder = newFolder()): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

class Exit extends Error {}

/** Runs a command that only reads as the command line would, in this process. */
export async function lockstep(...args: string[]) {
  const output = { stdout: '', stderr: '' };
  const spies = [
    ...(['stdout', 'stderr'] as const).map((name) =>
      vi.spyOn(process[name], 'write').mockImplementation((text) => Boolean((output[name] += String(text)))),
    ),
    vi.spyOn(process, 'exit').mockImplementation((status) => {
      process.exitCode = status ?? 0;
      throw new Exit();
    }),
  ];
  try {
    const program = new Command();
    for (const declare of [declareReplayCommand, declareAskCommands, declareCheckCommand, declareDiffCommand])
      declare(program, {});
    await program.parseAsync(args, { from: 'user' }).catch((error) => {
      if (!(error instanceof Exit)) throw error;
    });
    return { status: process.exitCode, ...output, json: () => JSON.parse(output.stdout) };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}
