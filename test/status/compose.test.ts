import { describe, expect, it } from 'vitest';
import { Bench } from './bench.ts';
import {
  CONTROLLER,
  entry,
  fault,
  finding,
  gateway,
  GATEWAY,
  held,
  no,
  nothing,
  parent,
  plugin,
  PLUGIN,
  route,
  ROUTE,
  stored,
  yes,
  SETTINGS,
} from './fixtures.ts';

const types = (conditions: Record<string, any>[]) => conditions.map(({ type }) => type);

describe('conditions', () => {
  it('move their time only with their status, and always name a generation', () => {
    const bench = new Bench();
    const conditions = [stored(yes('Accepted')), stored(yes('ResolvedRefs'))];
    bench.api.apply(ROUTE, { generation: 2 }, { parents: [entry(parent(), CONTROLLER, conditions)] });
    const retained = { ...yes('Accepted'), message: 'reworded', observedGeneration: 1 };
    bench.serve(route({ generation: 2, conditions: [retained, no('ResolvedRefs', 'RefNotPermitted')] }));
    expect(bench.conditions()).toMatchObject([
      { message: 'reworded', observedGeneration: 1, lastTransitionTime: '2020-01-01T00:00:00Z' },
      { status: 'False', observedGeneration: 2, lastTransitionTime: '2030-01-01T00:00:00Z' },
      { type: 'Programmed', observedGeneration: 2 },
    ]);
  });

  it('are not written over a newer generation', () => {
    const bench = new Bench();
    bench.api.apply(ROUTE, {}, { parents: [entry(parent(), 'example.com/other', [stored(yes('Accepted'), 2)])] });
    bench.serve(route());
    expect(bench.writes).toEqual([]);
    bench.api.apply(ROUTE);
    bench.serve(route({ generation: 2 }));
    expect(bench.writes).toHaveLength(1);
  });

  it("keep others' types and fields in place, and lose our negative and obsolete ones", () => {
    const bench = new Bench();
    const conditions = ['Scheduled', 'example.com/Dns', 'Accepted', 'InsecureFrontendValidationMode', 'Accepted'];
    bench.api.apply(GATEWAY, {}, { attachedListenerSets: 0, conditions: conditions.map((type) => stored(yes(type))) });
    bench.serve(gateway({ listeners: ['http', 'old'] }));
    bench.serve(gateway());
    expect(types(bench.conditions(GATEWAY))).toEqual(['example.com/Dns', 'Accepted', 'Programmed']);
    expect(bench.api.status(GATEWAY)).toMatchObject({ attachedListenerSets: 0, listeners: [{ name: 'http' }] });
  });

  it('fit into 8, the most important first, with messages cut between characters', () => {
    const bench = new Bench();
    const others = Array.from({ length: 6 }, (_, i) => stored(yes(`example.com/C${i}`)));
    bench.api.apply(ROUTE, {}, { parents: [entry(parent(), CONTROLLER, others)] });
    bench.serve(route({ conditions: [yes('ResolvedRefs'), { ...yes('Accepted'), message: '😀'.repeat(20_000) }] }));
    expect(types(bench.conditions())).toEqual([...types(others), 'Accepted', 'Programmed']);
    expect(bench.conditions()[6]?.message).toBe(`${'😀'.repeat(8_191)}...`);
  });

  it('replace a stored status of the wrong shape', () => {
    const bench = new Bench();
    bench.api.apply(GATEWAY, {}, { conditions: 'ready', listeners: [null, 3, { name: 'http', conditions: {} }] });
    bench.serve(gateway());
    expect(types(bench.conditions(GATEWAY))).toEqual(['Accepted', 'Programmed']);
  });

  it('list features by name, and are written once where the CRD prunes them', () => {
    const key = 'GatewayClass//kong';
    const bench = new Bench();
    bench.api.pruned = ['supportedFeatures'];
    bench.serve(
      finding(key, { shape: 'class', conditions: [yes('Accepted')], supportedFeatures: ['HTTPRoute', 'Gateway'] }),
    );
    expect(bench.writes).toMatchObject([
      { status: { supportedFeatures: [{ name: 'Gateway' }, { name: 'HTTPRoute' }] } },
    ]);
  });

  it('are left alone while an object is held with no verdict', () => {
    const bench = new Bench();
    bench.serve(gateway(), route());
    bench.serve(held(nothing(ROUTE), 'waiting', fault('invalid')));
    expect(bench.conditions()[0]).toMatchObject({ type: 'Accepted', status: 'True' });
  });
});

