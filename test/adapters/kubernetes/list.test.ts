import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { JsonSplitter } from '../../../src/adapters/kubernetes/json-splitter.ts';
import { list, listAll, listResult } from '../../support/cluster-contract.ts';
import { mockServer, page, reply } from './mock-server.ts';

const services = { resource: 'Service' } as const;

describe('list', () => {
  it('follows gzipped pages over one connection', async () => {
    const server = await mockServer(({ query }, response) => {
      const body = query['continue'] ? page(['c']) : page(['a', 'b'], { continue: 'next+/=' });
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(body)));
    });
    const { items, cursor } = await listAll(server.client(), services);
    expect(items).toEqual(['a', 'b', 'c'].map((name) => ({ apiVersion: 'v1', kind: 'Service', metadata: { name } })));
    expect(cursor).toEqual({ apiVersion: 'v1', resourceVersion: '7' });
    expect(server.requests.map(({ query }) => query)).toEqual([
      { limit: '500' },
      { limit: '500', continue: 'next+/=' },
    ]);
    expect(server.requests[0]?.headers['accept-encoding']).toBe('gzip');
    expect(server.counts.connections).toBe(1);
  });

  it('fails as expired when a continue token is too old', async () => {
    const server = await mockServer(({ query }, response) =>
      query['continue']
        ? reply(response, 410, { reason: 'Expired' })
        : reply(response, 200, page(['a'], { continue: 'x' })),
    );
    expect(await listResult(server.client(), services)).toEqual({
      ok: false,
      reason: 'expired',
      message: 'list services: 410 Expired',
    });
  });

  it('passes on Retry-After, and does not retry', async () => {
    const server = await mockServer((_, response) => reply(response, 429, 'slow down', { 'retry-after': '3' }));
    expect(await listResult(server.client(), services)).toMatchObject({
      reason: 'throttled',
      retryAfterMs: 3000,
    });
    expect(server.requests).toHaveLength(1);
  });

  it.each(['', '<html>hunter2</html>', '{}', '{"metadata":{"resourceVersion":"1"}}', '{"items":[{"hunter2'])(
    'never takes %j for an empty list',
    async (body) => {
      const server = await mockServer((_, response) => response.end(body));
      const outcome = await listResult(server.client(), services);
      expect(outcome).toMatchObject({ ok: false, reason: 'error' });
      expect(JSON.stringify(outcome)).not.toContain('hunter2');
    },
  );

  it('hands on large objects one at a time, without the copy in their annotation', async () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'x'.repeat(250_000), team: 'red' };
    const items = Array.from({ length: 20 }, (_, index) => ({ metadata: { name: `s${index}`, annotations } }));
    const server = await mockServer((_, response) => reply(response, 200, { ...page([]), items }));
    const { pages: parts } = await list(server.client(), { resource: 'Secret', metadataOnly: true });

    expect(server.requests[0]?.headers.accept).toContain('as=PartialObjectMetadataList');
    expect(Math.max(...parts.map((part) => part.length))).toBe(1);
    expect(parts.flat().map(({ metadata }) => metadata)).toEqual(
      items.map(({ metadata: { name } }) => ({ name, annotations: { team: 'red' } })),
    );
  });
});

describe('a custom kind that answers 404', () => {
  const GROUP = '/apis/gateway.networking.k8s.io';
  const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  const crds = (...versions: string[]) => ({
    kind: 'CustomResourceDefinitionList',
    items: versions.map((name) => ({
      spec: { versions: [{ name, served: true }] },
      status: { conditions: [{ type: 'Established', status: 'True' }] },
    })),
  });
  const discovery = (...plurals: string[]) => ({
    [CRDS]: 403,
    '/readyz': 200,
    '/apis': { groups: [{ name: 'gateway.networking.k8s.io', versions: [{ version: 'v1' }] }] },
    [`${GROUP}/v1`]: { resources: plurals.map((name) => ({ name })) },
  });

  it.each<[string, Record<string, number | object>, object]>([
    ['no CRD', { [CRDS]: crds() }, { reason: 'absent' }],
    ['no CRD and no rights on the kind', { [CRDS]: crds(), [`${GROUP}/v1/httproutes`]: 403 }, { reason: 'absent' }],
    ['a CRD and no rights', { [CRDS]: crds('v1'), [`${GROUP}/v1/httproutes`]: 403 }, { reason: 'forbidden' }],
    ['a CRD that serves it', { [CRDS]: crds('v1') }, { reason: 'error' }],
    ['404 for everything', {}, { reason: 'error' }],
    ['a failing CRD list', { [CRDS]: 503 }, { reason: 'error' }],
    ['only unknown versions', { [CRDS]: crds('v9') }, { reason: 'absent', message: expect.stringContaining('v9') }],
    [
      'an older version',
      { [CRDS]: crds('v1beta1'), [`${GROUP}/v1beta1/httproutes`]: page([]) },
      { ok: true, apiVersion: 'gateway.networking.k8s.io/v1beta1' },
    ],
    ['discovery without it', discovery('gateways'), { reason: 'absent' }],
    ['discovery with it', discovery('httproutes'), { reason: 'error' }],
    ['discovery of a server that is not ready', { ...discovery(), '/readyz': 500 }, { reason: 'error' }],
    ['failing discovery', { ...discovery(), [`${GROUP}/v1`]: 404 }, { reason: 'error' }],
  ])('with %s', async (_, answers, expected) => {
    const server = await mockServer(({ path }, response) => {
      const answer = answers[path] ?? 404;
      return typeof answer === 'number' ? reply(response, answer) : reply(response, 200, answer);
    });
    expect(await listResult(server.client(), { resource: 'HTTPRoute' })).toMatchObject(expected);
  });
});

it('splits any list into its items, wherever the chunks end', () => {
  const awkward = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', 'é', '😀', 'a') });
  const object = fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })), { maxKeys: 3 });
  const property = fc.property(fc.array(object), awkward, fc.integer({ min: 1, max: 9 }), (items, note, size) => {
    const bytes = Buffer.from(JSON.stringify({ before: { note }, items, after: note }));
    const splitter = new JsonSplitter('{[');
    const found: string[] = [];
    for (let at = 0; at < bytes.length; at += size) found.push(...splitter.push(bytes.subarray(at, at + size)));
    expect(found).toEqual(items.map((item) => JSON.stringify(item)));
    expect(JSON.parse(splitter.rest())).toEqual({ before: { note }, items: items.map(() => 0), after: note });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
