import { describe, expect, it } from 'vitest';
import { resealDeep, unsealDeep, Vault } from '../../src/streams/index.ts';

const fresh = (key = 'key') => new Vault(Buffer.from(key));

describe('Vault', () => {
  it('gives equal handles for equal texts under one key only', () => {
    const vault = fresh();
    expect(vault.seal('a')).toEqual(vault.seal('a'));
    expect(vault.seal('\ud800')).not.toEqual(vault.seal('\ud801'));
    expect(() => fresh('other').open(vault.seal('a'))).toThrow('not in the vault');
    expect(fresh('other').seal('a')).not.toEqual(vault.seal('a'));
  });

  it.each([
    ['{"b":1,"a":{"__proto__":2}}', 'parsed', '{"a":{"__proto__":2},"b":1}'],
    ['c: yes\nb: 2020-01-01\na: 1:30', 'parsed', '{"a":"1:30","b":"2020-01-01","c":true}'],
    ['a, b,,c\n', 'list', '["a","b","c"]'],
    ['{"a":1}', undefined, '"{\\"a\\":1}"'],
  ] as const)('opens %j as %s', (text, as, expected) => {
    const vault = fresh();
    expect(JSON.stringify(vault.open({ ...vault.seal(text), as }))).toBe(expected);
  });

  it.each(['PLANTED: [', '&a [*a]', 'a: .inf'])('quotes nothing when %j cannot be parsed', (text) => {
    const vault = fresh();
    expect(() => vault.open({ ...vault.seal(text), as: 'parsed' })).toThrow(
      /^a sealed value is neither JSON nor YAML$/,
    );
  });

  it('forgets what was neither live nor sealed since the previous prune', () => {
    const vault = fresh();
    const [live, again, dead] = [vault.seal('live'), vault.seal('again'), vault.seal('dead')];
    vault.prune(new Set());
    vault.seal('again');
    vault.prune(new Set([live.$sealed]));
    expect([vault.open(live), vault.open(again), vault.size]).toEqual(['live', 'again', 2]);
    expect(() => vault.open(dead)).toThrow('not in the vault');
  });

  it('carries data over to another vault', () => {
    const data = (vault: Vault) => ({
      list: [null, 1, { ...vault.seal('a: 1'), as: 'parsed' }],
      config: { $plain: vault.seal(''), $sealed: vault.seal('x'), ['__proto__']: true },
    });
    const [one, two] = [fresh(), fresh('other')];
    const saved = JSON.parse(JSON.stringify(unsealDeep(data(one), one)));
    expect(saved.list[2]).toEqual({ $plain: 'a: 1', as: 'parsed' });
    expect(JSON.stringify(resealDeep(saved, two))).toBe(JSON.stringify(data(two)));
  });
});
