// Searches for the objects that cost most to compile, to stage and to load. It needs no cluster, so it can try many.
import { setImmediate } from 'node:timers/promises';
import { Renderer } from '../../src/adapters/kong/render.ts';
import { nextStep } from '../../src/fallback/staging/index.ts';
import { keyOf } from '../../src/model/keys.ts';
import type { Plan, Profile } from '../../src/model/plan.ts';
import { readObject } from '../../src/streams/index.ts';
import { Dice } from '../../test/simulator/dice.ts';
import { CompileBench, entitiesOf, profileOf } from '../../test/support/compile.ts';
import { FOUNDATION, service } from '../../test/support/manifests.ts';
import { attackFor, bystanders, TENANT } from './hostile.ts';

const BACKENDS = [service('shop/web'), service(`${TENANT}/web`)];
const MEASURES = ['ms', 'entities', 'kib'] as const;

/** What the object of one seed adds. `ms` is its compile and its slowest step. */
export type Cost = { seed: number; kind: string; outcome: string } & Record<(typeof MEASURES)[number], number>;

export async function costsOf(seeds: number[], flavor: Profile['flavor'], routes: number): Promise<Cost[]> {
  const bench = new CompileBench({ profiles: [profileOf(flavor)], settings: { trustedNamespaces: ['default'] } });
  const renderer = new Renderer(bench.vault);
  const compile = (): Plan => bench.compile()[flavor]!;
  const sizeOf = (plan: Plan) => ({
    entities: entitiesOf(plan).length,
    kib: renderer.payloadOf(plan).rendering().bytes >> 10,
  });
  bench.apply(...FOUNDATION, ...bystanders(routes, 'default/edge'));

  const costs = [];
  for (const seed of seeds) {
    const { given = [], object } = attackFor(new Dice(seed), 'default/edge');
    bench.apply(...BACKENDS, ...given);
    let served = compile();
    const before = sizeOf(served);
    bench.accept();

    const began = performance.now();
    const wanted = bench.apply(object) && compile();
    const compileMs = performance.now() - began;
    let stepMs = 0;
    while (served !== wanted) {
      const since = performance.now();
      served = nextStep(served, wanted).plan;
      sizeOf(served);
      stepMs = Math.max(stepMs, performance.now() - since);
    }
    const after = sizeOf(wanted);
    const key = keyOf(readObject({ ...object, stringData: {}, config: {} }, bench.vault));
    costs.push({
      seed,
      kind: object.kind,
      outcome: bench.holds.get(key)?.state ?? 'served',
      ms: Math.round(compileMs + stepMs),
      entities: after.entities - before.entities,
      kib: after.kib - before.kib,
    });

    bench.remove(key, ...given.map((raw) => keyOf(readObject(raw, bench.vault)))).wait(60_000);
    compile();
    bench.vault.prune(new Set());
    await setImmediate();
  }
  return costs;
}

/** The worst few by each measure, the slowest of each kind, and the largest plugins, which only Kong can judge. */
export function worstOf(costs: Cost[], count: number): Cost[] {
  const by = (measure: (typeof MEASURES)[number]): Cost[] => costs.toSorted((a, b) => b[measure] - a[measure]);
  const slowest = new Map(
    by('ms')
      .toReversed()
      .map((cost) => [cost.kind, cost]),
  );
  const plugins = by('kib')
    .filter(({ kind }) => kind === 'KongPlugin')
    .slice(0, count);
  return [...new Set([...MEASURES.flatMap((measure) => by(measure).slice(0, count)), ...slowest.values(), ...plugins])];
}
