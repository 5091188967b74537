// Changes that move requests between routes of one host, under keyless traffic.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ingress } from '../../support/manifests.ts';
import { deployGateways, sleep, startController, usesRealKong } from '../harness/index.ts';
import type { Cluster, Controller, Gateways, KubeObject } from '../harness/index.ts';
import {
  addBackend,
  answers,
  applyForTest,
  flavorsAtScale,
  FULL_SIZE,
  plugin,
  printFigures,
  pushes,
  removeAfterTest,
  route,
  rule,
  served,
  settled,
  startProbing,
  startWebCluster,
  times,
  type Answer,
} from '../support/index.ts';

const AT_SCALE = usesRealKong || FULL_SIZE;
const OTHERS = AT_SCALE ? 1000 : 200;
const ROUNDS = AT_SCALE ? 6 : 2;
const BACKENDS = times(12, (index) => `moved-${index}`);

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startWebCluster();
  for (const name of BACKENDS) await addBackend(cluster, name);
  await cluster.api.createAll([
    plugin('auth', 'key-auth'),
    ...times(OTHERS, (index) => route(`route-${index}`, { hostnames: [`host-${index}.test`] })),
  ]);
});

describe.each(flavorsAtScale('expressions', 'traditional_compatible', 'traditional'))('under %s', (flavor) => {
  let gateways: Gateways;
  let controller: Controller;
  const start = () => startController(cluster, { args: ['--update-status=false'] });
  beforeAll(async () => {
    gateways = await deployGateways(cluster, { flavor });
    controller = await start();
    await gateways.waitReady();
  });
  afterAll(async () => {
    await controller.stop();
    await gateways.remove();
  });

  const on = (host: string) => ({ headers: { host } });
  const open = (host: string, ...more: object[]) => route(host, { hostnames: [host], rules: [rule('/'), ...more] });
  const admin = (host: string, name: string) =>
    route(`${host}-${name}`, { hostnames: [host], path: '/admin', plugins: 'auth' });

  async function given(host: string, objects: KubeObject[]): Promise<void> {
    await cluster.api.applyAll(objects);
    await served(gateways, '/admin', 401, on(host));
    await served(gateways, '/', 'web', on(host));
    await settled(controller, gateways);
  }

  async function expectGuarded(
    host: string,
    change: () => Promise<unknown>,
    alsoAllowed: Answer[] = [],
  ): Promise<void> {
    const probes = {
      guarded: { path: '/admin', ...on(host), allowed: [401, ...alsoAllowed] },
      open: { path: '/cart', ...on(host), allowed: ['web', ...alsoAllowed] },
    };
    const probing = startProbing(gateways, probes, 1);
    await change();
    await given(host, []);
    const findings = await probing.stop();
    printFigures(findings);
    expect(findings.wrong).toEqual({});
  }

  it('a guarded route is renamed while another push is under way', async () => {
    const host = `rename.${flavor.replace('_', '-')}`;
    await given(host, [open(host), admin(host, '0')]);
    await expectGuarded(host, async () => {
      for (let round = 1; round <= ROUNDS; round++) {
        await cluster.api.apply(route(`${host}-aside`, { path: `/aside-${round}` }));
        await sleep(50);
        await cluster.api.apply(admin(host, `${round}`));
        await cluster.api.deleteAll([admin(host, `${round - 1}`)]);
        await served(gateways, `/aside-${round}`, 'web');
        await settled(controller, gateways);
      }
    });
  });

  it('a guarded rule moves to a route of its own, and back', async () => {
    const host = `split.${flavor.replace('_', '-')}`;
    const both = open(host, rule('/admin', 'auth'));
    await given(host, [both]);
    await expectGuarded(host, async () => {
      for (let round = 0; round < ROUNDS / 2; round++) {
        await cluster.api.apply(admin(host, 'own'));
        await given(host, [open(host)]);
        await cluster.api.apply(both);
        await cluster.api.deleteAll([admin(host, 'own')]);
        await given(host, []);
      }
    });
  });

  it('a guarded Ingress and an open one around it are created together', async () => {
    for (let round = 0; round < ROUNDS; round++) {
      const host = `together-${round}.${flavor.replace('_', '-')}`;
      const create = async () => {
        const guarded = ingress(`${host}-admin`, {
          host,
          paths: { '/admin': 'web' },
          annotations: { plugins: 'auth' },
        });
        for (const one of [guarded, ingress(host, { host, paths: { '/': 'web' } })])
          await cluster.api.apply(one as KubeObject);
      };
      await expectGuarded(host, create, [404]);
    }
  });

  it('a guarded route is renamed and its rules shift while no controller runs', async () => {
    const host = `restart.${flavor.replace('_', '-')}`;
    await given(host, [open(host), admin(host, '0')]);
    await expectGuarded(host, async () => {
      await controller.stop();
      await cluster.api.deleteAll([admin(host, '0')]);
      await cluster.api.apply(route(host, { hostnames: [host], rules: [rule('/admin', 'auth'), rule('/')] }));
      controller = await start();
      await controller.waitReady();
    });
  });

  describe('under constant edits, a recent version serves within a few pushes', () => {
    /** Edits until `isServed`, and gives how many pushes that took. */
    async function pushesUntil(isServed: () => Promise<boolean>, everyMs: number, edit: (count: number) => KubeObject) {
      const [before = 0] = await pushes(controller, gateways);
      const pushed = async () => ((await pushes(controller, gateways))[0] ?? 0) - before;
      const done = new AbortController();
      const edits = (async () => {
        for (let count = 1; !done.signal.aborted; count++)
          await Promise.all([cluster.api.apply(edit(count)), sleep(everyMs)]);
      })();
      while (!(await isServed()) && (await pushed()) < 12) await sleep(20);
      const took = await pushed();
      done.abort();
      await edits;
      printFigures({ pushes: took });
      return took;
    }

    it('of a new route with a header filter', async () => {
      const edit = (count: number) => {
        const requestHeaderModifier = { set: [{ name: 'x-edit', value: `${count}` }] };
        return route('busy', {
          rules: [{ ...rule('/busy'), filters: [{ type: 'RequestHeaderModifier', requestHeaderModifier }] }],
        });
      };
      removeAfterTest(cluster, [edit(0)]);
      expect(
        await pushesUntil(async () => (await answers(gateways, '/busy')).includes('web'), 100, edit),
      ).toBeLessThanOrEqual(4);
    });

    it("of a live route's backend", async () => {
      await applyForTest(cluster, [route('live')]);
      await served(gateways, '/live', 'web');
      await settled(controller, gateways);
      const moved = async () => (await answers(gateways, '/live')).some((answer) => String(answer).startsWith('moved'));
      const took = await pushesUntil(moved, 300, (count) =>
        route('live', { backends: [BACKENDS[count % BACKENDS.length]!] }),
      );
      expect(took).toBeLessThanOrEqual(4);
    });
  });
});
