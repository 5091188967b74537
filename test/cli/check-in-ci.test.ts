import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { asWorkflowCommands } from '../../src/cli/check/github.ts';
import { isKind } from '../../src/model/kinds.ts';
import { unreadFields } from '../../src/streams/index.ts';
import { gateway, ingress, plugin, route, service } from '../support/manifests.ts';
import { needFixture } from '../support/needs.ts';
import { checked, yaml } from './checked.ts';

function withRule(fields: object) {
  const { spec, ...rest } = route('a');
  return { ...rest, spec: { ...spec, rules: [{ ...spec.rules[0], ...fields }] } };
}

describe('a mirror', () => {
  const mirrorTo = (name: string) => [
    withRule({ filters: [{ type: 'RequestMirror', requestMirror: { backendRef: { name, port: 80 } } }] }),
  ];

  it('is refused for stock Kong, and taken for one with the companion plugin', async () => {
    const problems = [{ message: expect.stringContaining('companion plugin') }];
    expect(await checked(mirrorTo('web'))).toMatchObject({ result: 'refused', problems });
    expect(await checked(mirrorTo('web'), { companionPlugin: true })).toMatchObject({ result: 'clean', problems: [] });
  });

  it('may go to a Service that is assumed', async () => {
    const team = mirrorTo('shadow');
    expect(await checked(team, { companionPlugin: true })).toMatchObject({ result: 'refused' });
    expect(await checked(team, { companionPlugin: true, assume: ['services'] })).toMatchObject({ result: 'clean' });
  });
});

it('a Gateway with parameters is taken to have a provisioned class, when the input has none', async () => {
  const withParameters = (text: string) => {
    const { spec, ...rest } = gateway();
    const infrastructure = { parametersRef: { group: '', kind: 'ConfigMap', name: 'sizes' } };
    const metadata = { name: 'sizes', labels: { 'konghq.com/configmap': 'true' } };
    const sizes = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'lockstep.yaml': text } };
    return checked([{ ...rest, spec: { ...spec, infrastructure } }, sizes], { platform: '' });
  };
  expect(await withParameters('replicas: 3')).toMatchObject({ result: 'clean', problems: [] });
  expect(await withParameters('image: mine')).toMatchObject({
    result: 'refused',
    problems: [{ message: expect.stringContaining('image') }],
  });
});

describe('a field', () => {
  it.each([
    ['timeout', 'timeouts'],
    ['fitlers', 'filters'],
    ['backend_refs', 'backendRefs'],
    ['Matches', 'matches'],
  ])('that is misspelt as %s is refused at its line', async (written, meant) => {
    expect(await checked([withRule({ [written]: [] })])).toMatchObject({
      result: 'refused',
      problems: [{ field: `spec.rules[0].${written}`, at: `${written}: []`, hint: `did you mean ${meant}?` }],
    });
  });

  it.each([
    ['retry', /konghq.com\/retries/],
    ['sessionPersistence', /KongUpstreamPolicy/],
    ['constructor', /knows no such field/],
  ])('named %s has no effect, which only --strict refuses', async (name, message) => {
    const team = [withRule({ [name]: {} })];
    const problems = [{ severity: 'warning', at: `${name}: {}`, message: expect.stringMatching(message) }];
    expect(await checked(team)).toMatchObject({ result: 'clean', problems });
    expect(await checked(team, { strict: true })).toMatchObject({ result: 'refused', problems });
  });

  it("of another controller's object is not looked at", async () => {
    const { spec, ...rest } = ingress('theirs');
    const theirs = { ...rest, spec: { ...spec, ingressClassName: 'nginx', rule: [] } };
    expect(await checked([route('a'), theirs], { strict: true })).toMatchObject({ result: 'clean', problems: [] });
  });

  it('of any CRD is read, or is known to be left out', (context) => {
    const filled = (schema) =>
      schema.items
        ? [filled(schema.items)]
        : Object.fromEntries(Object.entries(schema.properties ?? {}).map(([name, inner]) => [name, filled(inner)]));
    const crds = ['gateway-api', 'kong']
      .map((set) => needFixture(context, 'crds', set))
      .flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)))
      .filter((file) => file.endsWith('.yaml') && !file.includes('_vap_'))
      .map((file) => parse(readFileSync(file, 'utf8')).spec)
      .filter(({ names }) => isKind(names.kind));
    const unread = crds.flatMap(({ names, versions }) =>
      versions.flatMap(({ schema }) => unreadFields(names.kind, filled(schema.openAPIV3Schema))),
    );
    expect(unread.map(({ field }) => field)).toContain('spec.listeners[0].tls.options');
    expect(unread.filter(({ reason }) => !reason)).toEqual([]);
  });
});