describe('parents', () => {
  it("keep others' entries in place, and have one of ours for each parentRef however it is spelt", () => {
    const bench = new Bench();
    const foreign = entry(parent(), 'example.com/other');
    bench.api.apply(ROUTE, {}, { parents: [entry({ name: 'edge', namespace: 'shop' }), foreign, entry(parent())] });
    bench.serve(route({ refs: [parent('edge', { sectionName: 'tls' }), parent()] }));
    const { parents } = bench.api.status(ROUTE);
    expect(parents.map(({ parentRef }: any) => parentRef)).toEqual([
      parent(),
      parent(),
      parent('edge', { sectionName: 'tls' }),
    ]);
    expect(parents[1]).toEqual(foreign);
    expect(bench.writes).toHaveLength(1);
  });

  it('stop at 32', () => {
    const bench = new Bench();
    const foreign = Array.from({ length: 31 }, (_, i) => entry(parent(`g${i}`), 'example.com/other'));
    bench.api.apply(ROUTE, {}, { parents: foreign });
    bench.serve(route({ refs: [parent('a'), parent('b')] }));
    expect(bench.api.status(ROUTE).parents).toMatchObject([...foreign, { parentRef: parent('a') }]);
  });

  const elsewhere = { onlyGateway: 'shop/other' };
  const far = parent('edge', { namespace: 'far' });
  it.each([
    { when: 'its Gateway is ours', exists: true, ours: true, left: 0 },
    { when: "its Gateway is another installation's", exists: true, settings: elsewhere, left: 1 },
    { when: 'its Gateway went to another controller', exists: true, left: 0 },
    { when: 'the route no longer names it', exists: true, spec: { parentRefs: [] }, settings: elsewhere, left: 0 },
    {
      when: 'the route cannot be read',
      exists: true,
      spec: { parentRefs: [], defect: 'bad' },
      settings: elsewhere,
      left: 1,
    },
    { when: 'its Gateway is gone', left: 0 },
    { when: 'its namespace is not watched', ref: far, settings: { namespaces: ['shop'] }, left: 1 },
    { when: 'we serve only another Gateway', settings: elsewhere, left: 1 },
  ])(
    'have $left of an unjudged entry with our name left when $when',
    ({ exists, ours, ref = parent(), spec, settings, left }) => {
      const bench = new Bench(settings);
      if (exists) bench.api.apply(GATEWAY);
      bench.api.apply(ROUTE, { parentRefs: [ref], ...spec }, { parents: [entry(ref)] });
      bench.serve(...(ours ? [gateway()] : []));
      expect(bench.api.status(ROUTE).parents).toHaveLength(left);
    },
  );

  it.each([
    { fleet: 'dedicated', left: 1 },
    { fleet: 'shared', left: 0 },
  ])('have $left of an unjudged entry left for a ListenerSet whose Gateway has a $fleet fleet', ({ fleet, left }) => {
    const bench = new Bench();
    const ref = parent('set', { kind: 'ListenerSet' });
    const annotations = { 'lockstep.internal/fleet': fleet };
    bench.api.apply('GatewayClass//kong', { controllerName: SETTINGS.controllerName, annotations });
    bench.api.apply(GATEWAY, { gatewayClassName: 'kong' });
    bench.api.apply('ListenerSet/shop/set', { parentRef: parent() });
    bench.api.apply(ROUTE, { parentRefs: [ref] }, { parents: [entry(ref)] });
    bench.serve();
    expect(bench.api.status(ROUTE).parents).toHaveLength(left);
  });

  it.each([
    ['is deleted', (bench: Bench) => bench.api.delete(GATEWAY)],
    ['becomes ours', (bench: Bench) => void bench.report(gateway())],
  ])('lose such an entry when its Gateway later %s', (_, change) => {
    const bench = new Bench();
    bench.api.apply(GATEWAY);
    bench.api.apply(ROUTE, {}, { parents: [entry(parent())] });
    bench.serve();
    change(bench);
    bench.run();
    expect(bench.api.status(ROUTE).parents).toEqual([]);
  });
});

describe('a KongPlugin that two installations share', () => {
  function settle(...benches: Bench[]): number {
    for (let round = 0; round < 10; round++) for (const bench of benches) bench.run();
    return benches.flatMap(({ writes }) => writes.splice(0)).length;
  }

  it('shows the failure of either, and then rests', () => {
    const ours = new Bench();
    const theirs = new Bench({ publishService: 'other/proxy' }, ours.api);
    ours.serve(plugin());
    theirs.serve(plugin(no('Programmed', 'Invalid', 'not installed')));
    expect(settle(ours, theirs)).toBe(2);
    expect(ours.programmed(PLUGIN)).toMatchObject({
      status: 'False',
      message: expect.stringContaining('not installed'),
    });

    theirs.serve(nothing(PLUGIN));
    expect(settle(ours, theirs)).toBe(2);
    expect(ours.programmed(PLUGIN)?.status).toBe('True');
  });

  it("does not make one take the other's True for its own", () => {
    const theirs = new Bench({ ingressClass: 'internal' });
    theirs.serve(plugin());
    const ours = new Bench({}, theirs.api);
    ours.report(plugin());
    expect(settle(ours, theirs)).toBe(1);
    theirs.serve(nothing(PLUGIN));
    ours.run();
    expect(ours.programmed(PLUGIN)?.status).toBe('Unknown');
  });
});
