import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TestContext } from 'vitest';

/** A path in the folder of CRDs and Kong recordings, if `LOCKSTEP_FIXTURES` names one that has it. */
export function fixturePath(...parts: string[]): string | undefined {
  const root = process.env['LOCKSTEP_FIXTURES'];
  const path = root && join(root, ...parts);
  return path && existsSync(path) ? path : undefined;
}

export function needFixture(context: TestContext, ...parts: string[]): string {
  return fixturePath(...parts) ?? context.skip(`needs ${join(...parts)} in the folder named by LOCKSTEP_FIXTURES`);
}

/** The only reason for a skip that CI allows. */
export function needRealKong(context: TestContext): string {
  return process.env['KONG_BIN'] || context.skip('needs real Kong: set KONG_BIN');
}
