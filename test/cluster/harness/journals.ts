import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { daemonBundle } from './bundles.ts';
import { newFolder } from './network.ts';

let folder: string | undefined;

/** Has a daemon write its journal beside those of the test file's others, with room for all. */
export function journalEnv(): Record<string, string> {
  return { CONTROLLER_JOURNAL_DIR: (folder ??= newFolder()), CONTROLLER_JOURNAL_DISK_MIB: '4096' };
}

/** Throws unless every journal of the test file replays identically, from the start and from every checkpoint. */
export async function verifyJournals(): Promise<void> {
  const path = folder;
  if (!path || !readdirSync(path).some((name) => statSync(join(path, name)).size > 0)) return;
  const args = [await daemonBundle(), 'replay', path, '--every-checkpoint'];
  const { stdout: said } = await promisify(execFile)(process.execPath, args).catch(({ stdout, stderr }) => {
    throw new Error(`The journals in ${path} do not replay identically:\n${stdout}${stderr}`);
  });
  const steps = [...said.matchAll(/^Identical: ([\d,]+)/gm)].map(([, count = '']) => count);
  console.log(`Journals replayed identically, in steps: ${steps.join('; ')}`);
}
