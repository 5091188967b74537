import { describe, expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { objectChanges, Vault } from '../../src/streams/index.ts';
import { drive, raw } from './support.ts';

const start = (vault = new Vault(Buffer.from('key'))) => drive(objectChanges(vault));
const service = (name: string, metadata = {}) => raw('Service', name, {}, metadata);
const secret = (resourceVersion: string, metadata = {}) =>
  raw('Secret', 's', { stringData: { a: resourceVersion } }, { resourceVersion, ...metadata });
const added = (name: string) => ({ key: `Service/demo/${name}`, object: expect.objectContaining({ name }) });
const deleted = (name: string) => ({ key: `Service/demo/${name}`, deleted: true });
const summary = (batches: readonly (readonly any[])[]) =>
  batches.flat().map(({ object }) => `${object.version} ${object.content ? 'content' : 'metadata'}`);

describe('objectChanges', () => {
  it('gives a list as one batch, and of the next only the difference', () => {
    const watch = start();
    expect(watch.list([service('a'), service('b')])).toEqual([[added('a'), added('b')]]);
    expect(watch.list([service('a', { resourceVersion: '2' }), service('c')])).toEqual([[deleted('b'), added('c')]]);
    expect(watch.list([service('a'), service('c')])).toEqual([]);
  });

  it('removes nothing for a list that is unfinished or failed', () => {
    const watch = start();
    watch.list([service('a')]);
    expect(watch.start([service('b')])).toEqual([]);
    expect(watch.start([])).toEqual([]);
    expect(watch.send({ type: 'listed', result: failure('timeout', 'slow') })).toEqual([]);
    expect(watch.list([service('a')])).toEqual([]);
    expect(watch.finish()).toEqual([]);
    expect(watch.remove(service('a'))).toEqual([[deleted('a')]]);
    expect(watch.remove(service('a'))).toEqual([]);
  });

  it('takes a new uid for a new object', () => {
    const watch = start();
    watch.list([service('a')]);
    expect(watch.list([service('a', { uid: 'new' })])).toEqual([[deleted('a'), added('a')]]);
  });

  it('gives status apart from the object', () => {
    const watch = start();
    expect(watch.put(raw('HTTPRoute', 'a'))).toMatchObject([[{ object: {}, stored: { resourceVersion: '1' } }]]);
    const written = raw('HTTPRoute', 'a', { status: { parents: [] } }, { resourceVersion: '2' });
    expect(watch.put(written)).toStrictEqual([
      [{ key: 'HTTPRoute/demo/a', stored: { resourceVersion: '2', status: { parents: [] } } }],
    ]);
    expect(watch.put(written)).toEqual([]);
  });

  it('sees plugin config change under one generation', () => {
    const watch = start();
    watch.put(raw('KongPlugin', 'p', { plugin: 'acl', config: { a: 'one' } }));
    expect(watch.put(raw('KongPlugin', 'p', { plugin: 'acl', config: { a: 'two' } }))).toMatchObject([
      [{ object: {} }],
    ]);
  });

  it('keeps the values of a slow list through prunes, and no longer', () => {
    const vault = new Vault(Buffer.from('key'));
    const watch = start(vault);
    watch.start([raw('KongPlugin', 'p', { plugin: 'acl', config: { a: 'value' } })]);
    for (let i = 0; i < 3; i++) vault.prune(new Set());
    watch.finish();
    expect(vault.size).toBe(1);
    vault.prune(new Set());
    expect(vault.size).toBe(0);
  });

  it('gives the content of a Secret only when it is fetched', () => {
    const vault = new Vault(Buffer.from('key'));
    const watch = start(vault);
    expect([summary(watch.list([secret('1')])), vault.size]).toEqual([['1 metadata'], 0]);
    expect(summary(watch.fetched(secret('2')))).toEqual(['2 content']);
    expect(summary([...watch.put(secret('2')), ...watch.list([secret('2')])])).toEqual([]);
    expect(summary(watch.fetched(secret('2')))).toEqual(['2 content']);
    expect(summary(watch.put(secret('3')))).toEqual(['3 metadata']);
  });

  it('does not let a late fetch hide a newer version', () => {
    const watch = start();
    watch.list([secret('10')]);
    expect(summary(watch.fetched(secret('9')))).toEqual(['9 content', '10 metadata']);
    expect(summary(watch.fetched(secret('10')))).toEqual(['10 content']);
    expect(watch.fetched(secret('9'))).toEqual([]);
  });

  it('drops a fetch of a Secret that was deleted or replaced', () => {
    const watch = start();
    watch.list([secret('1')]);
    watch.remove(secret('2'));
    expect(watch.fetched(secret('1'))).toEqual([]);
    watch.put(secret('3', { uid: 'new' }));
    expect(watch.fetched(secret('1'))).toEqual([]);
  });
});
