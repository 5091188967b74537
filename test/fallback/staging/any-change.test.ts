// Random changes, with each state of each reload put to the embedded gateway's router.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderDocument } from '../../../src/adapters/kong/index.ts';
import { assemble } from '../../../src/fallback/staging/assemble.ts';
import { isShutCopy } from '../../../src/fallback/staging/copies.ts';
import { Outline } from '../../../src/fallback/staging/outline.ts';
import { Planner } from '../../../src/fallback/staging/planner.ts';
import { isSafeStep } from '../../../src/fallback/step-check.ts';
import type { Plan } from '../../../src/model/plan.ts';
import { loadConfig } from '../../../src/sandbox/gateway/config/load.ts';
import { withDefaults } from '../../../src/sandbox/gateway/options.ts';
import { buildRouter } from '../../../src/sandbox/gateway/router.ts';
import { anyObjects, RUNS, SEED } from './random-objects.ts';
import { planOf, spell, stepsBetween } from './support.ts';

const objects = anyObjects();

const REQUESTS = ['a.test', 'b.test', 'else'].flatMap((host) =>
  ['/', '/a', '/a/b/x', '/c'].flatMap((path) =>
    ['GET', 'POST'].map((method) => {
      return { protocol: 'http', method, host, serverPort: 8000, path, query: new Map(), headers: new Map() } as const;
    }),
  ),
);

function configOf(plan: Plan) {
  const verdict = loadConfig(
    renderDocument(plan, ({ $sealed }) => $sealed),
    withDefaults({ routerFlavor: plan.profile.flavor }),
  );
  expect(verdict.faults?.map(({ problems }) => problems) ?? verdict.kind).toBe('valid');
  return verdict.config;
}

/** For each request: nothing if it is refused, or else its guards and its upstream. */
function outcomes(flavor, routes, { plugins }) {
  const services = routes.flatMap(({ id, backend }) =>
    backend ? { ...backend, id: `of-${id}`, own: backend.id } : [],
  );
  const bound = routes.map((one) => ({ ...one, service: one.backend && { id: `of-${one.id}` } }));
  const find = buildRouter({ routes: bound, services }, flavor);
  return REQUESTS.map((request) => {
    const { route, service } = find(request) ?? {};
    if (!service) return undefined;
    const on = (id) => plugins.filter((one) => (one.route ?? one.service)?.id === id);
    const running = new Map([...on(undefined), ...on(service.own), ...on(route.id)].map((one) => [one.name, one]));
    const guards = [...running.values()].filter((one) => one.name.endsWith('-auth'));
    return { guards: guards.map((one) => JSON.stringify([one.name, one.config])), upstream: service.host };
  });
}

const routesOf = ({ routes, services }) =>
  routes
    .map((one) => ({ ...one, backend: services.find(({ id }) => id === one.service?.id) }))
    .filter(({ backend }) => backend?.enabled !== false);

/** What a worker answers after each edit of its router, in a few orders, and once it has swapped its plugins. */
function* reload(from: Plan, to: Plan) {
  const [{ flavor }, before, after] = [to.profile, configOf(from), configOf(to)];
  const [old, next] = [routesOf(before), routesOf(after)];
  const edited = next.filter((one) => !old.some((other) => JSON.stringify(other) === JSON.stringify(one)));
  const removed = old.filter(({ id }) => !next.some((one) => one.id === id));
  const orders = (all) => fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed: 1, numRuns: 2 });
  for (const [i, edits] of orders(edited).entries()) {
    const router = new Map(old.map((one) => [one.id, one]));
    for (const one of edits) yield outcomes(flavor, [...router.set(one.id, one).values()], before);
    for (const { id } of orders(removed)[i]) yield router.delete(id) && outcomes(flavor, [...router.values()], before);
  }
  yield outcomes(flavor, next, after);
}

