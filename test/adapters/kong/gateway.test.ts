import { once } from 'node:events';
import http from 'node:http';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { KongAdmin } from '../../../src/adapters/kong/index.ts';
import { filled } from '../../../src/adapters/kong/render.ts';
import type { NodeFacts } from '../../../src/model/node.ts';
import { MARKER_HOST, MARKER_PRIORITY, type Entity, type Profile } from '../../../src/model/plan.ts';
import { surveyedPlan } from '../../../src/model/survey.ts';
import { surveyOf } from '../../../src/runtime/requests/survey.ts';
import { startTestGateway, type TestGateway, type TestGatewayOptions } from '../../support/gateway.ts';
import { adminFor, entity, idOf, never, planOf, vault } from './support.ts';

const SETUPS: TestGatewayOptions[] = [
  { flavor: 'expressions' },
  { flavor: 'traditional_compatible' },
  { flavor: 'traditional' },
  { flavor: 'expressions', untrustedLua: 'off', proxyProtocol: true },
  { flavor: 'traditional_compatible', untrustedLua: 'off' },
  { flavor: 'traditional', untrustedLua: 'off', proxyProtocol: true },
];

const globalPlugin = (name: string, config = {}): Entity => entity('plugins', name, { name, config });
const GLOBALS = {
  'key-auth': globalPlugin('key-auth'),
  'rate-limiting': globalPlugin('rate-limiting', { hour: 1, policy: 'local' }),
  'request-termination': globalPlugin('request-termination', { status_code: 403 }),
  'response-transformer': globalPlugin('response-transformer', {
    remove: { headers: ['X-Lockstep-Revision', 'X-Lockstep-Worker'] },
  }),
  'correlation-id': globalPlugin('correlation-id', {
    header_name: 'X-Lockstep-Worker',
    generator: 'uuid',
    echo_downstream: true,
  }),
};
const ANSWER_FIRST_WITHOUT_LUA = ['key-auth', 'rate-limiting'];

function catchAlls(flavor: Profile['flavor']): Entity[] {
  if (flavor === 'expressions') {
    return [entity('routes', 'all', { expression: 'http.path ^= "/"', priority: MARKER_PRIORITY - 1 })];
  }
  return [
    entity('routes', 'prefix', { paths: ['/'] }),
    entity('routes', 'regex', { paths: ['~/.*'], methods: ['GET', 'POST'], regex_priority: 4095 }),
    entity('routes', 'wildcard', { hosts: ['*.invalid'], paths: ['~/$'], methods: ['GET'], regex_priority: 1000 }),
  ];
}

