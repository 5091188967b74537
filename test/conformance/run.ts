// Builds the suite and its echo server while there is a network, and then runs them on the test cluster.
// Arguments are the names of the tests to run, or patterns for them; without any, all run.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { findProgram, REPOSITORY } from '../cluster/harness/prerequisites.ts';

const missing = [
  ...(process.env['KONG_BIN'] ? [] : ['Set KONG_BIN to the path of "kong": the stand-in proves nothing about Kong.']),
  ...(findProgram('go') ? [] : ['Install Go 1.26 or later.']),
  ...(findProgram('nsenter') ? [] : ['Install nsenter, which is in util-linux.']),
];
if (missing.length > 0) {
  console.error(`The conformance suite cannot run yet.\n\n${missing.join('\n')}`);
  process.exit(1);
}

const built = join(REPOSITORY, '.cache/conformance');
const go = (...args: string[]): string =>
  execFileSync('go', args, { cwd: import.meta.dirname, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();
console.error('Building the suite. The first time, this takes some minutes.');
go('test', '-vet=off', '-c', '-o', join(built, 'suite'), '.');
go('build', '-o', join(built, 'echo-basic'), 'sigs.k8s.io/gateway-api/conformance/echo-basic');
go('build', '-o', join(built, 'test2json'), 'cmd/test2json');
// Only the experimental channel has a rule's `retry`.
const crds = join(go('list', '-m', '-f', '{{.Dir}}', 'sigs.k8s.io/gateway-api'), 'config/crd/experimental');

const cluster = ['--import', 'tsx', 'test/cluster/run.ts', '--config', 'test/conformance/vitest.config.ts'];
const { status } = spawnSync(process.execPath, cluster, {
  cwd: REPOSITORY,
  stdio: 'inherit',
  env: {
    ...process.env,
    GATEWAY_API_CRDS: crds,
    CONFORMANCE_BIN: built,
    CONFORMANCE_TESTS: process.argv.slice(2).join('|'),
  },
});
process.exit(status ?? 130);
