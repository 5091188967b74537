// Searches for the objects that cost the controller and Kong most. Usage: tsx bench/tenants/search.ts FIRST COUNT [FLAVOR]
import { Renderer } from '../../src/adapters/kong/render.ts';
import { nextStep } from '../../src/fallback/staging/index.ts';
import { keyOf } from '../../src/model/keys.ts';
import type { Plan } from '../../src/model/plan.ts';
import { ROUTER_FLAVORS } from '../../src/sandbox/gateway/options.ts';
import { readObject } from '../../src/streams/index.ts';
import { Dice } from '../../test/simulator/dice.ts';
import { CompileBench, entitiesOf, profileOf } from '../../test/support/compile.ts';
import { FOUNDATION, service } from '../../test/support/manifests.ts';
import { attackFor, bystanders, TENANT } from './hostile.ts';

const [first = 1, count = 200] = process.argv.slice(2, 4).map(Number);
const BYSTANDERS = 500;
const SHOWN = 6;
const BACKENDS = [service('shop/web'), service(`${TENANT}/web`)];

for (const flavor of ROUTER_FLAVORS.filter((one) => (process.argv[4] ?? one) === one)) {
  const bench = new CompileBench({ profiles: [profileOf(flavor)], settings: { trustedNamespaces: ['default'] } });
  const renderer = new Renderer(bench.vault);
  const compile = (): Plan => bench.compile()[flavor]!;
  const sizeOf = (plan: Plan) => ({
    entities: entitiesOf(plan).length,
    kib: renderer.payloadOf(plan).rendering().bytes >> 10,
  });
  bench.apply(...FOUNDATION, ...bystanders(BYSTANDERS, 'default/edge'));

  const results = [];
  for (let seed = first; seed < first + count; seed++) {
    const { given = [], object } = attackFor(new Dice(seed), 'default/edge');
    process.title = `search ${seed}`;
    bench.apply(...BACKENDS, ...given);
    let served = compile();
    const before = sizeOf(served);
    bench.accept();

    const began = performance.now();
    const wanted = bench.apply(object) && compile();
    const compileMs = Math.round(performance.now() - began);
    let [pushes, stepMs] = [0, 0];
    for (; served !== wanted; pushes++) {
      const since = performance.now();
      served = nextStep(served, wanted).plan;
      sizeOf(served);
      stepMs = Math.max(stepMs, Math.round(performance.now() - since));
    }
    const after = sizeOf(wanted);
    const key = keyOf(readObject({ ...object, stringData: {}, config: {} }, bench.vault));
    const outcome = bench.holds.get(key)?.state ?? 'served';
    results.push({
      seed,
      kind: object.kind,
      outcome,
      ms: compileMs + stepMs,
      stepMs,
      pushes,
      entities: after.entities - before.entities,
      kib: after.kib - before.kib,
    });
    if (compileMs + stepMs > 1500) console.log(flavor, JSON.stringify(results.at(-1)));

    bench.remove(key, ...given.map((raw) => keyOf(readObject(raw, bench.vault)))).wait(60_000);
    compile();
    bench.vault.sweep(new Set());
  }

  const worst = (['ms', 'entities', 'kib'] as const).flatMap((by) =>
    results.toSorted((a, b) => b[by] - a[by]).slice(0, SHOWN),
  );
  console.log(`${flavor}: the worst of ${count}. Peak memory so far: ${process.resourceUsage().maxRSS >> 10} MB`);
  console.table([...new Set(worst)]);
}
