import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { lineOf, readManifests } from '../../../src/adapters/files/index.ts';
import { scratch, service } from './scratch.ts';

const read = (content: string | Buffer) => readManifests([scratch({ 'a.yaml': content }).dir]);

async function objectsIn(content: string | Buffer) {
  const { manifests, problems } = await read(content);
  expect(problems).toEqual([]);
  return manifests.map(({ object }) => object);
}

const web = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: { ports: [{ port: 80 }] } };
const key = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'key' }, data: { a: btoa('x\ny\n'), b: 'w6k=' } };
const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: key}\n';
const YAML = `${service('web')}---\n${SECRET}data: {b: b2xk}\nstringData:\n  a: |\n    x\n    y\n  b: é\n`;
const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const exported = (object: typeof web | typeof key) => ({
  ...object,
  metadata: {
    ...object.metadata,
    namespace: 'default',
    uid: 'u',
    resourceVersion: '9',
    generation: 4,
    managedFields: [],
    creationTimestamp: null,
  },
  status: { loadBalancer: {} },
});

describe('manifests as people have them', () => {
  it.each<[string, string | Buffer]>([
    ['several documents with stringData', YAML],
    ['empty and comment-only documents', `---\n---\n# Source: chart/none.yaml\n---\n${YAML}...\n---\n# end`],
    ['a byte-order mark on each part', `\uFEFF${YAML.replace('---\n', '---\n\uFEFF')}`],
    ['CRLF', YAML.replaceAll('\n', '\r\n')],
    ['a directive', `%YAML 1.1\n---\n${YAML}`],
    [
      'an exported List',
      JSON.stringify({ apiVersion: 'v1', items: [web, key].map(exported), kind: 'List' }, null, '\t'),
    ],
    [
      'a typed list',
      `${JSON.stringify({ apiVersion: 'v1', kind: 'ServiceList', items: [{ metadata: web.metadata, spec: web.spec }] })}\n---\n${JSON.stringify(key)}`,
    ],
    [
      'anchors and merge keys',
      YAML.replace('- port: 80', '- <<: [&a {port: 80}, {port: 1}, *a]').replace(
        'name: web',
        'name: web\n  <<: {name: other}',
      ),
    ],
    ['a key repeated with the same value', YAML.replace('name: web', 'name: web\n  name: web')],
    [
      'unrelated documents',
      [
        'apiVersion: apps/v1\nkind: Deployment\nmetadata: {labels: {a: b, a: c}}',
        'apiVersion: networking.istio.io/v1\nkind: Gateway\nmetadata: {name: mesh}',
        'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization',
        'apiVersion: v1\nkind: List\nitems: []',
        'replicas: 3',
        '- {op: remove, path: /spec}',
        YAML,
      ].join('\n---\n'),
    ],
  ])('%s', async (_, content) => {
    const clean = await objectsIn(JSON.stringify([web, key]));
    expect(clean).toMatchObject([{ ...web, metadata: { namespace: 'default' } }, key]);
    expect(await objectsIn(content)).toEqual(clean);
  });

  it('reads plain values as kubectl does', async () => {
    const config = '{a: yes, b: off, c: 0644, d: 1_000, e: 2024-01-02, f: 12:30, g: e2, h: "no", __proto__: 1}';
    const [plugin] = await objectsIn(
      `apiVersion: configuration.konghq.com/v1\nkind: KongPlugin\nmetadata: {name: p}\nconfig: ${config}`,
    );
    expect(JSON.stringify(plugin?.['config'])).toBe(
      '{"a":true,"b":false,"c":420,"d":1000,"e":"2024-01-02","f":"12:30","g":"e2","h":"no","__proto__":1}',
    );
  });

  it('keeps an age that is given', async () => {
    const [object] = await objectsIn(service('web\n  creationTimestamp: 2024-05-06T07:08:09Z'));
    expect(object?.metadata['creationTimestamp']).toBe('2024-05-06T07:08:09Z');
  });
});