describe("a plugin's name", () => {
  it.each([
    ['keyauth', 'key-auth'],
    ['Key_Auth', 'key-auth'],
    ['cros', 'cors'],
    ['rate-limit', 'rate-limiting'],
    ['request-transfomer', 'request-transformer'],
  ])('%s is taken for %s, unless it is declared', async (written, meant) => {
    const team = [plugin('a', written)];
    expect(await checked(team)).toMatchObject({
      result: 'refused',
      problems: [{ at: `plugin: ${written}`, hint: expect.stringContaining(`did you mean ${meant}?`) }],
    });
    expect((await checked(team, { customPlugins: [written] })).problems).toEqual([]);
  });

  it.each(['my-auth', 'key-auth-enc', 'rate-limiting-advanced', 'opa', 'kafka-log'])('%s passes', async (name) => {
    expect((await checked([plugin('a', name)])).problems).toEqual([]);
  });
});

describe('--namespace', () => {
  it('places the objects that name none, and no others', async () => {
    const { metadata, ...rest } = route('a');
    const team = [{ ...rest, metadata: { name: metadata.name } }];
    expect((await checked(team)).result).toBe('clean');
    expect((await checked(team, { namespace: 'shop' })).text).toMatch(/HTTPRoute shop\/a: .*shop\/web does not exist/);
    expect((await checked([...team, service('shop/web')], { namespace: 'shop' })).result).toBe('clean');
    expect((await checked([route('a')], { namespace: 'shop' })).result).toBe('clean');
  });

  it.each(['Shop', '', 'a/b'])('cannot be %j', async (namespace) => {
    await expect(checked([route('a')], { namespace })).rejects.toThrow('invalid --namespace');
  });
});

describe("Helm's output", () => {
  const from = (template: string, object: object) => `---\n# Source: shop/templates/${template}\n${stringify(object)}`;

  it.each(['\n', '\r\n'])('has each problem named by its template, with lines that end in %j', async (end) => {
    const text = [
      from('auth.yaml', plugin('auth', 'key-auth', { configFrom: { secretKeyRef: { name: 'gone', key: 'a' } } })),
      from('route.yaml', route('a', { plugins: 'auth' })),
      `---\n${yaml([route('b', { backend: 'typo' })])}`,
    ].join('');
    const report = await checked(text.replaceAll('\n', end));
    expect(report.problems.map(({ template }) => template)).toEqual(['shop/templates/auth.yaml', undefined]);
    expect(report.text).toContain(
      '    from template shop/templates/auth.yaml\n    also closes HTTPRoute default/a (shop/templates/route.yaml)',
    );
  });

  it('names the template of an object that cannot be read', async () => {
    const { problems } = await checked(from('route.yaml', { ...route('a'), metadata: {} }));
    expect(problems).toMatchObject([{ message: 'metadata.name is missing', template: 'shop/templates/route.yaml' }]);
  });
});

it('--github writes one command for each problem, whatever its text', () => {
  const problem = { file: '/repo/a,b.yaml', line: 7, object: 'Ingress x/y', takesDown: [] };
  const problems = [
    { ...problem, severity: 'unjudged', field: 'spec', message: '100%\n::stop-commands::', hint: 'look' },
    { ...problem, severity: 'warning', template: 'shop/templates/a.yaml', message: 'odd' },
  ] as const;
  const commands = asWorkflowCommands(
    { result: 'refused', objects: 1, problems, assumed: [], notChecked: [] },
    '/repo',
  );
  expect(commands.split('\n')).toEqual([
    expect.stringMatching(/^::error file=a%2Cb.yaml,line=7,title=Ingress x\/y::spec: 100%25.*%0Ahint: look$/),
    '::warning file=shop/templates/a.yaml,title=Ingress x/y::odd%0Afrom template shop/templates/a.yaml',
    '',
  ]);
});