describe.each(SETUPS)('a gateway with %j', (setup) => {
  let gateway: TestGateway;
  let node: { url: string };
  beforeAll(async () => {
    gateway = await startTestGateway({ workers: 2, ...setup });
    node = { url: gateway.adminUrl };
  }, 120_000);
  afterAll(() => gateway.stop());

  async function factsOf(admin: KongAdmin): Promise<NodeFacts> {
    const described = await admin.describe(node, never);
    if (!described.ok) throw new Error(described.message);
    return described.facts;
  }

  /** Pushes, and has every worker confirm on each proxy port by itself. */
  async function pushAndConfirm(entities: Entity[], narrow = (profile: Profile) => profile) {
    const admin = adminFor();
    const facts = await factsOf(admin);
    const plan = planOf(entities, narrow(facts.profile));
    const posted = await admin.post(node, plan, { flatten: true }, never);
    expect(posted).toMatchObject({ ok: true, verdict: 'loaded' });
    const { marker, hash } = posted.rendering;
    for (const listener of facts.listeners) {
      const options = {
        marker,
        node: { ...facts, listeners: [listener] },
        assumeServingMs: 10_000,
        patienceMs: 20_000,
      };
      expect(await admin.confirm(node, options, never), `port ${listener.port}`).toEqual({ confirmed: true });
    }
    expect(await admin.status(node, never)).toEqual({ ok: true, hash });
    return { admin, facts, plan, marker };
  }

  async function expectOk(marker: string): Promise<void> {
    if (setup.proxyProtocol) return;
    const [response] = await once(
      http.get(gateway.proxyUrl, { agent: false, headers: { host: MARKER_HOST } }),
      'response',
    );
    expect([response.resume().statusCode, response.headers['x-lockstep-revision']]).toEqual([200, marker]);
  }

  it('starts empty, and turns ready on an empty plan', async () => {
    expect(await adminFor().status(node, never)).toEqual({ ok: true });
    const { admin, facts, plan, marker } = await pushAndConfirm([]);
    expect(facts).toMatchObject({ database: 'off', workers: 2, profile: { flavor: setup.flavor } });
    expect(facts.profile.lua).toBe(gateway.real && setup.untrustedLua !== 'off');
    expect(facts.listeners.some((listener) => listener.ssl)).toBe(true);
    await expectOk(marker);
    await expect.poll(async () => (await fetch(`${gateway.statusUrl}/status/ready`)).status).toBe(200);
    expect(await admin.post(node, plan, { flatten: false }, never)).toMatchObject({ verdict: 'unchanged' });
  });

  it.each(Object.entries(GLOBALS))('shows the marker under a global %s', async (name, plugin) => {
    const { marker, facts } = await pushAndConfirm([plugin]);
    if (facts.profile.lua || !ANSWER_FIRST_WITHOUT_LUA.includes(name)) await expectOk(marker);
    expect(marker).toMatch(/^[0-9a-f]{16}$/);
  });

  it('shows the marker under all of them and catch-all routes', async () => {
    const { admin, facts, marker } = await pushAndConfirm([...Object.values(GLOBALS), ...catchAlls(setup.flavor)]);
    const oneTooMany = { marker, node: { ...facts, workers: 3 }, assumeServingMs: 0, patienceMs: 400 };
    expect(await admin.confirm(node, oneTooMany, never)).toMatchObject({ confirmed: false });
  });

  it('shows the marker with the fewest plugins that can', async () => {
    const { plan } = await pushAndConfirm([GLOBALS['key-auth']], (all) => ({
      ...all,
      plugins: all.lua ? ['pre-function'] : ['correlation-id', 'response-transformer'],
    }));
    expect(plan.profile.plugins).not.toContain('request-termination');
  });

  it('names what it refuses, in a post and in a vet, without the secret', async () => {
    const admin = adminFor();
    const { profile } = await factsOf(admin);
    const service = entity('services', 'service', { host: '127.0.0.1' });
    const match = setup.flavor === 'expressions' ? { expression: 'http.path == "/a"' } : { paths: ['/a'] };
    const route = entity('routes', 'route', { ...match, service: idOf('service') });
    const config = { minute: vault.seal('PLANTED-secret'), policy: vault.seal('local') };
    const bad = entity('plugins', 'bad', { name: 'rate-limiting', route: idOf('route'), config });
    const good = entity('plugins', 'good', { name: 'key-auth', route: idOf('route') });
    const objections = [
      { entity: { section: 'plugins', id: bad.body.id }, field: 'config.minute', message: 'expected a number' },
    ];
    const all = [service, route, good, bad];
    expect(await admin.vet(node, all, never)).toEqual({ ok: true, objections });
    expect(await admin.post(node, planOf(all, profile), { flatten: true }, never)).toMatchObject({ objections });
    expect(await admin.post(node, planOf(all, profile), { flatten: false }, never)).toMatchObject({ objections });
  });

  it('is surveyed in a form that it takes back', async () => {
    const match = setup.flavor === 'expressions' ? { expression: 'http.path ^= "/a"' } : { paths: ['/a'] };
    const limit = { minute: 5, policy: 'redis', redis: { host: 'localhost', password: 'PLANTED' } };
    const entities = [
      entity('routes', 'route', { ...match, service: idOf('service') }),
      entity('services', 'service', { host: 'pool' }),
      entity('upstreams', 'upstream', { name: 'pool' }),
      entity('targets', 'target', { target: '127.0.0.1:1', upstream: idOf('upstream') }),
      entity('plugins', 'limit', { name: 'rate-limiting', route: idOf('route'), config: limit }),
      GLOBALS['key-auth'],
    ];
    const { admin } = await pushAndConfirm(entities);
    const { profile } = await factsOf(admin);
    const survey = async (planned: Entity[]) => {
      const byId = new Map(planned.map((one) => [one.body.id, one]));
      const read = await admin.survey(node, new Set(byId.keys()), never);
      if (!read.ok) throw new Error(read.message);
      return { ...surveyOf(read.listing, byId, vault), marker: read.marker };
    };

    const extra = entity('services', 'extra', { host: 'pool' });
    const known = await survey([...entities, extra]);
    expect(known.marker).toBe(admin.render(planOf(entities, profile)).marker);
    expect(known.lacks).toEqual([idOf('limit'), idOf('key-auth'), idOf('extra')]);
    expect(Object.fromEntries(known.others.map(({ body, guard }) => [body.name, guard]))).toEqual({
      'key-auth': true,
      'rate-limiting': undefined,
    });

    const unknown = await survey([]);
    expect(unknown.others.map(({ body }) => body.id)).toEqual(entities.map(({ body }) => body.id).sort());
    expect(JSON.stringify(unknown)).not.toContain('PLANTED');
    const back = await admin.post(node, surveyedPlan(planOf([], profile), unknown), { flatten: true }, never);
    expect(back).toMatchObject({ verdict: 'loaded' });
    const plain = ({ others }) => others.map(({ body }) => filled(body, (sealed) => vault.open(sealed)));
    expect(plain(await survey([]))).toEqual(plain(unknown));
  });
});
