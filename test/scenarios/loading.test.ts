import { expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { INSTANT_TIMING } from '../../src/sandbox/gateway/index.ts';
import { until, World } from '../support/daemon.ts';
import { FOUNDATION, ingress, route } from '../support/manifests.ts';

async function worldWith(...objects) {
  const world = new World();
  await world.addBackend('web');
  world.cluster.apply([...FOUNDATION, ...objects]);
  await world.addPod({ timing: INSTANT_TIMING });
  return world;
}

const forbidding = (kind: string) => (call) =>
  call.resource === kind ? failure('forbidden', `list ${kind}`) : undefined;

it('an installation that is confined to namespaces serves without the right to list them, and says what that costs', async () => {
  const world = await worldWith(ingress('shop'));
  world.cluster.intercept = forbidding('Namespace');
  const replica = await world.addReplica({ flags: { 'watch-namespace': 'default' } });
  await world.answers('/shop', 200);
  expect(replica.view().weaknesses.map(({ id }) => id)).toContain('namespaces-forbidden');
});

it('a replica that cannot load leaves the Lease free', async () => {
  const world = await worldWith(ingress('shop'));
  world.cluster.intercept = forbidding('Namespace');
  const replica = await world.addReplica();
  await until('it to have looked at the Lease often', () => replica.requests('read-lease').length > 3);
  expect(replica.requests('write-lease')).toEqual([]);
  world.cluster.intercept = undefined;
  await world.answers('/shop', 200);
});

it('a kind whose pages expire is listed in one answer', async () => {
  const world = await worldWith(ingress('shop'));
  let lists = 0;
  world.cluster.intercept = ({ verb, resource }) =>
    verb === 'list' && resource === 'Ingress' && lists++ === 0 ? failure('expired', 'list ingresses') : undefined;
  const replica = await world.addReplica();
  await world.answers('/shop', 200);
  const scopes = replica.requests('list').flatMap(({ watch }) => (watch.id === 'Ingress' ? watch.scope : []));
  expect(scopes.map(({ unpaged }) => unpaged)).toEqual([undefined, true]);
  expect(JSON.stringify(replica.logs)).toContain('pages of Ingress expired');
});

it('a field that takes no effect is named in an Event', async () => {
  const { spec, ...rest } = route('shop');
  const world = await worldWith({ ...rest, spec: { ...spec, rules: [{ ...spec.rules[0], retry: {}, newer: 1 }] } });
  await world.addReplica();
  await world.answers('/shop', 200);
  const told = () =>
    world.cluster
      .all('Event')
      .map(({ message }) => message)
      .join('\n');
  await expect.poll(told, { timeout: 10_000 }).toMatch(/rules\[0\]\.newer.*no such field/);
  await expect.poll(told, { timeout: 10_000 }).toMatch(/rules\[0\]\.retry.*konghq.com\/retries/);
});
