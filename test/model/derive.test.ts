import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Derivations } from '../../src/model/derive/index.ts';

function counted() {
  const graph = new Derivations();
  const runs: string[] = [];
  const prices = graph.source<number>('prices');
  const orders = graph.source<string>('orders');
  const dear = graph.memo('dear', (item) => {
    runs.push(`dear ${item}`);
    const price = prices.get(item);
    if (price !== undefined && price < 0) throw new Error('a price below zero');
    return (price ?? 0) > 10;
  });
  const labels = graph.each('labels', orders, (item, order) => {
    runs.push(`label ${order}`);
    try {
      return `${item}: ${dear.get(item) ? 'dear' : 'cheap'}`;
    } catch {
      return `${item}: refused`;
    }
  });
  const byLabel = graph.index('by-label', labels, (label, order) => [[label, order]]);
  const demand = graph.tally('demand', orders, (item) => [item]);
  const recompute = (): string[] => (graph.recompute(), runs.splice(0));
  const state = () => [labels, byLabel, demand, dear].map((family) => Object.fromEntries(family.entries()));
  return { graph, prices, orders, labels, byLabel, recompute, state };
}

describe('derivations', () => {
  it('go back to what they were after a temporary change, also one that throws', () => {
    const { graph, prices, orders, labels, recompute, state } = counted();
    orders.set('1', 'tea');
    prices.set('tea', 5);
    recompute();
    const before = state();
    const change = (): string | undefined => {
      for (const price of [20, 30]) prices.set('tea', price);
      orders.set('2', 'rice');
      recompute();
      return labels.get('1');
    };
    expect(graph.temporarily(change)).toBe('tea: dear');
    expect(() => graph.temporarily(() => expect.fail(change()))).toThrow('tea: dear');
    recompute();
    expect(state()).toEqual(before);
  });

  it('wake a reader of something missing when it arrives', () => {
    const { prices, orders, labels, recompute } = counted();
    orders.set('1', 'tea');
    recompute();
    prices.set('tea', 20);
    expect(recompute()).toEqual(['dear tea', 'label 1']);
    expect(labels.get('1')).toBe('tea: dear');
  });

  it('stop at a result that is the same as before', () => {
    const { prices, orders, recompute } = counted();
    orders.set('1', 'tea');
    recompute();
    prices.set('tea', 3);
    prices.set('jam', 30);
    expect(recompute()).toEqual(['dear tea']);
  });

  it('hand a throw to the reader, and recover', () => {
    const { prices, orders, labels, recompute } = counted();
    orders.set('1', 'tea');
    recompute();
    prices.set('tea', -1);
    recompute();
    expect(labels.get('1')).toBe('tea: refused');
    prices.set('tea', 1);
    recompute();
    expect(labels.get('1')).toBe('tea: cheap');
  });

  it('show what read what, and keep nothing once the readers are gone', () => {
    const { graph, orders, recompute } = counted();
    orders.set('1', 'tea');
    recompute();
    expect(graph.neighbours({ family: 'dear', key: 'tea' }, 'reads')).toEqual([{ family: 'prices', key: 'tea' }]);
    expect(graph.neighbours({ family: 'dear', key: 'tea' }, 'readers')).toEqual([{ family: 'labels', key: '1' }]);
    orders.set('1', undefined);
    recompute();
    expect(graph.cellCount).toBe(0);
  });

  it('refuse a read of a later family', () => {
    const graph = new Derivations();
    const first = graph.source<number>('first');
    graph.each('second', first, () => third.get('x'));
    const third = graph.source<number>('third');
    first.set('a', 1);
    expect(() => graph.recompute()).toThrow('"second" reads "third"');
  });

  it('equal a fresh computation after any edits', () => {
    const item = fc.constantFrom('tea', 'jam', 'egg');
    const edit = fc.oneof(
      fc.tuple(fc.constant('prices'), item, fc.option(fc.integer({ min: -5, max: 20 }), { nil: undefined })),
      fc.tuple(fc.constant('orders'), fc.constantFrom('1', '2', '3', '4'), fc.option(item, { nil: undefined })),
    );
    const property = fc.property(fc.array(fc.array(edit)), (batches) => {
      const [live, fresh] = [counted(), counted()];
      for (const batch of batches) {
        for (const [source, key, value] of batch) for (const each of [live, fresh]) each[source].set(key, value);
        live.recompute();
      }
      fresh.recompute();
      expect(live.state()).toEqual(fresh.state());
      expect(live.graph.cellCount).toBe(fresh.graph.cellCount);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
