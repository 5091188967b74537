import { mkdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findConnection, type ConnectionOptions } from '../../../src/adapters/kubernetes/kubeconfig.ts';
import { kubeconfigText, scratchFolder } from './mock-server.ts';

function setUp() {
  const { dir, write } = scratchFolder();
  const find = (options: ConnectionOptions, env: NodeJS.ProcessEnv = {}) =>
    findConnection(options, { env: { HOME: dir, ...env }, serviceAccountDir: dir });
  const config = (name: string, port: number) => write(name, kubeconfigText({ server: `https://127.0.0.1:${port}` }));
  return { dir, write, find, config };
}

describe('findConnection', () => {
  it('prefers the flag, then KUBECONFIG, the pod and the home folder, and has no default', () => {
    const { dir, write, find, config } = setUp();
    mkdirSync(join(dir, '.kube'));
    config('.kube/config', 4);
    write('token', 't');
    write('ca.crt', 'c');
    const pod = { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '3' };
    const env = { ...pod, KUBECONFIG: config('env', 2) };

    expect(find({ kubeconfig: config('flag', 1) }, env).server.port).toBe('1');
    expect(find({}, env).server.port).toBe('2');
    expect(find({}, pod).server.href).toBe('https://[::1]:3/');
    expect(find({ apiserverHost: '127.0.0.1:5' }, pod)).toMatchObject({
      server: { port: '5' },
      user: { tokenFile: join(dir, 'token') },
    });
    expect(find({}).server.port).toBe('4');

    for (const name of ['.kube', 'token']) rmSync(join(dir, name), { recursive: true });
    expect(() => find({})).toThrow('no Kubernetes configuration');
    expect(() => find({}, pod)).toThrow(`${join(dir, 'token')}: ENOENT`);
  });

  it('merges the files of KUBECONFIG, the first one winning', () => {
    const { dir, write, find, config } = setUp();
    const files = [join(dir, 'missing'), write('only-context', 'current-context: x'), config('a', 1), config('b', 2)];
    expect(find({}, { KUBECONFIG: files.join(delimiter) }).server.port).toBe('1');
    expect(() => find({}, { KUBECONFIG: files[0] })).toThrow(`cannot read the kubeconfig ${files[0]}: ENOENT`);
  });

  it('sends no credentials over plain HTTP', () => {
    const { write, find } = setUp();
    const kubeconfig = write('config', kubeconfigText({ server: 'http://127.0.0.1:1' }, { token: 't' }));
    expect(find({ kubeconfig }).user).toEqual({});
  });

  it.each([
    ['', 'has no current-context'],
    ['current-context: x', 'has no context named "x"'],
    ['users:\n- token: hunter2: [', 'is not valid YAML at line 2'],
    ['hunter2', 'is malformed at its top'],
    ['clusters: hunter2', 'is malformed at clusters'],
    [kubeconfigText({}), 'server is not an http or https URL'],
    [kubeconfigText({ server: 'https://127.0.0.1', 'proxy-url': 'ftp://u:hunter2@127.0.0.1' }), 'proxy-url is not'],
    [kubeconfigText({ server: 'https://127.0.0.1' }, { 'client-key': 'gone.key' }), 'gone.key: ENOENT'],
  ])('refuses %j in one line', (content, cause) => {
    const { write, find } = setUp();
    const attempt = () => find({ kubeconfig: write('config', content) });
    expect(attempt).toThrow(cause);
    expect(attempt).not.toThrow(/hunter2|\n/);
  });
});

describe("the environment's proxy", () => {
  const proxyOf = (server: string, env: NodeJS.ProcessEnv, cluster = {}) => {
    const { write, find } = setUp();
    return find({ kubeconfig: write('config', kubeconfigText({ server, ...cluster })) }, env).cluster['proxy-url'];
  };

  it.each([
    ['https://api.corp.test', '', true],
    ['https://127.0.0.1:6443', '', false],
    ['https://[::1]', '', false],
    ['https://api.corp.test', '*', false],
    ['https://api.corp.test', 'other.test, Corp.test', false],
    ['https://api.corp.test', '.corp.test', false],
    ['https://api.corp.test', '*.corp.test', false],
    ['https://corp.test', '.corp.test', true],
    ['https://mycorp.test', 'corp.test', true],
    ['https://api.corp.test', 'corp.test:443', false],
    ['https://api.corp.test:6443', 'corp.test:443', true],
    ['https://192.0.2.1', '192.0.2.0/24', false],
    ['https://192.0.2.1', '192.0.2.128/25,192.0.2.1/99,192.0.2.0/,192.0.2.0/-1', true],
    ['https://[2001:db8::1]', '2001:db8::/32', false],
    ['https://[2001:db8::1]:6443', '[2001:db8::1]:6443', false],
  ])('for %s with NO_PROXY=%s is used: %s', (server, exempt, used) => {
    const env = { HTTPS_PROXY: '127.0.0.1:3128', NO_PROXY: exempt };
    expect(proxyOf(server, env)).toBe(used ? 'http://127.0.0.1:3128' : undefined);
  });

  it("yields to the kubeconfig's, and is named if it is no URL", () => {
    const own = 'http://127.0.0.1:1';
    expect(proxyOf('https://a.test', { https_proxy: '127.0.0.1:2' }, { 'proxy-url': own })).toBe(own);
    expect(() => proxyOf('https://a.test', { https_proxy: 'ftp://127.0.0.1' })).toThrow('HTTPS_PROXY');
  });
});
