import { describe, expect, it } from 'vitest';
import { Bench } from './bench.ts';
import { fault, gateway, GATEWAY, held, no, node, plugin, route, ROUTE, routeKey, SOUND, yes } from './fixtures.ts';

const BROKEN = [...SOUND, no('Programmed', 'TranslationError')];

describe('Programmed', () => {
  it('turns True once every node has confirmed the revision, and stays so as nodes come and go', () => {
    const bench = new Bench();
    bench.report(route());
    bench.fleet(node('a', 1), node('b', 0));
    bench.run();
    expect(bench.programmed()).toMatchObject({ status: 'Unknown', reason: 'Unknown' });

    bench.fleet(node('a', 1), node('b', 2));
    bench.run();
    expect(bench.programmed()).toMatchObject({ status: 'True', reason: 'ConfiguredInGateway', observedGeneration: 1 });

    for (const nodes of [[], [node('c', undefined, { trouble: 'refused' })]]) {
      bench.fleet(...nodes);
      bench.run();
    }
    expect(bench.writes).toHaveLength(2);
  });

  it('waits for a route that a staged push withholds', () => {
    const bench = new Bench();
    bench.report(route(), route({ key: routeKey(1) }));
    bench.fleet(node('a', 1, { withheld: [ROUTE] }));
    bench.run();
    expect([bench.programmed()?.status, bench.programmed(routeKey(1))?.status]).toEqual(['Unknown', 'True']);
  });

  it('waits anew for each generation', () => {
    const bench = new Bench();
    bench.serve(route());
    bench.api.apply(ROUTE);
    bench.report(route({ generation: 2 }));
    bench.run();
    expect(bench.programmed()).toMatchObject({ status: 'Unknown', observedGeneration: 2 });
  });

  it('is not earned by a revision that held another verdict', () => {
    const bench = new Bench();
    bench.report(route({ conditions: [yes('Accepted'), no('ResolvedRefs', 'BackendNotFound')] }));
    bench.report(route());
    bench.fleet(node('a', 1));
    bench.run();
    expect(bench.programmed()?.status).toBe('Unknown');
  });

  it('is earned by a Gateway whose count of routes is always ahead of the fleet', () => {
    const bench = new Bench();
    bench.report(gateway());
    bench.report(gateway({ attachedRoutes: 1 }));
    bench.fleet(node('a', 1));
    bench.run();
    expect(bench.programmed(GATEWAY)).toMatchObject({ status: 'True', reason: 'Programmed' });
    expect(bench.api.status(GATEWAY).listeners[0].conditions[1]).toMatchObject({ type: 'Programmed', status: 'True' });
  });

  it('says that there is no node, or names one in trouble, in words that hold still', () => {
    const bench = new Bench();
    bench.report(route());
    bench.run();
    expect(bench.programmed()?.message).toBe('No Kong node is taking traffic.');
    for (const trouble of ['timed out', undefined, 'refused']) {
      bench.fleet(node('b', 0, { trouble }), node('a', trouble ? 0 : 1));
      bench.run();
    }
    expect(bench.programmed()?.message).toBe('Waiting for Kong node b, which is behind.');
    expect(bench.writes).toHaveLength(2);
  });

  it('is left off a parent that does not accept the route', () => {
    const bench = new Bench();
    bench.serve(route({ conditions: [no('Accepted', 'NoMatchingParent')] }));
    expect(bench.conditions().map(({ type }) => type)).toEqual(['Accepted']);
  });

  it.each([
    ['has no address', gateway({ addresses: [] }), 'AddressNotAssigned'],
    ['is refused', gateway({ conditions: [no('Accepted', 'ListenersNotValid')] }), 'Invalid'],
    [
      'translation spoke for',
      gateway({ addresses: [], conditions: [no('Programmed', 'AddressNotUsable')] }),
      'AddressNotUsable',
    ],
  ])('is False on a Gateway that %s', (_, verdict, reason) => {
    const bench = new Bench();
    bench.serve(verdict);
    expect(bench.programmed(GATEWAY)).toMatchObject({ status: 'False', reason });
  });

  it('survives a restart with an empty fleet, without a write', () => {
    const first = new Bench();
    first.serve(route(), gateway(), plugin());
    const second = new Bench({}, first.api);
    second.report(route(), gateway(), plugin());
    second.run();
    expect(first.writes).toHaveLength(3);
    expect(second.writes).toEqual([]);
  });

  it('does not trust a stored True once the verdict has said False', () => {
    const bench = new Bench();
    bench.serve(route());
    bench.report(route({ conditions: BROKEN }));
    bench.report(route());
    bench.run();
    expect(bench.programmed()?.status).toBe('Unknown');
  });

  it('does not trust its own True that was in flight when the verdict said False', () => {
    const bench = new Bench();
    bench.report(route());
    bench.fleet(node('a', 1));
    const [write] = bench.reporter.take(bench.now);
    bench.report(route({ conditions: BROKEN }));
    bench.report(route());
    bench.perform(write!);
    bench.run();
    expect(bench.programmed()?.status).toBe('Unknown');
  });

  it('is taken from the leader by a standby, which then has nothing to write', () => {
    const leader = new Bench();
    const standby = new Bench({}, leader.api);
    for (const conditions of [SOUND, BROKEN, SOUND]) {
      standby.report(route({ conditions }));
      leader.serve(route({ conditions }));
      standby.watch();
    }
    standby.run();
    expect(standby.writes).toEqual([]);
  });

  it('is given up by a standby when the leader withdraws it', () => {
    const leader = new Bench();
    const standby = new Bench({}, leader.api);
    standby.report(route());
    leader.serve(route());
    standby.watch();
    leader.serve(route({ conditions: BROKEN }));
    standby.run();
    expect(standby.programmed()?.status).toBe('Unknown');
    standby.fleet(node('kong-a', 1));
    standby.run();
    expect(standby.programmed()?.status).toBe('True');
  });

  it('is earned again if a node loses its configuration before it is written, and stays once it is', () => {
    const bench = new Bench();
    bench.report(route());
    for (const revision of [1, undefined]) bench.fleet(node('kong-a', revision));
    bench.run();
    expect(bench.programmed()?.status).toBe('Unknown');
    for (const revision of [1, undefined]) {
      bench.fleet(node('kong-a', revision));
      bench.run();
      expect(bench.programmed()?.status).toBe('True');
    }
  });

  it('is not earned by a trial that leaves the object out', () => {
    const bench = new Bench();
    bench.report(route());
    bench.serve(held(route({ conditions: BROKEN }), 'waiting', fault('deferred')));
    expect(bench.writes).toEqual([]);
    bench.report(route());
    bench.run();
    expect(bench.programmed()?.status).toBe('Unknown');
  });

  it('is not earned by a route that is made anew from a revision that was compiled without it', () => {
    const bench = new Bench();
    bench.serve(route());
    bench.api.delete(ROUTE);
    bench.api.apply(ROUTE);
    bench.serve();
    expect(bench.conditions()).toEqual([]);
    bench.report(route());
    bench.run();
    expect(bench.programmed()?.status).toBe('Unknown');
  });

  it('is not earned by a route that is made anew from a late finding on the one before', () => {
    const bench = new Bench();
    bench.report(route({ conditions: BROKEN }));
    const { uid } = bench.api.object(ROUTE)!;
    bench.api.delete(ROUTE);
    bench.api.apply(ROUTE);
    bench.serve({ ...route(), uid });
    expect(bench.conditions()).toEqual([]);
    bench.report({ ...route(), uid: bench.api.object(ROUTE)!.uid });
    bench.run();
    expect(bench.programmed()?.status).toBe('Unknown');
  });
});
