// Plans from what a new leader reads back from a node.
import { expect, it, onTestFinished } from 'vitest';
import { renderDocument } from '../../../src/adapters/kong/index.ts';
import { KongReader } from '../../../src/adapters/kong/reader.ts';
import type { Plan } from '../../../src/model/plan.ts';
import type { RawObject } from '../../../src/model/ports/cluster.ts';
import { surveyedPlan } from '../../../src/model/survey.ts';
import { surveyOf } from '../../../src/runtime/requests/survey.ts';
import { CompileBench, entitiesOf } from '../../support/compile.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { consumer, consumerWithKey, plugin, route, rule } from '../../support/manifests.ts';
import { COMMON, sketch, stepsBetween } from './support.ts';

const settings = { trustedNamespaces: ['kong'] };

/** What is read back of `before`, and the steps from there to `after`. The gateway must accept each. */
async function afterSurvey(before: RawObject[], after: RawObject[]): Promise<[Plan, ...Plan[]]> {
  const gateway = await startTestGateway({ flavor: 'expressions' });
  onTestFinished(() => gateway.stop());
  const [old, bench] = [before, after].map((objects) =>
    new CompileBench({ settings }).apply(...COMMON, ...objects),
  ) as [CompileBench, CompileBench];
  async function post(plan: Plan, { vault }: CompileBench): Promise<void> {
    const body = JSON.stringify(renderDocument(plan, (sealed) => vault.open(sealed)));
    const reply = await fetch(`${gateway.adminUrl}/config`, {
      method: 'POST',
      headers: { 'content-type': 'text/yaml' },
      body,
    });
    expect(reply.status, await reply.text()).toBe(201);
  }
  await post(old.compile()['expressions']!, old);

  const wanted = bench.compile()['expressions']!;
  const planned = new Map(wanted.config.flat().flatMap(({ entities }) => entities.map((one) => [one.body.id, one])));
  const reader = new KongReader({ tls: {}, headers: {}, probeTimeoutMs: 10_000, postTimeoutMs: 10_000 });
  onTestFinished(() => reader.close());
  const { listing } = await reader.survey(
    { url: gateway.adminUrl },
    new Set(planned.keys()),
    new AbortController().signal,
  );
  const survey = surveyOf(listing, planned, bench.vault);
  expect(JSON.stringify(survey)).not.toContain('hunter2');

  const found = surveyedPlan(wanted, survey);
  const steps = stepsBetween(found, wanted);
  for (const step of [found, ...steps]) await post(step, bench);
  return [found, ...steps];
}

const stepsAfterSurvey = async (before: RawObject[], after: RawObject[]) => (await afterSurvey(before, after)).slice(1);

it('keeps the group by which a route that is leaving denies another tenant', async () => {
  const acl = plugin('members', 'acl', { config: { deny: ['banned'] } });
  const stranger = consumerWithKey('blue/mallory', 'a-key');
  const before = [acl, ...stranger, route('shop', { plugins: 'auth,members' })];
  const [found, ...steps] = await afterSurvey(before, stranger);
  const groupsIn = (plan: Plan) => entitiesOf(plan).filter(({ section }) => section === 'acls').length;
  expect([found, ...steps].map(groupsIn)).toEqual([1, 1, 0]);
});

it('keeps a guarded route, and its sealed settings, until its successor serves', async () => {
  const site = (name: string) => [
    plugin('secret', 'key-auth', { config: { key_names: ['hunter2'] } }),
    route('site', { path: '/' }),
    route(name, { path: '/admin', plugins: 'secret,limit' }),
  ];
  const [first] = await stepsAfterSurvey(site('old'), site('new'));
  expect(sketch(first!)).toMatch(/^\(\/admin\S+\) \/>web \/admin>web\S*\+key-auth\S* \| web$/);
});

it('keeps the upstreams that an old split names only in Lua', async () => {
  const filters = [{ type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'x-side', value: 'b' }] } }];
  const backendRefs = [
    { name: 'web', port: 80 },
    { name: 'other', port: 80, filters },
  ];
  const [first] = await stepsAfterSurvey(
    [route('split', { rules: [{ ...rule({ path: '/a' }), backendRefs }] })],
    [route('a', { plugins: 'auth' })],
  );
  expect(sketch(first!).split(' | ')[1]).toContain('other');
});

it("withholds a consumer's key until the node has the guard that came with it", async () => {
  const site = [
    route('a', { plugins: 'auth' }),
    plugin('office', 'ip-restriction', { config: { allow: ['127.0.0.1'] } }),
  ];
  const steps = await stepsAfterSurvey(
    [...site, consumer('bob', { credentials: [] })],
    [...site, ...consumerWithKey('bob', 'hunter2', { plugins: 'office' })],
  );
  expect(steps.map((plan) => entitiesOf(plan).some(({ section }) => section === 'keyauth_credentials'))).toEqual([
    false,
    true,
  ]);
});
