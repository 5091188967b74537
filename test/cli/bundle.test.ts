import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { buildId } from '../../scripts/build-id.mjs';
import { request } from '../../src/sandbox/demo/request.ts';
import { until } from '../../src/sandbox/demo/until.ts';
import { startGateway } from '../../src/sandbox/gateway/index.ts';
import { recordsOf, sealed } from '../journal/forgery.ts';
import { journalBytes, playStory } from '../journal/story.ts';

const REPOSITORY = join(import.meta.dirname, '../..');
const folder = mkdtempSync(join(tmpdir(), 'bundle-'));
const samples = join(folder, 'samples');

beforeAll(async () => {
  for (const name of ['package.json', 'samples', 'kong-plugin/lockstep'])
    cpSync(join(REPOSITORY, name), join(folder, name), { recursive: true });
  await promisify(execFile)(process.execPath, ['scripts/build.mjs', '--outdir', join(folder, 'dist')], {
    cwd: REPOSITORY,
  });
});
afterAll(() => rmSync(folder, { recursive: true }));

function lockstep(...args: string[]) {
  const env = {
    HOME: folder,
    CONTROLLER_HEALTH_PROBE_BIND_ADDRESS: '127.0.0.1:0',
    CONTROLLER_METRICS_BIND_ADDRESS: '127.0.0.1:0',
    CONTROLLER_INSPECTOR_BIND_ADDRESS: '127.0.0.1:0',
  };
  const child = spawn(process.execPath, [join(folder, 'dist/lockstep.js'), ...args], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (chunk) => (output[name] += chunk));
  return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

async function gateway() {
  const started = await startGateway();
  onTestFinished(() => started.close());
  return started;
}

describe('the bundle', () => {
  it('prints its version', async () => {
    expect(JSON.parse((await lockstep('version').ended).stdout)).toMatchObject({ release: manifest.version });
  });

  it.each([
    [['--kong-admin-tokn=hunter2'], "unknown option '--kong-admin-tokn'"],
    [['run', '--settle-time', 'soon'], 'invalid --settle-time'],
    [['dmeo'], "unknown command 'dmeo'"],
    [['--kubeconfig', 'no-such-file'], 'no-such-file'],
    [['--manifests', 'no-such-folder'], 'no-such-folder'],
    [['kong-plugin'], 'give --out DIR or --configmap'],
  ])('refuses %j in one line', async (args, problem) => {
    const { status, stderr } = await lockstep(...args).ended;
    expect(stderr).toMatch(/^lockstep: .+\n$/);
    expect(stderr).toContain(problem);
    expect(stderr).not.toContain('hunter2');
    expect(status).toBe(1);
  });

  it('refuses a busy port in one line, and lets go of the others', async () => {
    const { adminUrl, statusUrl } = await gateway();
    const busy = new URL(statusUrl).host;
    const { ended } = lockstep('--manifests', samples, '--kong-admin-url', adminUrl, '--metrics-bind-address', busy);
    expect(await ended).toMatchObject({
      status: 1,
      stderr: `lockstep: cannot serve metrics on ${busy}: the port is in use\n`,
    });
  });

  it.each(['SIGTERM', 'SIGINT'] as const)(
    'serves a folder, follows an edit, and exits cleanly on %s',
    async (signal) => {
      const { adminUrl, proxyUrl } = await gateway();
      const manifests = join(folder, signal);
      cpSync(samples, manifests, { recursive: true });
      const { child, output, ended } = lockstep(
        '--manifests',
        manifests,
        '--kong-admin-url',
        adminUrl,
        '--log-format=json',
      );
      const started = await until('its first line', () => JSON.parse(output.stderr.split('\n')[0] ?? ''));
      await until('readiness', async () => (await request(`${started.probes}/readyz`)).status === 200);
      expect((await request(`${proxyUrl}/payments`)).status).toBe(401);
      expect((await request(`${started.metrics}/metrics`)).body).toMatch(/^lockstep_pushes_total.*"loaded".* [12]$/m);

      const path = join(manifests, 'payments.yaml');
      writeFileSync(path, readFileSync(path, 'utf8').replace('/payments', '/charges'));
      await until('the edit', async () => (await request(`${proxyUrl}/charges`)).status === 401);
      child.kill(signal);
      expect(await ended).toMatchObject({ status: 0, stderr: expect.not.stringContaining('without having released') });
    },
  );

  it('checks manifests, and tells a verdict from a failure to reach one by its exit status', async () => {
    const piped = (text: string, ...args: string[]) => {
      const { child, ended } = lockstep('check', ...args);
      child.stdin.end(text);
      return ended;
    };
    const payments = readFileSync(join(samples, 'payments.yaml'), 'utf8');
    const [clean, refused, cutOff, mistyped] = await Promise.all([
      lockstep('check', '--kong-admin-tls-skip-verify', samples, '--print-config').ended,
      piped(payments.replace('plugins: require-key', 'plugins: typo'), '-', '--json'),
      piped(payments.slice(0, payments.indexOf('apikey]')), '-'),
      lockstep('check', samples, '--assume', 'everything').ended,
    ]);
    expect(clean).toMatchObject({ status: 0, stderr: expect.stringContaining('Clean: 0 errors') });
    expect(JSON.parse(clean.stdout).routes).toHaveLength(2);
    expect(refused.status).toBe(1);
    expect(JSON.parse(refused.stdout).problems).toMatchObject([{ file: '<stdin>', line: 13 }]);
    expect(cutOff).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/^<stdin>:\d+: error: is not valid YAML/),
    });
    expect(mistyped).toMatchObject({ status: 2, stderr: expect.stringMatching(/^lockstep: invalid --assume.*\n$/) });
  });

  it('writes the companion plugin to a folder, and prints it as a ConfigMap', async () => {
    const filesIn = (path: string) =>
      Object.fromEntries(readdirSync(path).map((name) => [name, readFileSync(join(path, name), 'utf8')]));
    const data = filesIn(join(REPOSITORY, 'kong-plugin/lockstep'));
    const out = join(folder, 'lua files');
    expect((await lockstep('kong-plugin', '--out', out).ended).stdout).toContain(`lua_package_path=${out}/?.lua;;`);
    expect(filesIn(join(out, 'kong/plugins/lockstep'))).toEqual(data);
    const printed = parse((await lockstep('kong-plugin', '--configmap').ended).stdout);
    expect(printed).toEqual({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'lockstep-kong-plugin' }, data });
  });

  it('keeps the sandbox out of what `run` loads', () => {
    const loaded = new Map<string, string>();
    const load = (name: string): void => {
      const text = readFileSync(join(folder, 'dist', name), 'utf8');
      loaded.set(name, text);
      for (const [, next = ''] of text.matchAll(/(?:from|^import) "\.\/([-\w]+\.js)";$/gm))
        if (!loaded.has(next)) load(next);
    };
    load('lockstep.js');
    const sources = [...loaded.values()].flatMap((text) => text.match(/^\/\/ src\/\w+/gm) ?? []);
    expect(sources).toContain('// src/runtime');
    expect(sources).not.toContain('// src/sandbox');
  });

  it('plays the demo once, with no failed request', async () => {
    const { status, stdout, stderr } = await lockstep('demo', '--once').ended;
    expect({ status, stderr }, stdout).toEqual({ status: 0, stderr: '' });
    expect(stdout).toContain('KongPlugin payments/require-key is retained');
    expect(stdout).toMatch(/In all: [1-9]\d+ requests.*, 0 failed\n$/);
  });

  it('ends the demo on Ctrl-C, in the middle of the story', async () => {
    const { child, output, ended } = lockstep('demo');
    await until('the rollout', () => output.stdout.includes('2. '));
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('In all') });
  });
});