describe('an unusable file is named with its line, and not quoted', () => {
  const laughs = Array.from({ length: 12 }, (_, i) => `k${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`).join('\n');
  const chain = Array.from({ length: 120 }, (_, i) => `- &a${i + 1} [*a${i}]`).join('\n');

  it.each<[string, string | Buffer]>([
    [':5: is not valid YAML', `${SECRET}stringData:\n  a: "hunter2`],
    [':4: is not valid YAML', `${SECRET}a: |hunter2\n  b`],
    [':1: is not valid YAML', '{"kind": "Secret", "data": {"a": "hunter2"'],
    [':1: is not valid YAML', ']hunter2'],
    [':4: an alias has no anchor', `${SECRET}a: *hunter2`],
    [':4: an alias has no anchor', `${SECRET}a: &a [*a]`],
    [':4: a key is a map or a list', `${SECRET}a: {{ .Values.hunter2 }}`],
    [':5: a value in stringData must be text', `${SECRET}stringData:\n  hunter2: 1234`],
    [':5: a key is given twice', `${SECRET}type: a\ntype: hunter2`],
    [':10: metadata is given twice', service('a') + service('b')],
    [':9: expected an object', `${service('a')}---\napiVer`],
    [':1: kind is missing', 'apiVersion: v1\nitems:\n- kind: Secret'],
    [':1: metadata is missing', 'apiVersion: v1\nkind: Serv'],
    [':3: metadata.name is missing', 'apiVersion: v1\nkind: Service\nmetadata:\n'],
    [':1: spec is missing', 'apiVersion: v1\nkind: Service\nmetadata: {name: a}'],
    [':4: metadata.name must be text', service('404')],
    [':4: metadata.name is not a valid name', service('a/b')],
    [':4: metadata.name is not a valid name', service('Web')],
    [':5: metadata.namespace is not a valid name', service('a\n  namespace: default.')],
    [':5: metadata.creationTimestamp must be a time', service('a\n  creationTimestamp: 2024-05-06T07:08:09')],
    [':1: is not valid YAML or JSON: a line cannot start with //', '// note\n{"kind": "List"}'],
    [':2: kind must be written Service', service('a').replace('Service', 'Ｓervices.')],
    [':2: kind must be written Service', service('a').replace('Service', 'service')],
    [':1: apiVersion of HTTPRoute must be gateway.', service('a').replace('Service', 'HTTPRoute')],
    [':4: is not valid UTF-8', Buffer.from(`${SECRET}# é`, 'latin1')],
    [':1: is not valid UTF-8; save it as UTF-8', utf16(`\uFEFF${YAML}`)],
    [':1: has a zero byte: it is half-written, or not UTF-8', utf16(SECRET).swap16()],
    [':4: has a zero byte', `${SECRET}\0\0\0`],
    [': is larger than 16 MiB', Buffer.alloc(2 ** 24 + 1, '#')],
    [':1: is nested more than 100 deep', '['.repeat(1e6)],
    [':101: is nested more than 100 deep', `- &a0 []\n${chain}`],
    [':8: its aliases expand to more than 16 MiB', `k0: &a0 x\n${laughs}`],
  ])('a.yaml%s', async (expected, content) => {
    const { manifests, problems } = await read(content);
    expect(problems).toMatchObject([{ message: expect.stringContaining(`a.yaml${expected}`) }]);
    expect(problems[0]?.message).not.toContain('hunter2');
    expect(manifests).toEqual([]);
  });
});

describe('readManifests', () => {
  it('finds each manifest once, and reports missing paths and objects defined twice', async () => {
    const { dir, path } = scratch({
      'a.yml': service('web', 1),
      'deep/er/b.YAML': `# comment\n${service('web', 2)}`,
      'named.txt': service('named'),
      'notes.md': '[',
      '.git/c.yaml': '[',
    });
    symlinkSync(dir, path('deep/loop'));
    const { manifests, problems, duplicates } = await readManifests([
      dir,
      path('a.yml'),
      path('named.txt'),
      path('gone'),
    ]);
    expect(manifests).toMatchObject([
      { key: 'Service/default/web', file: path('deep/er/b.YAML'), line: 2 },
      { key: 'Service/default/named' },
    ]);
    expect(problems).toMatchObject([{ message: `${path('gone')}: no such file or folder` }]);
    expect(duplicates.map(({ message }) => message)).toEqual([
      `${path('a.yml')}:1: Service default/web is defined again at ${path('deep/er/b.YAML')}:2, and that one counts`,
    ]);
  });

  it('finds the line of a field', async () => {
    const text = `${service('web\n  annotations:\n    konghq.com/path: /')}    - &second\n      port: 81\n    - <<: *second\n`;
    const [manifest] = (await read(text)).manifests;
    const paths = [
      'metadata.annotations.konghq.com/path',
      'metadata.annotations[konghq.com/path]',
      'spec.ports[0].port',
      'spec.ports.2.port',
      'spec.type',
      'other',
    ];
    expect(paths.map((path) => lineOf(manifest!, path))).toEqual([6, 6, 9, 11, 7, 1]);
  });
});
