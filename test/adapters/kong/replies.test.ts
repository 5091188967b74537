import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, type TestContext } from 'vitest';
import { readNodeFacts } from '../../../src/adapters/kong/node-facts.ts';
import { configErrors } from '../../../src/adapters/kong/errors.ts';
import { Scrubber } from '../../../src/adapters/kong/scrub.ts';
import { SECTIONS, type Entity } from '../../../src/model/plan.ts';
import type { Sealed } from '../../../src/model/sealed.ts';
import { canonical } from '../../../src/streams/plain-data.ts';
import { needFixture } from '../../support/needs.ts';
import { adminFor, answer, entity, idOf, never, planOf, refusing, serve, vault } from './support.ts';

function recordings(context: TestContext, prefix: string) {
  const folder = needFixture(context, 'kong', 'exchanges');
  const files = readdirSync(folder).filter((file) => file.startsWith(prefix));
  expect(files).not.toEqual([]);
  return files.map((file) => JSON.parse(readFileSync(join(folder, file), 'utf8')));
}

/** Sealed as the streams would have sealed it. */
function sealedEntity(section: Entity['section'], name: string, body: Record<string, unknown>): Entity {
  const secret = ['config', 'key', 'cert', 'password', 'secret'].filter((field) => field in Object(body));
  const sealed = secret.map((field) => [field, canonical(body[field], (text) => vault.seal(text))]);
  return entity(section, name, { ...body, ...Object.fromEntries(sealed) });
}

async function replay({ request, response }: { request: any; response: any }) {
  const entities = SECTIONS.flatMap((section) =>
    (request.body[section] ?? []).map((body: any, i: number) => sealedEntity(section, `${section}${i}`, body)),
  );
  const node = await refusing(response.status, response.body, response.headers);
  return { entities, result: await adminFor().post(node, planOf(entities), { flatten: true }, never) };
}

describe('recorded replies', () => {
  it('reads every rejection, and keeps the wording that quotes no secret', async (context) => {
    for (const recording of recordings(context, 'reject-')) {
      const { entities, result } = await replay(recording);
      const { name, response } = recording;
      expect(result, name).toMatchObject({ ok: true, verdict: 'rejected', status: response.status });
      expect(JSON.stringify(result), name).not.toMatch(/example-shared-key|not lua|BEGIN|MII/);

      const items: any[] = Object.values(response.body.flattened_errors ?? {});
      const inPlan = items.filter((item) => entities.some(({ body }) => body.id === item.entity_id));
      for (const { entity_type: type, entity_id: id, errors } of inPlan) {
        for (const { field, message } of errors) {
          expect('objections' in result && result.objections, name).toContainEqual({
            entity: { section: `${type}s`, id },
            ...(field && { field }),
            message: /example-shared-key|not lua|x509/.test(message)
              ? expect.stringContaining(message.slice(0, 20))
              : message,
          });
        }
      }
    }
  });

  it.for([
    ['reject-no-flatten', 'routes', [1]],
    ['reject-dangling-route-service-no-flatten', 'routes', ['bad']],
    ['reject-duplicate-consumer-custom-id-no-flatten', 'consumers', ['bob']],
    ['reject-several-phase-2-no-flatten', 'routes', [3, 'orphan']],
    ['reject-dangling-route-service.', 'routes', []],
    ['reject-dangling-plugin-route.', 'plugins', []],
  ] as const)('blames the right entities in %s', async ([name, section, culprits], context) => {
    const [recording] = recordings(context, name);
    const bodies: any[] = recording.request.body[section];
    const ids = culprits.map((it) => bodies.find((body, i) => [i, body.name, body.username].includes(it)).id);
    expect((await replay(recording)).result).toMatchObject({
      objections: ids.map((id) => ({ entity: { section, id } })),
    });
  });

  it('reads every validation', async (context) => {
    for (const { name, request, response } of recordings(context, 'validate-')) {
      const vetted = sealedEntity(request.path.includes('routes') ? 'routes' : 'plugins', name, request.body);
      const result = await adminFor().vet(await refusing(response.status, response.body), [vetted], never);
      if (!result.ok) throw new Error(`${name}: ${result.message}`);
      expect(result.objections.length > 0, name).toBe(response.status === 400);
      for (const { entity: named, field, message } of result.objections) {
        expect(named?.id, name).toBe(vetted.body.id);
        expect(response.body.message, name).toContain(field ? `${field}: ${message}` : message);
      }
    }
  });

  it('reads what a node says of itself', (context) => {
    expect(readNodeFacts(recordings(context, 'root.')[0].response.body)).toMatchObject({
      facts: {
        version: '3.9.3',
        database: 'off',
        workers: 1,
        profile: { flavor: 'traditional_compatible', lua: true, plugins: expect.arrayContaining(['redirect']) },
        listeners: [
          { port: 8000, ssl: false },
          { port: 8443, ssl: true, http2: true, proxyProtocol: false },
        ],
      },
    });
  });
});