/** The requests that some state on the way lets past a guard, and those that it takes from an upstream they keep. */
function faultsOf(plans: Plan[]) {
  const [before, after] = [plans[0], plans.at(-1)].map((plan) => {
    const config = configOf(plan);
    return outcomes(plan.profile.flavor, routesOf(config), config);
  });
  const faults = { opened: new Set(), failed: new Set() };
  for (const [i, plan] of plans.slice(1).entries()) {
    for (const state of reload(plans[i], plan)) {
      for (const [j, got] of state.entries()) {
        const meets = (side) => side[j]?.guards.every((one) => got.guards.includes(one));
        const request = `${REQUESTS[j].method} ${REQUESTS[j].host}${REQUESTS[j].path} in push ${i + 1}`;
        if (got && !meets(before) && !meets(after)) faults.opened.add(request);
        if (!got && before[j] && after[j]) faults.failed.add(request);
      }
    }
  }
  return { opened: [...faults.opened], failed: [...faults.failed] };
}

const closesAny = (plans: Plan[]) => plans.some((plan) => [...new Outline(plan).routes.values()].some(isShutCopy));

describe.each(['expressions', 'traditional_compatible'] as const)('under %s', (flavor) => {
  const changes = fc
    .tuple(objects, objects, objects)
    .map(([kept, before, after]) => [before, after].map((side) => [...kept, ...side]));
  const forAnyChange = (test: (from: Plan, to: Plan) => void) =>
    fc.assert(
      fc.property(changes, ([before, after]) => test(planOf(before, flavor), planOf(after, flavor))),
      { seed: SEED, numRuns: RUNS },
    );

  it('no request passes a guard, and none fails that is served before and after, unless the plan says so', () => {
    let closed = 0;
    forAnyChange((from, to) => {
      const plans = [from, ...stepsBetween(from, to)];
      const closes = closesAny(plans);
      closed += Number(closes);
      const { opened, failed } = faultsOf(plans);
      expect([opened, closes ? [] : failed], plans.map(spell).join('\n\n')).toEqual([[], []]);
    });
    // Only routes with several ranks can depend on each other, and under `expressions` a route has one.
    expect(closed).toBeLessThanOrEqual(flavor === 'expressions' ? 0 : RUNS / 50);
  });

  it('a plan that turns to another goal on its way closes nothing either', () => {
    const turns = fc.array(fc.tuple(objects, fc.integer({ min: 1, max: 3 })), { minLength: 2, maxLength: 3 });
    let closed = 0;
    const run = (kept, before, goals): void => {
      const plans = [planOf([...kept, ...before], flavor)];
      for (const [i, [side, steps]] of goals.entries()) {
        const way = stepsBetween(plans.at(-1)!, planOf([...kept, ...side], flavor));
        plans.push(...way.slice(0, i === goals.length - 1 ? Infinity : steps));
      }
      closed += Number(closesAny(plans));
      if (flavor === 'expressions') expect(closed, plans.map(spell).join('\n\n')).toBe(0);
    };
    fc.assert(fc.property(objects, objects, turns, run), { seed: SEED, numRuns: RUNS });
    expect(closed).toBeLessThanOrEqual(RUNS / 50);
  });

  it('closing the matches that move is safe, and the check agrees', () => {
    forAnyChange((from, to) => {
      const close = (at: Plan) => {
        const sides = [new Outline(at), new Outline(to)] as const;
        return assemble([...new Planner(...sides).drafts()].at(-1)!, ...sides).plan;
      };
      const [shut, behind] = [close(from), close(close(from))];
      expect([isSafeStep(from, shut, to), isSafeStep(shut, behind, to)]).toEqual([true, true]);
      expect(faultsOf([from, shut, behind, ...stepsBetween(behind, to)]).opened).toEqual([]);
    });
  });

  it('the check refuses each single push that lets a request past a guard', () => {
    let unsafe = 0;
    forAnyChange((from, to) => {
      if (faultsOf([from, to]).opened.length === 0) return;
      unsafe++;
      expect(isSafeStep(from, to, to)).toBe(false);
    });
    expect(unsafe).toBeGreaterThan(RUNS / 8);
  });
});
