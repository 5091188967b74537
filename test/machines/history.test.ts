import { describe, expect, it } from 'vitest';
import { parseWhen } from '../../src/cli/brake/index.ts';
import { ActorRunner } from '../../src/machines/actor-runner.ts';
import { History } from '../../src/machines/brake/history.ts';
import { brakeMachine } from '../../src/machines/brake/machine.ts';
import { EffectDispatcher } from '../../src/machines/effect-dispatcher.ts';
import { orderOn, withOrder, type Order } from '../../src/model/brake.ts';
import { failure } from '../../src/model/failure.ts';
import { times } from '../support/manifests.ts';

const HOUR = 3_600_000;
const [A, B] = ['HTTPRoute/shop/a', 'HTTPRoute/blog/b'] as const;
const version = (number: number, bytes = 1000): any => ({
  kind: 'HTTPRoute',
  uid: 'one',
  version: String(number),
  rest: 'x'.repeat(bytes),
});

function edited(count: number, everyMs: number, needed: number[] = []): History {
  const history = new History();
  history.recordBaseline(B, version(0));
  history.begin(0);
  for (let number = 1; number <= count; number++) {
    history.record({ key: A, object: version(number), at: number * everyMs });
    history.prune(number * everyMs, needed);
  }
  return history;
}

describe('the history', () => {
  it("gives no change the number of an order's mark, even under the next leader", () => {
    const [history, next] = [edited(2, 0), new History()];
    for (const reason of ['first', 'second']) {
      history.mark(reason, 0);
      history.unmarkAllBut([]);
    }
    next.load({ items: history.items, removedIds: [] }, { leading: false });
    next.unmarkAllBut([]);
    next.record({ key: A, object: version(9), at: 0 });
    expect(next.lastEdit(A)?.number).toBe(5);
    expect([next.markOf('second'), next.items.filter((item) => 'reason' in item).length]).toEqual([undefined, 2]);
  });

  it('is saved once that is no longer forbidden, though nothing changes', () => {
    const dispatcher = new EffectDispatcher();
    const input = { place: { namespace: 'kong', name: 'brake' } };
    const brake = new ActorRunner(brakeMachine(edited(1, 0).pages), { name: 'brake', dispatcher, input });
    brake.send({ type: 'listed' }, 0);
    brake.send({ type: 'leadership', leading: true }, 0);
    const saveAt = (at: number) => {
      dispatcher.takeCommands();
      dispatcher.fireDeadlines(at);
      return dispatcher.takeCommands().find((command) => command.type === 'request')?.id;
    };
    dispatcher.answer(saveAt(1000)!, failure('forbidden', 'no'), 1000);
    expect(saveAt(5999)).toBeUndefined();
    dispatcher.answer(saveAt(6000)!, failure('forbidden', 'no'), 6000);
    expect(saveAt(15_999)).toBeUndefined();
    dispatcher.answer(saveAt(16_000)!, { ok: true, unsaved: [] }, 16_000);
    expect(brake.context.saveError).toBeUndefined();
  });

  it.for([
    ['the last 1,000 changes, however old', 1500, HOUR, 500],
    ['the last hour, though that has more', 3000, HOUR / 2000, 1000],
  ] as const)('keeps %s', ([, count, everyMs, begins]) => {
    const history = edited(count, everyMs);
    // It is pruned about once in a hundred changes.
    const { number } = history.beginning!;
    expect(begins - number).toSatisfy((more: number) => more >= 0 && more < 130);
    expect(history.versionsOf(A).map((one) => one.number)).toEqual(times(count - number + 1, (i) => number + i));
    expect(history.asOf(B, begins)?.object).toEqual(version(0));
  });

  it('keeps fewer versions of an object that is large', () => {
    const history = edited(0, 0);
    for (let at = 1; at <= 100; at++) {
      history.record({ key: A, object: version(at, 2 ** 20), at });
      history.prune(at, []);
    }
    expect(history.versionsOf(A)).toHaveLength(12);
  });

  it('keeps the version that an order has gone back to', () => {
    expect(edited(1500, HOUR, [7]).asOf(A, 7)?.object).toEqual(version(7));
  });

  it('gives up what a deposed leader did not save, once its successor writes', () => {
    const history = edited(0, 0);
    history.load({ items: history.items, removedIds: [] }, { leading: true });
    history.record({ key: A, object: version(1), at: 1 });
    history.load({ items: [{ number: 1, at: 2, page: 0, key: B }], removedIds: [] }, { leading: false });
    expect(history.keys).toEqual([B]);
    expect(history.inEffect(B)).toEqual({ number: 1, at: 2, page: 0, key: B });
  });
});

describe('orders', () => {
  const order = (verb: Order['verb'], reason: string, selection = {}): Order => ({
    verb,
    reason,
    namespaces: [],
    objects: [],
    ...selection,
  });
  const outcome = (...given: Order[]) => {
    const orders = given.reduce<Order[]>(withOrder, []);
    return orders.length === 0 ? 'none' : [A, B].map((key) => orderOn(orders, key)?.reason ?? '-').join(' ');
  };
  const [a, shop] = [{ objects: [A] }, { namespaces: ['shop'] }];

  it.for([
    ['back all', [order('rollback', 'back', a), order('pause', 'all')]],
    ['back all', [order('pause', 'all'), order('rollback', 'back', shop)]],
    ['- all', [order('pause', 'all'), order('resume', 'go', a)]],
    ['again all', [order('pause', 'all'), order('resume', 'go', a), order('pause', 'again', shop)]],
    ['- -', [order('pause', 'shop', shop), order('resume', 'go', a)]],
    ['none', [order('pause', 'shop', shop), order('resume', 'go', a), order('resume', 'rest', shop)]],
    ['none', [order('rollback', 'back', a), order('resume', 'go', shop)]],
  ] as const)('come to "%s"', ([expected, given]) => expect(outcome(...given)).toBe(expected));
});

it('reads a number, an age and a time', () => {
  const now = Date.parse('2026-03-02T01:00:00Z');
  expect(['42', '1h30m', '23:30', '2026-03-01T10:00:00+01:00'].map((text) => parseWhen(text, now))).toEqual([
    { number: 42 },
    { ageMs: 1.5 * HOUR },
    { at: now - 1.5 * HOUR },
    { at: now - 16 * HOUR },
  ]);
  for (const text of ['yesterday', '10 m', '10x', '2026-02-30T10:00'])
    expect(() => parseWhen(text, now)).toThrow('invalid --to');
});
