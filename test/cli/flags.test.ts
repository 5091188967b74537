import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { afterAll, describe, expect, it } from 'vitest';
import { adminOptionsOf } from '../../src/cli/admin-options.ts';
import { configure } from '../../src/cli/configure.ts';
import { declareFlags, readFlags, type Environment, type Flags } from '../../src/cli/flags/index.ts';
import { settingsOf } from '../../src/cli/settings.ts';
import { selfSigned } from '../../src/sandbox/gateway/self-signed.ts';

const folder = mkdtempSync(join(tmpdir(), 'flags-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function parse(line: string, env: Environment = {}): Flags {
  const command = new Command().exitOverride();
  const given = declareFlags(command);
  command.parse(line.split(' ').filter(Boolean), { from: 'user' });
  return readFlags(given, env);
}

const settings = (line: string, env: Environment = {}, namespaceFile = join(folder, 'none')) =>
  settingsOf(parse(line, env), env, namespaceFile);

describe('flags', () => {
  it.each([
    ['--kong-admin-tls-skip-verify', true],
    ['--update-status=false', false],
    ['--update-status=0 --update-status', true],
    ['--settle-time 1m30s', 90_000],
    ['--settle-time=1.5h250ms', 5_400_250],
    ['--settle-time=0', 0],
    ['--proxy-timeout-seconds=0.5', 500],
    ['--watch-namespace a,b --watch-namespace=c', ['a', 'b', 'c']],
    ['--kong-admin-url http://[::1]:8001/', ['http://[::1]:8001']],
    [
      '--kong-admin-header "A:b,c",D:e:f',
      [
        ['a', 'b,c'],
        ['d', 'e:f'],
      ],
    ],
    ['--metrics-bind-address [::1]:9', { host: '::1', port: 9 }],
    ['--metrics-bind-address :9', { host: '', port: 9 }],
    ['--publish-service=', undefined],
  ])('reads %s', (line, value) => {
    expect(parse(line)[line.slice(2).split(/[ =]/)[0] as keyof Flags]).toEqual(value);
  });

  it.each([
    '--update-status=maybe',
    '--settle-time=30',
    '--settle-time=1s2',
    '--settle-time=-1s',
    '--settle-time=',
    '--probe-interval=0',
    '--vet-limit=1.5',
    '--proxy-timeout-seconds=NaN',
    '--kong-admin-svc=admin',
    '--kong-admin-url=localhost:8001',
    '--kong-admin-header=no-colon',
    '--metrics-bind-address=:70000',
    '--secret-label-selector=a=b',
    '--log-level=loud',
  ])('refuses %s by name', (line) => {
    expect(() => parse(line)).toThrow(`invalid ${line.split('=')[0]}: expected`);
  });

  it('prefers a flag to its variable, and names a bad variable', () => {
    const env = { CONTROLLER_WATCH_NAMESPACE: 'a', CONTROLLER_VET_LIMIT: '7', CONTROLLER_LOG_LEVEL: '' };
    expect(parse('--watch-namespace b', env)).toMatchObject({
      'watch-namespace': ['b'],
      'vet-limit': 7,
      'log-level': 'info',
    });
    expect(() => parse('', { CONTROLLER_VET_LIMIT: 'many' })).toThrow('invalid CONTROLLER_VET_LIMIT');
  });
});

describe('settings', () => {
  it("has KIC's defaults, and elects a leader even as a sidecar", () => {
    expect(settings('')).toMatchObject({
      fleet: { fixed: [{ url: 'http://localhost:8001', name: 'localhost:8001' }] },
      election: { name: '5b374a9e.konghq.com', leaseMs: 15_000, renewDeadlineMs: 10_000, retryMs: 2000 },
      ledger: { namespace: 'default', name: '5b374a9e.konghq.com-ledger' },
      fallback: 'retain',
      namespaces: [],
    });
    expect(settings('--force-leader-election disabled').election).toBeUndefined();
    expect(settings('--manifests x')).toMatchObject({ election: undefined, ledger: undefined, updateStatus: false });
  });

  it("looks for the Lease's namespace in order", () => {
    const [service, env, account] = ['--kong-admin-svc svc/admin', { POD_NAMESPACE: 'pod' }, file('ns', 'account\n')];
    const found = [
      settings(`${service} --election-namespace flag`, env, account),
      settings(service, env, account),
      settings(service, {}, account),
      settings(service),
    ];
    expect(found.map(({ election }) => election?.namespace)).toEqual(['flag', 'pod', 'account', 'svc']);
  });

  it("maps KIC's flags", () => {
    const mapped = settings(
      '--watch-namespace shop --publish-service kong/proxy --secret-label-selector example.com/use ' +
        '--enable-controller-gwapi-grpcroute=false --use-last-valid-config-for-fallback=false',
    );
    expect(mapped).toMatchObject({
      namespaces: ['kong', 'shop'],
      secretLabelSelector: 'example.com/use=true',
      fallback: 'exclude',
      kinds: expect.not.arrayContaining(['GRPCRoute']),
    });
    const inspector = (line: string) => configure(parse(line), {}).listen?.inspector;
    expect(inspector('--diagnostic-server-port 9')).toEqual({ host: '127.0.0.1', port: 9 });
    expect(inspector('--diagnostic-server-port 9 --inspector-bind-address off')).toBeUndefined();
  });

  it('sends the token unless a header names it', () => {
    const token = `--kong-admin-token-file ${file('token', 'hunter2\n')}`;
    expect(adminOptionsOf(parse(token)).headers).toEqual({ 'kong-admin-token': 'hunter2' });
    expect(adminOptionsOf(parse(`${token} --kong-admin-header Kong-Admin-Token:x`)).headers).toEqual({
      'kong-admin-token': 'x',
    });
  });

  const cert = `--kong-admin-tls-client-cert-file ${file('cert', selfSigned().cert)}`;
  it.each([
    ['must be below --election-lease-duration', '--election-renew-deadline 15s'],
    ['must be below --election-renew-deadline', '--election-retry-period 10s'],
    ['needs a cluster', '--manifests x --force-leader-election enabled'],
    ['no gateways', '--kong-admin-url='],
    ['not both', '--kong-admin-token a --kong-admin-token-file b'],
    ['cannot read --kong-admin-ca-cert-file', `--kong-admin-ca-cert-file ${join(folder, 'none')}`],
    ['is not a PEM certificate', '--kong-admin-ca-cert junk'],
    ['go together', cert],
    ['does not match', `${cert} --kong-admin-tls-client-key-file ${file('key', selfSigned().key)}`],
  ])('says "%s"', (problem, line) => {
    expect(() => configure(parse(line), {})).toThrow(problem);
  });
});
