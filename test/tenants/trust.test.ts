import { describe, expect, it } from 'vitest';
import { readFlags, type GivenFlags } from '../../src/cli/flags/index.ts';
import { settingsOf } from '../../src/cli/settings.ts';
import { plugin, route } from '../support/manifests.ts';
import { NAMESPACES, Platform } from './platform.ts';

type Variables = Record<string, string>;

const IN_POD = { POD_NAMESPACE: 'kong' };
const settingsFor = (flags: GivenFlags, env: Variables) =>
  settingsOf(readFlags({ 'kong-admin-url': 'http://127.0.0.1:1', ...flags }, env), env, '');

/** The namespaces whose Lua is served. */
function runningLua(flags: GivenFlags, env: Variables): string[] {
  const { trustedNamespaces } = settingsFor(flags, env);
  const objects = NAMESPACES.flatMap((namespace) => [
    plugin(`${namespace}/lua`, 'pre-function', { config: { access: ['return'] } }),
    route(`${namespace}/${namespace}`, { plugins: 'lua' }),
  ]);
  const platform = new Platform(objects, { trustedNamespaces, lua: true });
  return NAMESPACES.filter((namespace) => platform.pluginsFrom(`KongPlugin/${namespace}/lua`).length > 0);
}

describe('who is trusted', () => {
  it.each<[string, GivenFlags, Variables, string[]]>([
    ["by default, the installation's own namespace", {}, IN_POD, ['kong']],
    ['with an empty list, the same', { 'trusted-namespaces': '' }, IN_POD, ['kong']],
    ['a list, beside its own', { 'trusted-namespaces': 'red,blue' }, IN_POD, ['kong', 'red', 'blue']],
    ['a list with spaces', { 'trusted-namespaces': ' red , blue,' }, IN_POD, ['kong', 'red', 'blue']],
    ['a list in the environment', {}, { ...IN_POD, CONTROLLER_TRUSTED_NAMESPACES: 'green' }, ['kong', 'green']],
    ['whole names only', { 'trusted-namespaces': 're,blue-2' }, IN_POD, ['kong']],
    ['everyone, for a star', { 'trusted-namespaces': '*' }, IN_POD, NAMESPACES],
    ['everyone, for a star in a list', { 'trusted-namespaces': 'red,*' }, IN_POD, NAMESPACES],
    ["not the Lease's namespace, in a pod", { 'election-namespace': 'red' }, IN_POD, ['kong']],
    ["the Lease's namespace, outside a pod", { 'election-namespace': 'red' }, {}, ['red']],
    ['nobody, when nothing says where the installation is', {}, {}, []],
  ])('%s', (_, flags, env, expected) => {
    expect(runningLua(flags, env)).toEqual(expected);
  });

  it('is not `default`, though the Lease falls back on it', () => {
    expect(settingsFor({}, {}).trustedNamespaces).toEqual([]);
  });

  it.each(['Red', 'team-*', 'red/web', 'red.blue', '-red', '**'])('cannot be given as %s', (text) => {
    expect(() => settingsFor({ 'trusted-namespaces': text }, IN_POD)).toThrow(/--trusted-namespaces/);
  });
});

describe('--tenant-plugins', () => {
  it('allows every type unless it is given', () => {
    expect(settingsFor({}, IN_POD).tenantPlugins).toBeUndefined();
  });

  it('takes a list', () => {
    expect(settingsFor({ 'tenant-plugins': 'cors, key-auth' }, IN_POD).tenantPlugins).toEqual(['cors', 'key-auth']);
  });
});
