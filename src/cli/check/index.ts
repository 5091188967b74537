import { check } from './check.ts';
import { asWorkflowCommands } from './github.ts';
import type { CheckOptions } from './options.ts';
import { EXIT_STATUS } from './report.ts';
import { asText } from './text.ts';

export interface RunOptions extends CheckOptions {
  readonly json?: boolean;
  readonly printConfig?: boolean;
  /** With `--github`: the repository's root. */
  readonly workspace?: string;
}

const asJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

/** Gives the exit status. Throws one line when it cannot run. */
export async function runCheck({ json, printConfig, workspace, ...options }: RunOptions): Promise<number> {
  const { config, ...report } = await check(options);
  if (workspace) process.stderr.write(asWorkflowCommands(report, workspace));
  if (json) process.stdout.write(asJson(printConfig ? { ...report, config: config ?? null } : report));
  else if (!printConfig) process.stdout.write(asText(report));
  else {
    if (config) process.stdout.write(asJson(config));
    process.stderr.write(asText(report));
  }
  return EXIT_STATUS[report.result];
}
