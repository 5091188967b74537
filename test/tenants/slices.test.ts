import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Compiler } from '../../src/machines/compiler.ts';
import { INSTANT_TIMING } from '../../src/sandbox/gateway/index.ts';
import { CompileBench, entitiesOf, profileOf } from '../support/compile.ts';
import { World } from '../support/daemon.ts';
import { consumerWithKey, ingress, plugin, route, times } from '../support/manifests.ts';
import { Registry } from '../translate/scene.ts';
import { admitting, BASE, reserving } from './platform.ts';

const TENANTS = ['red', 'blue', 'green'];
const OBJECTS = [
  ...BASE,
  reserving('red', 'h0.test'),
  ...TENANTS.flatMap((tenant) => [
    plugin(`${tenant}/auth`, 'key-auth'),
    ...consumerWithKey(`${tenant}/${tenant}`, tenant),
    ...times(60, (i) => route(`${tenant}/r${i}`, { hostnames: [`h${i}.test`], plugins: 'auth' })),
    ...times(60, (i) => ingress(`${tenant}/i${i}`, { host: `h${i}.test` })),
  ]),
];

describe.each(['expressions', 'traditional'] as const)('compiling in slices under %s', (flavor) => {
  it('comes to the same as in one step, also when objects change between slices', () => {
    const registry = new Registry();
    const objects = OBJECTS.map((object) => registry.admit(object));
    const changes = [admitting('red', 'blue'), reserving('blue', 'h1.test')].map((object) => registry.admit(object));
    const [whole, sliced] = times(2, () =>
      new CompileBench({ profiles: [profileOf(flavor)], settings: { trustedNamespaces: ['kong'] } }).apply(...objects),
    ) as [CompileBench, CompileBench];

    for (const change of changes) {
      sliced.compiler.deriveSlice(sliced.now);
      expect(sliced.compiler.graph.upToDate).toBe(false);
      sliced.apply(change);
    }
    while (!sliced.compiler.graph.upToDate) sliced.compiler.deriveSlice(sliced.now);

    const [expected, actual] = [whole.apply(...changes), sliced].map((bench) => entitiesOf(bench.compile()[flavor]!));
    expect(expected?.length).toBeGreaterThan(300);
    expect(JSON.stringify(actual)).toBe(JSON.stringify(expected));
    expect(sliced.verdicts).toEqual(whole.verdicts);
  });
});

it('the controller gives the event loop turns within a large compile, the first included', async () => {
  const world = new World();
  world.cluster.apply(OBJECTS);
  await world.addPod({ timing: INSTANT_TIMING });
  let turn = 0;
  let turning = setImmediate(function next() {
    turn++;
    turning = setImmediate(next);
  });
  onTestFinished(() => clearImmediate(turning));
  /** In which each slice ran that left work for another. */
  const turns: number[] = [];
  // oxlint-disable-next-line typescript/unbound-method
  const { deriveSlice } = Compiler.prototype;
  const spy = vi.spyOn(Compiler.prototype, 'deriveSlice').mockImplementation(function (this: Compiler, now) {
    deriveSlice.call(this, now);
    if (!this.graph.upToDate) turns.push(turn);
  });
  onTestFinished(() => spy.mockRestore());

  /** Two slices can fall between two of these counts: one as a turn ends, and one as the next begins. */
  function expectTurnsBetween(): void {
    const taken = turns.splice(0);
    expect(taken.length).toBeGreaterThan(2);
    expect(new Set(taken).size).toBeGreaterThanOrEqual(taken.length / 2);
  }

  await world.addReplica();
  await world.podsReady();
  expectTurnsBetween();

  world.cluster.apply(times(400, (i) => route(`red/new${i}`, { hostnames: [`new${i}.test`] })));
  await world.answers('/new399', 503, { host: 'new399.test' });
  expectTurnsBetween();
});
