// Runs vitest's `cluster` project in a network namespace with no route out. The run has its own process namespace as
// well, so the kernel ends whatever a crashed or interrupted test left behind.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NETWORK_SETUP } from './harness/network.ts';
import { findProgram, missingPrerequisites, REPOSITORY } from './harness/prerequisites.ts';

const missing = missingPrerequisites();
if (missing.length > 0) {
  console.error(`The cluster tests cannot run yet.\n\n${missing.join('\n\n')}`);
  process.exit(1);
}

const folder = mkdtempSync(join(tmpdir(), 'lockstep-'));
// Started as root, Kong runs its workers as another user, who must reach its files in here.
chmodSync(folder, 0o711);
const asPlainUser = process.getuid?.() === 0 ? [] : ['--map-current-user', '--keep-caps'];
const unshare = ['unshare', ...asPlainUser, '--net', '--pid', '--mount-proc', '--kill-child'];
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'cluster'];
// The shell stays as process 1, where it reaps orphans.
const init = ['sh', '-ec', `${NETWORK_SETUP}\n"$@"\nexit`, 'sh'];

const run = spawn('setpriv', ['--pdeathsig', 'KILL', ...unshare, ...init, ...vitest, ...process.argv.slice(2)], {
  cwd: REPOSITORY,
  stdio: 'inherit',
  env: { ...process.env, IP: findProgram('ip'), TMPDIR: folder, LOCKSTEP_CLUSTER_RUN: folder },
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => run.kill('SIGKILL'));

const [code] = await once(run, 'exit');
if (process.env['LOCKSTEP_KEEP_LOGS']) console.error(`Logs and state are kept in ${folder}`);
else rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
process.exit(code ?? 130);
