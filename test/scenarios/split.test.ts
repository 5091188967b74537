// Two installations in one cluster, each with a gateway, a Lease and a ledger of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import type { GivenFlags } from '../../src/cli/flags/index.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { request, until, World } from '../support/daemon.ts';
import { clusterPlugin, consumer, gateway, GATEWAY_CLASS, plugin, route, secret } from '../support/manifests.ts';

const TEAMS = ['red', 'blue'] as const;
type Team = (typeof TEAMS)[number];

interface Split {
  flags: (team: Team) => GivenFlags;
  className: (team: Team) => string;
}

const SPLITS: Record<string, Split> = {
  class: { flags: (team) => ({ 'gateway-api-controller-name': `example.test/${team}` }), className: (team) => team },
  Gateway: { flags: (team) => ({ 'gateway-to-reconcile': `${team}/edge` }), className: () => 'kong' },
  namespace: { flags: (team) => ({ 'watch-namespace': team }), className: () => 'kong' },
};

function ofClass(team: Team, object: RawObject): RawObject {
  return { ...object, metadata: { ...object.metadata, annotations: { 'kubernetes.io/ingress.class': team } } };
}

function objectsOf(team: Team, className: string): RawObject[] {
  const controllerName = className === team ? `example.test/${team}` : 'konghq.com/kic-gateway-controller';
  const edge: any = gateway();
  const global = clusterPlugin(team, 'correlation-id', { config: { header_name: team } }, true);
  return [
    { ...GATEWAY_CLASS, metadata: { ...GATEWAY_CLASS.metadata, name: className }, spec: { controllerName } },
    { ...edge, metadata: { namespace: team, name: 'edge' }, spec: { ...edge.spec, gatewayClassName: className } },
    plugin(`${team}/auth`, 'key-auth'),
    secret(`${team}/${team}-key`, { key: team }, 'key-auth'),
    ofClass(team, consumer(`${team}/${team}`)),
    ofClass(team, global),
    route(`${team}/${team}`, { parent: `${team}/edge`, plugins: 'auth' }),
    plugin(`${team}/broken`, 'rate-limiting', { config: { minute: 'soon' } }),
    route(`${team}/closed`, { parent: `${team}/edge`, plugins: 'broken' }),
  ];
}

async function startBoth({ flags, className }: Split, shared: RawObject[] = []) {
  const world = new World();
  world.cluster.apply([...TEAMS.flatMap((team) => objectsOf(team, className(team))), ...shared]);
  const start = async (team: Team) => {
    await world.addBackend('web', team);
    const { adminUrl, proxyUrl } = await world.addGateway();
    const own = {
      'kong-admin-url': adminUrl,
      'election-id': team,
      'ingress-class': team,
      'trusted-namespaces': team,
      ...flags(team),
    };
    const replica = await world.addReplica({ flags: own });
    const status = async (path: string, apikey = '') => (await request(proxyUrl + path, { apikey })).status;
    await until(`${team} to serve`, async () => (await status(`/${team}`, team)) === 200);
    return { replica, status };
  };
  const [red, blue] = [await start('red'), await start('blue')];

  const writes = () => world.cluster.writes.filter(({ resource }) => resource !== 'Lease');
  // Installations that undo each other's writes never get here.
  await until('the writes to end', async () => {
    const { length } = writes();
    await sleep(1200);
    return writes().length === length && world.replicas.every((one) => one.fleet().statusBacklog === 0);
  });
  return { world, red, blue };
}

describe('two installations', () => {
  it.each(Object.entries(SPLITS))('that are split by %s keep to their own', async (_, split) => {
    const { world, ...both } = await startBoth(split);
    for (const [team, other] of [TEAMS, TEAMS.toReversed()] as [Team, Team][]) {
      const { replica, status } = both[team];
      expect(await status(`/${other}`, other)).toBe(404);
      expect(await status(`/${team}`, other)).toBe(401);
      expect(await status('/closed')).toBe(500);
      expect(replica.view().leadership.leading).toBe(true);

      const written = world.cluster.writes.filter(({ client }) => client === replica.name);
      expect(written.map(({ resource }) => resource)).toEqual(
        expect.arrayContaining(['Lease', 'ConfigMap', 'Gateway', 'HTTPRoute', 'KongConsumer', 'Event']),
      );
      expect(written.filter((write) => new RegExp(`\\b${other}\\b`).test(JSON.stringify(write)))).toEqual([]);
    }
  });

  it.each(['class', 'Gateway'])('split by %s each keep their entry on a route of both', async (by) => {
    const both: any = route('red/both', { plugins: 'auth' });
    both.spec.parentRefs = TEAMS.map((namespace) => ({ namespace, name: 'edge' }));
    const { world, red, blue } = await startBoth(SPLITS[by]!, [both]);
    expect([await red.status('/both', 'red'), await blue.status('/both', 'blue')]).toEqual([200, 200]);

    const programmedOn = () =>
      (world.cluster.read('HTTPRoute', 'red', 'both') as any).status.parents
        .filter(({ conditions }: any) => conditions.some((one: any) => one.type + one.status === 'ProgrammedTrue'))
        .map(({ parentRef }: any) => parentRef.namespace);
    expect(programmedOn().sort()).toEqual(['blue', 'red']);
    world.cluster.apply({ ...both, spec: { ...both.spec, parentRefs: both.spec.parentRefs.slice(1) } });
    await expect.poll(programmedOn, { timeout: 30_000 }).toEqual(['blue']);
  });
});
