import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createFolderCluster, type FolderOptions } from '../../../src/adapters/files/index.ts';
import { clusterContract, eventually, list, listAll, never, startWatch } from '../../support/cluster-contract.ts';
import { scratch, service } from './scratch.ts';

const services = { resource: 'Service' } as const;
const HOUR = 3_600_000;

/** With the poll out of the way, unless a test asks for it. */
function open(dir: string, options: Partial<FolderOptions> = {}) {
  const problems: string[] = [];
  const onProblem = ({ message }: { message: string }) => void problems.push(message.replace(`${dir}/`, ''));
  const port = createFolderCluster(dir, { onProblem, quietMs: 10, pollMs: HOUR, ...options });
  onTestFinished(() => port.close());
  return { port, problems };
}

async function watched(folder: ReturnType<typeof scratch>, options?: Partial<FolderOptions>) {
  const { port, problems } = open(folder.dir, options);
  const { events, objects } = startWatch(port, services, (await listAll(port, services)).cursor);
  const sees = (...expected: string[]) => eventually(() => expect(events).toEqual(expected));
  const reports = (text: string) => eventually(() => expect(problems.at(-1)).toContain(text));
  return { ...folder, port, problems, events, objects, sees, reports };
}

describe('a folder as a cluster', () => {
  clusterContract(() => {
    const { dir, path, write } = scratch();
    const { port } = open(dir);
    const revision = async () => (await listAll(port, services)).cursor.resourceVersion;
    const edit = async (change: () => void) => {
      const before = await revision();
      change();
      await eventually(async () => expect(await revision()).not.toBe(before));
    };
    return {
      port,
      namespace: 'shop',
      apply: (object) => edit(() => write(`${object.kind}-${object.metadata.name}.json`, JSON.stringify(object))),
      remove: (kind, _, name) => edit(() => rmSync(path(`${kind}-${name}.json`))),
    };
  });

  it('refuses a missing folder, and a file, in one line', () => {
    const { path } = scratch({ 'a.yaml': '' });
    expect(() => open(path('gone'))).toThrow(`cannot read manifests from ${path('gone')}: no such file or folder`);
    expect(() => open(path('a.yaml'))).toThrow('it is not a folder');
  });

  it('gives the same objects on every run, and the namespaces that they name', async () => {
    const namespace = 'apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {team: red}}';
    const files = { 'a.yaml': service('a'), 'b.yaml': `${namespace}\n---\n${service('b\n  namespace: shop')}` };
    const [first, second] = [open(scratch(files).dir).port, open(scratch(files).dir).port];
    expect(await listAll(first, services)).toEqual(await listAll(second, services));
    expect((await listAll(first, { resource: 'Namespace' })).items.map(({ metadata }) => metadata['labels'])).toEqual([
      { 'kubernetes.io/metadata.name': 'default' },
      { 'kubernetes.io/metadata.name': 'shop', team: 'red' },
    ]);
  });

  it('lists nothing until a file that is broken at the start is mended', async () => {
    const { dir, write } = scratch({ 'a.yaml': service('a'), 'b.yaml': 'a: [' });
    const { port, problems } = open(dir);
    const result = { reason: 'error', message: expect.stringContaining('b.yaml:1') };
    expect(await list(port, services)).toMatchObject({ pages: [], result });
    write('b.yaml', service('b'));
    await eventually(async () => expect((await listAll(port, services)).names).toEqual(['a', 'b']));
    expect(problems).toHaveLength(1);
  });

  it('follows edits in place, new folders and deletions, and never repeats a generation', async () => {
    const { path, write, sees, objects } = await watched(scratch());
    write('new/er/a.yaml', service('a'));
    await sees('ADDED a');
    writeFileSync(path('new/er/a.yaml'), service('a', 81));
    await sees('ADDED a', 'MODIFIED a');
    rmSync(path('new'), { recursive: true });
    await sees('ADDED a', 'MODIFIED a', 'DELETED a');
    write('a.yaml', service('a', 82));
    await sees('ADDED a', 'MODIFIED a', 'DELETED a', 'ADDED a');
    expect(objects.map(({ metadata }) => metadata['generation'])).toEqual([1, 2, 2, 3]);
  });

  it.each([
    ['unparsable', 'spec: [', 'a.yaml:1: is not valid YAML'],
    ['cut off', service('a').slice(0, 40), 'a.yaml:3: metadata.name is missing'],
    ['emptied', '', 'a.yaml: is empty'],
  ])('keeps the objects of a file that is %s, while other files flow', async (_, content, message) => {
    const { path, write, sees, reports, problems } = await watched(
      scratch({ 'a.yaml': service('a'), 'b.yaml': service('b') }),
    );
    write('a.yaml', content);
    await reports(message);
    rmSync(path('b.yaml'));
    await sees('DELETED b');
    write('a.yaml', '# nothing now');
    await sees('DELETED b', 'DELETED a');
    expect(problems).toHaveLength(1);
  });

  it('keeps an object that moves to another file, even a broken one', async () => {
    const { path, write, events, reports } = await watched(scratch({ 'a.yaml': service('a') }));
    rmSync(path('a.yaml'));
    write('b.yaml', `${service('a')}[`);
    await reports('b.yaml:8');
    write('b.yaml', `${service('a')}---\n${service('b')}`);
    await eventually(() => expect(events).toEqual(['ADDED b']));
  });

  it('keeps everything while the folder itself is gone, and finds it again by polling', async () => {
    const { dir, write, events, reports } = await watched(scratch({ 'a.yaml': service('a') }), { pollMs: 50 });
    renameSync(dir, `${dir}.away`);
    await reports('no such file or folder');
    renameSync(`${dir}.away`, dir);
    write('b.yaml', service('b'));
    await eventually(() => expect(events).toEqual(['ADDED b']));
  });

  it("delivers a mounted ConfigMap's swap in one go", async () => {
    const folder = scratch({ '..1/a.yaml': service('a'), '..1/b.yaml': service('b') });
    symlinkSync('..1', folder.path('..data'));
    for (const name of ['a.yaml', 'b.yaml']) symlinkSync(`..data/${name}`, folder.path(name));
    const { port, problems } = open(folder.dir);
    const turns: string[][] = [[]];
    port.watch(services, (await listAll(port, services)).cursor).subscribe((event) => {
      if ('object' in event && turns.at(-1)?.push(event.object.metadata.name) === 1)
        queueMicrotask(() => turns.push([]));
    });

    for (const name of ['a', 'b']) folder.write(`..2/${name}.yaml`, service(name, 81));
    symlinkSync('..2', folder.path('..data_tmp'));
    renameSync(folder.path('..data_tmp'), folder.path('..data'));
    rmSync(folder.path('..1'), { recursive: true });
    await eventually(() => expect(turns).toEqual([['a', 'b'], []]));
    expect(problems).toEqual([]);
  });

  it('is not held up by a file that never stops changing', async () => {
    const { write, events } = await watched(scratch());
    let edits = 0;
    const busy = setInterval(() => write('busy.yaml', `# ${edits++}`), 1);
    onTestFinished(() => clearInterval(busy));
    write('a.yaml', service('a'));
    await eventually(() => expect(events).toEqual(['ADDED a']));
  });

  it('reports an object in two files, and falls back to the other when one goes', async () => {
    const { path, problems, objects, sees } = await watched(
      scratch({ 'a.yaml': service('a', 1), 'b.yaml': service('a', 2) }),
    );
    expect(problems).toEqual([expect.stringMatching(/^a\.yaml:1: Service default\/a is defined again at .*b\.yaml:1/)]);
    rmSync(path('b.yaml'));
    await sees('MODIFIED a');
    expect(objects).toMatchObject([{ spec: { ports: [{ port: 1 }] } }]);
  });

  it('keeps only the newest Events', async () => {
    const { port } = open(scratch().dir);
    for (let i = 0; i < 1002; i++)
      await port.create('Event', { metadata: { namespace: 'shop', name: `e${i}` } }, never);
    const { names } = await listAll(port, { resource: 'Event' });
    expect(names).toHaveLength(1000);
    expect(names).not.toContain('e1');
  });
});

it('tells of a kind that only KIC serves, and serves the rest', async () => {
  const old = 'apiVersion: configuration.konghq.com/v1beta1\nkind: TCPIngress\nmetadata: { name: db }\n';
  const { problems } = await watched(scratch({ 'old.yaml': old }));
  expect(problems).toEqual(['old.yaml:1: TCPIngress is not supported: use a TCPRoute or TLSRoute']);
});