describe('replay on several threads', () => {
  let records: any[];
  beforeAll(async () => {
    const build = { version: manifest.version, id: buildId() };
    const text = String(await journalBytes((await playStory()).leader, { build, limits: { segmentSteps: 10 } }));
    records = recordsOf(text);
  });

  async function verdict(change: (record: any) => object | false, ...args: string[]) {
    const path = join(folder, 'journal.jsonl');
    writeFileSync(path, sealed(records.map((record) => ({ ...record, ...change(record) }))));
    const { status, stdout } = await lockstep('replay', path, '--json', '--threads', '3', ...args).ended;
    return { status, ...JSON.parse(stdout).runs[0] };
  }
  const lastStep = (): number => records.findLast(({ type }) => type === 'step').seq;

  it('covers every step, or all up to a point', async () => {
    expect(await verdict(() => false)).toMatchObject({ status: 0, threads: 3, verified: lastStep(), skipped: 0 });
    const at = lastStep() - 7;
    expect(await verdict(() => false, '--at', `${at}`)).toMatchObject({ status: 0, threads: 3, verified: at });
  });

  it('finds a difference in the last leg', async () => {
    const seq = lastStep();
    const found = await verdict((record) => record.type === 'step' && record.seq === seq && { digest: '0' });
    expect(found).toMatchObject({ status: 1, threads: 1, verified: seq - 1, difference: { seq } });
  });

  it('does not go on from a checkpoint that the steps before it do not lead to', async () => {
    const unseen = (node: object) => ('toldWeaknesses' in node ? { ...node, at: 0 } : node);
    const found = await verdict(({ type, data }) => type === 'state' && { data: data.map(unseen) });
    expect(found).toMatchObject({ status: 0, threads: 1, verified: lastStep() });
  });

  it("does not lean on another build's checkpoints", async () => {
    const found = await verdict(({ build }) => Boolean(build) && { build: { ...build, id: 'abc' } });
    expect(found).toMatchObject({ status: 0, threads: 1, verified: lastStep() });
  });
});