describe('replies that are no verdict', () => {
  const BOTH = /nginx_admin_client_max_body_size and nginx_admin_client_body_buffer_size/;
  it.each([
    [413, '<html>413 Request Entity Too Large</html>', 'too-large', BOTH],
    [400, { message: 'expected a declarative configuration' }, 'too-large', BOTH],
    [413, { message: 'Configuration does not fit in LMDB database' }, 'too-large', /lmdb_map_size/],
    [400, '<html>No required SSL certificate was sent</html>', 'error', /client certificate/],
    [401, {}, 'forbidden', /token/],
    [429, {}, 'throttled', /429/],
    [500, '<html>PLANTED</html>', 'error', /^the Admin API answered 500$/],
    [503, { message: 'Kong currently exiting' }, 'interrupted', /503/],
    [504, {}, 'timeout', /504/],
  ])('%i %j is %s', async (status, body, reason, message) => {
    const node = await refusing(status, body, { 'retry-after': '10' });
    expect(await adminFor().post(node, planOf([]), { flatten: true }, never)).toMatchObject({
      ok: false,
      reason,
      message: expect.stringMatching(message),
      ...(status === 429 && { retryAfterMs: 10_000 }),
    });
  });

  it('blames no content for a 500 from a node that is unwell', async () => {
    const node = await serve(answer(500, { message: 'An unexpected error occurred' }));
    expect(await adminFor().post(node, planOf([]), { flatten: true }, never)).toMatchObject({ reason: 'error' });
  });
});

describe('errors left in fields', () => {
  it('names nobody when a key could be a position or a name', () => {
    const sent = [entity('consumers', 'a', { username: '2' }), entity('consumers', 'b', { username: 'b' })];
    expect(configErrors({ fields: { consumers: { 2: 'bad' } } }, sent, vault)).toEqual([{ message: 'bad' }]);
  });

  it('finds a credential by its key, and shows that nowhere', () => {
    const sent = [entity('keyauth_credentials', 'k', { key: vault.seal('PLANTED') })];
    expect(configErrors({ fields: { keyauth_credentials: { PLANTED: ['no PLANTED'] } } }, sent, vault)).toEqual([
      { entity: { section: 'keyauth_credentials', id: idOf('k') }, message: 'no [redacted]' },
    ]);
  });
});

describe('scrubbing', () => {
  const NOT_ENABLED = "plugin 'my-auth' not enabled; add it to the 'plugins' configuration property";
  const scrub = (secret: string, message: string, as?: Sealed['as']) =>
    new Scrubber({ ...vault.seal(secret), as }, vault).message(message);

  it.each([
    ['a', 'must be a name in a list', 'must be a name in a list'],
    ['a', 'invalid value: a', 'invalid value: [redacted]'],
    ['7', "key set to '7' already declared", "key set to '[redacted]' already declared"],
    ['?!', 'invalid value: ?!', 'invalid value: [redacted]'],
    ['number', 'expected a number', 'expected a number'],
    ['my-auth configuration', NOT_ENABLED, NOT_ENABLED],
    ['Hunter2.Example', 'invalid hostname: hunter2.example', 'invalid hostname: [redacted]'],
    ['zq"x\\y\nz', 'got zq\\"x\\\\y\\nz here', 'got [redacted] here'],
    [
      'pw = xy z',
      `[string "pw = x..."]:1: '=' expected near 'xy'`,
      `[string "[redacted]"]:1: '=' expected near '[redacted]'`,
    ],
    ['user:pw7@host', 'no such login pw7 here', 'no such login [redacted] here'],
  ])('takes %j out of %j', (secret, message, expected) => {
    expect(scrub(secret, message)).toBe(expected);
  });

  it('hides any long piece of a secret, plain, escaped or in base64', () => {
    const forms = [
      (text: string) => text,
      (text: string) => JSON.stringify(text).slice(1, -1),
      (text: string) => Buffer.from(text).toString('base64'),
      (text: string) => Buffer.from(`x${text}`).toString('base64').slice(4, -4),
    ];
    fc.assert(
      fc.property(
        fc.string({ minLength: 20, maxLength: 80 }),
        fc.constantFrom(...forms),
        fc.nat(8),
        (text, form, cut) => {
          expect(scrub(text, `§ ${form(text).slice(cut, cut + 12)} §`)).toMatch(/^§ ?\[redacted\] ?§$/);
        },
      ),
      { seed: 1 },
    );
  });

  it('hides the keys, numbers and items of a value that is parsed or split', () => {
    const body = {
      config: { minute: vault.seal('minute'), more: { ...vault.seal('k1: {PLANTED: 4711}'), as: 'parsed' } },
    };
    const scrubber = new Scrubber(body, vault);
    expect(scrubber.field('config.minute', body)).toBe('config.minute');
    expect(scrubber.field('config.more.k1.PLANTED', body)).toBe('config.more.[redacted].[redacted]');
    expect(scrubber.field('config.location', body)).toBe('config.location');
    expect(scrubber.message('4711 is too much')).toBe('[redacted] is too much');
    expect(scrub('ab, cd', 'invalid value: cd', 'list')).toBe('invalid value: [redacted]');
  });
});
