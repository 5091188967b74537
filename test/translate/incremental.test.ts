import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { Kind } from '../../src/model/kinds.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { keyOfRaw } from '../../src/streams/metadata.ts';
import { Vault } from '../../src/streams/index.ts';
import { makeCertificate } from '../support/certificates.ts';
import { CompileBench, entitiesOf, profileOf } from '../support/compile.ts';
import { expectSound, Registry } from './scene.ts';
import { universe } from './universe.ts';

const pairs = await Promise.all(['x.test', 'z.test'].map((name) => makeCertificate({ names: [name] })));
const kinds = universe(pairs);
const anyObject = fc.oneof(...kinds);
const start = fc.tuple(...kinds, ...kinds, ...kinds);
const changes = fc.array(fc.record({ manifest: anyObject, remove: fc.constantFrom(false, false, true) }), {
  minLength: 15,
  maxLength: 30,
});
const RUNS = { seed: 4, endOnFailure: true, numRuns: Number(process.env['PROPERTY_RUNS'] ?? 40) };

const keyOf = (manifest: RawObject): ObjectKey => keyOfRaw(manifest.kind as Kind, manifest);

/** Each has a vault key of its own, as each replica does. Without a settle time, only the global plugins in effect depend on history. */
function newBench(vaultKey: number, settleMs = 0): CompileBench {
  const profiles = [profileOf('expressions'), profileOf('traditional')];
  return new CompileBench({ profiles, settings: { settleMs }, vault: new Vault(new Uint8Array(32).fill(vaultKey)) });
}

function outputOf(bench: CompileBench) {
  const plans = Object.values(bench.compile());
  const filled = (value: unknown) =>
    JSON.stringify(value, (_, child) => (child?.$sealed ? bench.vault.open({ $sealed: child.$sealed }) : child));
  return {
    plans: plans.map((plan) => filled([plan.config.flat(), plan.targets.flat()])),
    verdicts: bench.verdicts,
    holds: bench.holds,
  };
}

test('after any changes, the output is that of translating from scratch in any order', () => {
  const sections = new Set<string>();
  fc.assert(
    fc.property(start, changes, fc.infiniteStream(fc.nat()), (first, later, random) => {
      const registry = new Registry();
      const live = newBench(1);
      const objects = new Map<ObjectKey, RawObject>();
      for (const [index, { manifest, remove }] of [
        ...first.map((each) => ({ manifest: each, remove: false })),
        ...later,
      ].entries()) {
        const admitted = registry.admit(manifest);
        if (remove) objects.delete(keyOf(admitted));
        else objects.set(keyOf(admitted), admitted);
        if (remove) live.remove(keyOf(admitted));
        else live.apply(admitted);
        if (index >= first.length || index % 5 === 0) live.compile();
      }

      const shuffled = [...objects.values()]
        .map((manifest) => ({ manifest, rank: random.next().value as number }))
        .sort((a, b) => a.rank - b.rank);
      const fresh = newBench(2).apply(...shuffled.map(({ manifest }) => manifest));
      // The ledger carries these over a restart, since a global guard outlasts the default IngressClass.
      for (const [key, value] of live.compiler.ledger.globals.entries()) fresh.compiler.ledger.globals.set(key, value);
      expect(outputOf(live)).toEqual(outputOf(fresh));
      // Nothing is kept for objects that have gone.
      expect(live.compiler.graph.cellCount).toBeLessThanOrEqual(fresh.compiler.graph.cellCount);
      for (const { section } of Object.values(live.compile()).flatMap(entitiesOf)) sections.add(section);
    }),
    RUNS,
  );
  expect([...sections]).toEqual(
    expect.arrayContaining(['routes', 'targets', 'snis', 'keyauth_credentials', 'plugins']),
  );
});

test('with earlier versions retained, no configuration has a duplicate or a dangling reference', () => {
  const states = new Set<string>();
  fc.assert(
    fc.property(start, changes, (first, later) => {
      const registry = new Registry();
      const bench = newBench(1, 30_000).apply(...first.map((manifest) => registry.admit(manifest)));
      bench.compile();
      for (const { manifest, remove } of later) {
        bench.accept().wait(10_000);
        if (remove) bench.remove(keyOf(manifest));
        else bench.apply(registry.admit(manifest));
        Object.values(bench.compile()).forEach(expectSound);
        const holds = [...bench.holds.values()];
        expect(
          holds.flatMap(({ faults }) => faults).filter(({ message }) => message.includes('could not be translated')),
        ).toEqual([]);
        for (const { state } of holds) states.add(state);
      }
    }),
    RUNS,
  );
  expect(states).toEqual(new Set(['retained', 'closed', 'waiting']));
});
