import { describe, expect, it } from 'vitest';
import { overviewOf } from '../../src/inspector/answers/overview.ts';
import { failure } from '../../src/model/failure.ts';
import { runsFilters } from '../../src/model/plan.ts';
import { answer, emptyStage, expectHolds, settled, stage } from '../scenarios/stage.ts';
import { until, type Replica } from '../support/daemon.ts';
import { ingress, plugin, route, rule, service } from '../support/manifests.ts';
import { api, shop } from './support.ts';

const expectVerdict = (daemon: Replica) => expect.poll(() => overviewOf(daemon.core, 0).verdict, { timeout: 30_000 });
const red = (text: RegExp) => ({ tone: 'bad', text: expect.stringMatching(text) });
const GREEN = { tone: 'good', text: expect.stringMatching(/^1 of 1 gateway serves revision \d+$/) };

const weighted = (name: string, weights: Record<string, number>) => {
  const backendRefs = Object.entries(weights).map(([backend, weight]) => ({ name: backend, port: 80, weight }));
  return route(name, { rules: [{ ...rule({ path: `/${name}` }), backendRefs }] });
};

describe('a route whose requests fail', () => {
  it.each(['expressions', 'traditional'] as const)('is named, cause first, just when %s fails them', async (flavor) => {
    const redirect = { type: 'RequestRedirect', requestRedirect: { hostname: 'elsewhere.test', statusCode: 302 } };
    const { world, daemon } = await stage({
      flavor,
      objects: [
        service('idle'),
        plugin('notice', 'request-termination', { config: { status_code: 418 } }),
        route('lost', { backend: 'absent' }),
        route('empty', { backend: 'idle' }),
        route('shut', { plugins: 'absent' }),
        weighted('bare', {}),
        weighted('half-lost', { web: 1, absent: 1 }),
        weighted('half-empty', { web: 1, idle: 1 }),
        { ...route('detached'), spec: { parentRefs: [{ name: 'edge', sectionName: 'absent' }], rules: [rule({})] } },
        ingress('lost-path', { paths: { '/lost-path': 'absent' } }),
        ingress('empty-path', { paths: { '/empty-path': 'idle' } }),
        weighted('spare', { web: 1, absent: 0, idle: 0 }),
        route('notice', { backend: 'idle', plugins: 'notice' }),
        route('moved', { rules: [{ ...rule({ path: '/moved' }), backendRefs: [], filters: [redirect] }] }),
        ingress('notice-path', { paths: { '/notice-path': 'absent' }, annotations: { plugins: 'notice' } }),
      ],
    });
    await expectHolds(daemon, { 'HTTPRoute/default/shut': 'closed' });
    // Without Lua, a backend that has endpoints takes the share of one that has none.
    const hasLua = daemon.core.fleets[0]!.compiler.fleetFact('profiles').every(runsFilters);
    const failing: Record<string, [status: number, cause: RegExp]> = {
      'HTTPRoute/default/bare': [500, /^Requests to .* fail: a match leads to no backend/],
      'HTTPRoute/default/detached': [404, /^HTTPRoute default\/detached is not served/],
      'HTTPRoute/default/empty': [503, /^Requests to .* fail: Service default\/idle has no ready endpoint/],
      ...(hasLua && { 'HTTPRoute/default/half-empty': [503, /^Requests to .* fail: Service default\/idle has no/] }),
      'HTTPRoute/default/half-lost': [500, /^Requests to .* fail: .*default\/absent/],
      'HTTPRoute/default/lost': [500, /^Requests to .* fail: .*default\/absent/],
      'HTTPRoute/default/shut': [500, /^HTTPRoute default\/shut is closed/],
      'Ingress/default/empty-path': [503, /^Requests to .* fail: Service default\/idle has no ready endpoint/],
      'Ingress/default/lost-path': [503, /^Requests to .* fail: .*default\/absent/],
    };
    const answersTo = async (key: string) => {
      const answers = new Set<string | number>();
      for (let sent = 0; sent < 40; sent++) answers.add(await answer(world, `/${key.split('/')[2]}`));
      return [...answers];
    };
    for (const [key, [status, cause]] of Object.entries(failing)) {
      expect(await answersTo(key), key).toContain(status);
      const { verdict, standing, failures } = await api(daemon, `object?key=${key}`);
      expect(verdict).toMatch(cause);
      expect(standing, key).not.toBe('serving');
      expect(failures, key).not.toEqual([]);
    }
    const sound = {
      spare: 'web',
      notice: 418,
      moved: 302,
      'notice-path': 418,
      ...(!hasLua && { 'half-empty': 'web' }),
    };
    for (const [name, only] of Object.entries(sound)) expect(await answersTo(`//${name}`), name).toEqual([only]);
    expect((await api(daemon, 'failing')).items.map(({ key }) => key)).toEqual(Object.keys(failing));
    await expectVerdict(daemon).toEqual(
      red(new RegExp(`^Requests to ${hasLua ? 9 : 8} routes fail; 1 of 1 gateway serves`)),
    );
  });

  it('includes one whose filter the gateways cannot run', async () => {
    const filters = [{ type: 'CORS', cors: { allowOrigins: ['https://*.shop.test'], allowMethods: ['GET'] } }];
    const world = await emptyStage([route('cors', { rules: [{ ...rule({ path: '/cors' }), filters }] })]);
    await world.addTestPod({ flavor: 'expressions', untrustedLua: 'off', companion: false });
    const daemon = await world.addReplica();
    await world.answers('/cors', 500);
    await settled(daemon);
    expect(await api(daemon, 'object?key=HTTPRoute/default/cors')).toMatchObject({
      standing: 'failing',
      verdict: expect.stringMatching(/^Requests to HTTPRoute default\/cors fail: .*closed.*Lua/),
    });
    await expectVerdict(daemon).toEqual(red(/^Requests to 1 route fail/));
  });

  it('follows its endpoints as they go and come back', async () => {
    const { cluster, daemon } = await shop();
    const slice = cluster.read('EndpointSlice', 'default', 'web')!;
    cluster.apply({ ...slice, endpoints: [] });
    await expectVerdict(daemon).toEqual(red(/^Requests to 3 routes fail/));
    cluster.apply(slice);
    await expectVerdict(daemon).toEqual(GREEN);
  });
});

