// Installs Lockstep outside the checkout in each way that users do, and has it play the demo there.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

const checkout = join(import.meta.dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'lockstep-package-'));

/** Without what `npm run` adds, by which a script could find the checkout's packages. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  PATH: process.env['PATH']?.replaceAll(/[^:]*node_modules[^:]*:/g, ''),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, env, timeout: 600_000 })).stdout;
}

function newFolder(name: string): string {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

/** The files as they are now, without what git ignores. */
async function cleanCopy(name: string): Promise<string> {
  const folder = newFolder(name);
  const files = await run(checkout, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((one) => one && existsSync(join(checkout, one)))) {
    cpSync(join(checkout, file), join(folder, file), { recursive: true, verbatimSymlinks: true });
  }
  return folder;
}

interface Installed {
  /** The package's own folder. */
  home: string;
  command: string[];
}

async function install(name: string, source: string): Promise<Installed> {
  const folder = newFolder(name);
  await run(folder, 'npm', 'install', '--prefix', folder, '--engine-strict', source);
  return { home: join(folder, 'node_modules/lockstep'), command: [join(folder, 'node_modules/.bin/lockstep')] };
}

async function fromTarball(): Promise<Installed> {
  const source = await cleanCopy('to-pack');
  symlinkSync(join(checkout, 'node_modules'), join(source, 'node_modules'));
  await run(source, 'npm', 'pack');
  return install('from-tarball', join(source, readdirSync(source).find((name) => name.endsWith('.tgz')) ?? ''));
}

async function fromGit(): Promise<Installed> {
  const source = await cleanCopy('repository');
  await run(source, 'git', 'init');
  await run(source, 'git', 'add', '--all');
  await run(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.test', 'commit', '-m', 'Test');
  return install('from-git', `git+${pathToFileURL(source).href}`);
}

/** Follows the Dockerfile with no container engine: each stage is a folder, which stands for its /app. */
async function fromDockerfile(): Promise<Installed> {
  const context = await cleanCopy('context');
  const sent = readFileSync(join(context, '.dockerignore'), 'utf8').split('\n');
  for (const name of readdirSync(context).filter((one) => !sent.includes(`!${one}`))) {
    rmSync(join(context, name), { recursive: true });
  }
  let stage = '';
  let command: string[] = [];
  for (const line of readFileSync(join(checkout, 'Dockerfile'), 'utf8').split('\n')) {
    const [verb, ...words] = line.split(' ');
    if (verb === 'FROM') stage = newFolder(`stage-${words.includes('AS') ? words.at(-1) : 'last'}`);
    if (verb === 'RUN') await run(stage, 'sh', '-c', words.join(' '));
    if (verb === 'ENTRYPOINT') command = JSON.parse(words.join(' '));
    if (verb !== 'COPY') continue;
    const from = words[0]?.startsWith('--from=') ? join(scratch, `stage-${words.shift()?.split('=')[1]}`) : context;
    const target = words.pop() ?? '';
    for (const path of words) {
      const to = join(stage, target, target.endsWith('/') ? basename(path) : '');
      cpSync(join(from, path.replace(/^\/app/, '')), to, { recursive: true });
    }
  }
  return { home: stage, command: command.map((word) => word.replace(/^\/app/, stage)) };
}

async function tryOut(way: string, installing: () => Promise<Installed>): Promise<void> {
  const { home, command } = await installing();
  const [program = '', ...args] = command;
  const elsewhere = newFolder(`using ${way}`);
  await run(elsewhere, program, ...args, 'demo', '--once');
  assert.match(await run(elsewhere, program, ...args, 'check', join(home, 'samples')), /^Clean/m);
  assert.match(await run(elsewhere, program, ...args, 'kong-plugin', '--configmap'), /^ {2}handler\.lua:/m);
  assert.ok(existsSync(join(home, 'dist/inspector/index.html')), `the inspector is missing from ${way}`);
  console.log(`The demo passes from ${way}`);
}

const ways = { 'npm pack': fromTarball, 'a git URL': fromGit, "the Dockerfile's steps": fromDockerfile };
const outcomes = await Promise.allSettled(Object.entries(ways).map(([way, installing]) => tryOut(way, installing)));
rmSync(scratch, { recursive: true, force: true });
for (const outcome of outcomes.filter((one) => one.status === 'rejected')) {
  console.error(outcome.reason);
  process.exitCode = 1;
}
