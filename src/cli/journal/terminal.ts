import { printable } from '../../runtime/index.ts';

/** Where a subcommand writes. */
export interface Terminal {
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { write(text: string): unknown; readonly isTTY?: boolean };
}

/** What a subcommand found, in both forms. */
export interface Report {
  readonly json: object;
  readonly lines: readonly string[];
  readonly exitCode?: number;
}

/** For a journal that cannot be read, or an invalid question. Status 1 means that a replay differs. */
export const EXIT_ERROR = 2;

const BAR_WIDTH = 30;
const BAR_DELAY_MS = 300;
const BAR_PERIOD_MS = 100;

export function print({ stdout }: Terminal, { json, lines }: Report, asJson: boolean | undefined): void {
  for (const line of asJson ? jsonLines(json) : lines) stdout.write(`${printable(line)}\n`);
}

export function warn({ stderr }: Terminal, lines: readonly string[]): void {
  for (const line of lines) stderr.write(`${printable(line)}\n`);
}

export const jsonLines = (value: unknown): string[] => JSON.stringify(value, undefined, 2).split('\n');

export const timeOf = (at: number): string => new Date(at).toISOString();

/** Drawn only on a terminal, and only for work that takes a while. */
export function progressBar(
  { stderr }: Terminal,
  label: string,
): { show(done: number, total: number): void; clear(): void } {
  let dueAt = performance.now() + BAR_DELAY_MS;
  let drawn = false;
  return {
    show(done, total) {
      if (!stderr.isTTY || performance.now() < dueAt) return;
      dueAt = performance.now() + BAR_PERIOD_MS;
      drawn = true;
      const share = Math.min(done / total, 1);
      stderr.write(`\r${label} [${'#'.repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH)}] ${Math.floor(share * 100)}%`);
    },
    clear() {
      if (drawn) stderr.write('\r\u001b[K');
    },
  };
}