it.each([
  ['every call', () => true],
  ['writes alone', (verb: string) => verb === 'update'],
])('says that no replica leads when %s about the Lease is refused', async (_, isRefused) => {
  const flags = { 'election-lease-duration': '2s', 'election-renew-deadline': '1s', 'election-retry-period': '200ms' };
  const { world, cluster, daemon } = await shop({ flags });
  const standby = await world.addReplica({ flags });
  await expectVerdict(standby).toEqual({ tone: 'good', text: expect.stringContaining('lockstep-1') });
  cluster.intercept = ({ resource, verb }) =>
    resource === 'Lease' && isRefused(verb) ? failure('forbidden', 'not for you') : undefined;
  for (const replica of [daemon, standby]) {
    await expectVerdict(replica).toEqual(red(/^No replica leads.*not for you/));
    const { leadership } = await api(replica, 'overview');
    expect(leadership).toMatchObject({ identity: replica.settings.identity, leading: false });
    expect(leadership.leader).toBeUndefined();
    expect((await api(replica, 'object?key=HTTPRoute/default/cart')).standby.leader).toBeUndefined();
  }
  expect(daemon.notes('call-failing')).toHaveLength(1);
  cluster.intercept = undefined;
  for (const replica of [daemon, standby]) await expectVerdict(replica).toMatchObject({ tone: 'good' });
});

it('is red, with the error, while no readiness gate can be set', async () => {
  const world = await emptyStage();
  world.cluster.intercept = ({ resource, verb }) =>
    resource === 'Pod' && verb.startsWith('update') ? failure('error', 'the webhook says no') : undefined;
  await world.addPod();
  const daemon = await world.addReplica();
  await settled(daemon);
  await expectVerdict(daemon).toEqual(red(/^No gateway takes traffic; the readiness gate of kong-1 .*webhook says no/));
  expect(daemon.fleet().gateways).toMatchObject([{ takesTraffic: false, podReady: false }]);
  expect(await api(daemon, 'object?key=HTTPRoute/default/bystander')).toMatchObject({
    standing: 'pending',
    fixes: [expect.stringContaining('the webhook says no')],
  });
  world.cluster.intercept = undefined;
  await expectVerdict(daemon).toEqual(GREEN);
});

it('says since when a killed gateway is down, however often it is probed', async () => {
  const { world, daemon, pod } = await shop();
  await world.addPod();
  await expectVerdict(daemon).toMatchObject({ tone: 'good', text: expect.stringMatching(/^2 of 2/) });
  await pod.kill();
  await expectVerdict(daemon).toEqual(red(/^1 of 2 gateways serve revision \d+; kong-1 is down$/));
  const killed = () => daemon.fleet().gateways.find(({ name }) => name === pod.name)!;
  const { downSince, lastError } = killed();
  await until('another probe', () => killed().lastError!.at > lastError!.at);
  expect(killed().downSince).toBe(downSince);
  expect((await api(daemon, 'timeline')).lanes.items[1].spans.at(-1).state).toBe('down');
  expect(await api(daemon, 'object?key=HTTPRoute/default/cart')).toMatchObject({
    verdict: expect.stringContaining('by 1 of 1 gateway'),
    chain: expect.arrayContaining([{ text: 'The Admin API of kong-1 does not answer' }]),
  });
});

it('says that traffic is served at every step of a staged push, and never that all of the revision runs', async () => {
  const { world, cluster, daemon } = await shop({}, [plugin('auth', 'key-auth')]);
  const seen: ReturnType<typeof overviewOf>[] = [];
  const step = daemon.core.step.bind(daemon.core);
  daemon.core.step = (input) => {
    const commands = step(input);
    seen.push(overviewOf(daemon.core, input.at));
    return commands;
  };
  cluster.apply(route('admin', { plugins: 'auth' }));
  await world.answers('/admin', 401);
  await settled(daemon);

  const behind = seen.filter(({ fleets }) => fleets[0]!.gateways[0]!.activity !== 'serving');
  const inSteps = behind
    .map(({ fleets }) => fleets[0]!.gateways[0]!)
    .filter((one) => one.runningRevision === one.wantedRevision);
  expect(inSteps.map(({ activity }) => activity)).toContain('pushing');
  expect(inSteps.filter(({ partial }) => !partial)).toEqual([]);
  for (const { verdict } of behind)
    expect(verdict).toEqual({
      tone: 'busy',
      text: expect.stringMatching(/^1 of 1 gateway takes traffic; revision \d+ has yet/),
    });
});
