import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import type { EmbeddedGateway } from '../../../src/sandbox/gateway/index.ts';
import { makeCertificate } from '../../support/certificates.ts';
import { fixturePath, needFixture } from '../../support/needs.ts';
import { call, declarative, fakeKong, type Answer } from './helpers.ts';

/** Recordings of what Lockstep never asks of a gateway, and the fake Kong therefore lacks. */
const OUT_OF_SCOPE: [RegExp, string][] = [
  [/-nested|-mixed-layout$/, 'only the flat layout is posted'],
  [/-no-ids$/, 'every entity is posted with an id'],
  [/^config-post-yaml$/, 'only JSON is posted'],
  [/^config-post-gzip-/, 'bodies are not compressed'],
  [/^config-post-(.*-json(-wrapped)?|empty-object)$/, 'configs are posted as text/yaml, not application/json'],
  [/^config-post-concurrent$/, 'each node has one post in flight, and Kong sends 429 only by chance'],
  [/^config-post-over-buffer-size$/, 'the fake Kong has one body limit, not two'],
  [/^config-get-/, 'a config is never read back whole'],
  [/^dbless-(?!patch-config)|^upstream-health-/, 'targets are not edited or inspected one by one'],
  [/drain/, 'nodes are not drained'],
  [/^reject-plugin-bad-lua$/, 'the fake Kong reads no Lua'],
];

const folder = fixturePath('kong', 'exchanges');
const names = folder ? readdirSync(folder).map((file) => basename(file, '.json')) : [];
const read = (name: string) => JSON.parse(readFileSync(join(folder ?? '', `${name}.json`), 'utf8'));

/** Recordings omit private keys and padding: swaps in key pairs of our own, and pads. */
async function bodyOf({ body }: { body: unknown }): Promise<string | undefined> {
  if (body === null) return undefined;
  const paddedTo = typeof body === 'string' && /^<valid config padded with spaces to (\d+) bytes>$/.exec(body)?.[1];
  if (paddedTo) return declarative({}).padEnd(Number(paddedTo));
  if (typeof body === 'string') return body;
  let text = JSON.stringify(body);
  if (!text.includes('<PEM private key')) return text;
  for (const recorded of read('reject-duplicate-sni').request.body.certificates) {
    const { cert, key } = await makeCertificate({ names: ['example.test'] });
    text = text.replaceAll(JSON.stringify(recorded.cert), JSON.stringify(cert));
    text = text.replaceAll(JSON.stringify(recorded.key), JSON.stringify(key));
  }
  return text;
}

async function replay(gateway: EmbeddedGateway, request: any): Promise<Answer> {
  const { listener, path, method, headers } = request;
  const base = listener === 'admin' ? gateway.adminUrl : gateway.statusUrl;
  return call(base + path, { method, headers, body: await bodyOf(request) });
}

/** Where in `fields` there is a message. */
function placesIn(value: unknown, path = ''): string[] {
  if (typeof value !== 'object') return [path];
  return Object.entries(value ?? {}).flatMap(([key, child]) => placesIn(child, `${path}/${key}`));
}

const sorted = (items: unknown[]) => items.map((item) => JSON.stringify(item)).sort();

function blame(item: any) {
  const errors = sorted(item.errors.map(({ type, field }: any) => [type, field]));
  // An id that Kong made up is its own.
  const id = item.entity.id && item.entity_id;
  return [item.entity_type, id, item.entity_name, item.entity_tags, Object.keys(item.entity).sort(), errors];
}

/** What a client can rely on. Wording that comes from Kong's libraries is left out. */
function essence({ status, headers, body }: Answer) {
  const type = headers['content-type'];
  if (!body) return { status };
  if (status === 201) {
    return {
      status,
      type,
      counts: sorted(Object.entries(body).map(([table, rows]: any) => [table, Object.keys(rows).length])),
    };
  }
  if (body.configuration_hash) return { status, type, hash: body.configuration_hash };
  if (!body.fields) return { status, type, body };
  const { code, name, fields, flattened_errors: flat } = body;
  return {
    status,
    type,
    code,
    name,
    fields: placesIn(fields).sort(),
    flat: Array.isArray(flat) ? sorted(flat.map(blame)) : flat,
  };
}

test('every reason for leaving recordings out still applies to one', (context) => {
  needFixture(context, 'kong', 'exchanges');
  expect(OUT_OF_SCOPE.filter(([pattern]) => !names.some((name) => pattern.test(name)))).toEqual([]);
});

const inScope = names.filter((name) => name !== 'root' && !OUT_OF_SCOPE.some(([pattern]) => pattern.test(name)));

test.for(inScope)('answers as Kong did: %s', async (name) => {
  const { routerFlavor, given = [], request, response } = read(name);
  const gateway = await fakeKong({ routerFlavor });
  for (const earlier of given) await replay(gateway, earlier);
  expect(essence(await replay(gateway, request))).toEqual(essence(response));
});

test('describes itself as Kong did, except that it runs no Lua', async (context) => {
  needFixture(context, 'kong', 'exchanges');
  const recorded = read('root').response.body;
  const { body } = await call((await fakeKong()).adminUrl);
  const { untrusted_lua, admin_listeners, status_listeners, proxy_listeners, ...settings } = body.configuration;

  expect(recorded).toMatchObject({ version: body.version, plugins: body.plugins, configuration: settings });
  expect(body.plugins).toEqual(recorded.plugins);
  expect(body.pids.workers).toEqual([expect.any(Number)]);
  expect(untrusted_lua).toBe('off');
  for (const listener of [...admin_listeners, ...status_listeners, ...proxy_listeners]) {
    expect(Object.keys(recorded.configuration.proxy_listeners[0])).toEqual(
      expect.arrayContaining(Object.keys(listener)),
    );
  }
});
