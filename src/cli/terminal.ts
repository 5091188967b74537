import { printable } from '../runtime/index.ts';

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

/** For input that cannot be read, or an invalid question. Status 1 is a finding, such as a replay that differs. */
export const EXIT_ERROR = 2;

const ROWS_SHOWN = 20;
const BAR_WIDTH = 30;
const BAR_DELAY_MS = 300;
const BAR_PERIOD_MS = 100;

export function print({ stdout }: Terminal, { json, lines }: Report, asJson: boolean | undefined): void {
  for (const line of asJson ? jsonLines(json) : lines) stdout.write(`${printable(line)}\n`);
}

export function warn({ stderr }: Terminal, lines: readonly string[]): void {
  for (const line of lines) stderr.write(`${printable(line)}\n`);
}

export function printError(message: string): void {
  warn(process, [`lockstep: ${message.trim().replaceAll(/\s*\n\s*/g, ' ')}`]);
}

/** A title and its rows, after an empty line. Nothing if there are no rows. */
export function section(title: string, rows: readonly string[], total = rows.length): string[] {
  const shown = rows.slice(0, ROWS_SHOWN);
  const more =
    total > shown.length ? [`and ${total - shown.length} more${rows.length > ROWS_SHOWN ? ' (see --json)' : ''}`] : [];
  return rows.length > 0 ? ['', title, ...[...shown, ...more].map((row) => `  ${row}`)] : [];
}

/** Pads each column to its widest cell. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach(({ length }, column) => (widths[column] = Math.max(widths[column] ?? 0, length)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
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
