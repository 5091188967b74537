import { describe, expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { Bench, START } from './bench.ts';
import { fault, held, plugin, PLUGIN, route, ROUTE, routeKey, SETTINGS } from './fixtures.ts';

const MINUTE = 60_000;
const REJECTED = fault('rejected', { field: 'config.minute' });

describe('holds and warnings', () => {
  it('are noted once for each change', () => {
    const bench = new Bench();
    const closed = held(route(), 'closed', REJECTED);
    expect(bench.report(closed)).toEqual([{ what: 'held', hold: closed.hold }]);
    expect(bench.report(structuredClone(closed))).toEqual([]);
    expect(bench.report(held(route(), 'retained', REJECTED))).toMatchObject([{ what: 'held' }]);
    expect(bench.report(route())).toEqual([{ what: 'released', key: ROUTE }]);

    const warning = fault('missing', { culprit: 'Service/shop/cart', message: 'does not exist' });
    const warned = { ...route(), verdict: { ...route().verdict!, warnings: [warning, warning, fault('unread')] } };
    expect([...bench.report(warned), ...bench.report(warned)]).toEqual([{ what: 'warning', key: ROUTE, warning }]);
    bench.run();
    expect(bench.events).toMatchObject([{ message: 'Service shop/cart: does not exist' }]);
  });

  it('are listed by key, with the time they began', () => {
    const bench = new Bench();
    bench.serve(held(plugin(), 'closed', REJECTED));
    bench.serve(held(plugin(), 'closed', fault('invalid'), fault('deferred')), held(route(), 'closed', REJECTED));
    expect(bench.reporter.holds()).toMatchObject([
      { key: ROUTE, since: START + MINUTE },
      { key: PLUGIN, since: START, faults: [fault('invalid')] },
    ]);
  });

  it.each(['deferred', 'unread'] as const)('neither begin nor end with a fault that is %s', (kind) => {
    const bench = new Bench();
    const passing = held(route(), 'waiting', fault(kind));
    expect(bench.report(passing)).toEqual([]);
    bench.run();
    expect(bench.events).toEqual([]);
    bench.report(held(route(), 'closed', REJECTED));
    expect([...bench.report(passing), ...bench.report(held(route(), 'closed', REJECTED))]).toEqual([]);
  });
});

describe('Events on objects', () => {
  it("give the broken object Kong's field and reason, and each dependant the cause", () => {
    const bench = new Bench();
    bench.serve(held(plugin(), 'closed', REJECTED), held(route(), 'waiting', fault('invalid')));
    expect(bench.events).toMatchObject([
      {
        subject: { kind: 'KongPlugin', namespace: 'shop', name: 'auth', uid: bench.api.object(PLUGIN)?.uid },
        severity: 'Warning',
        reason: 'KongConfigurationApplyFailed',
        message: 'invalid config.minute: expected a number (failing closed until this is fixed)',
      },
      {
        subject: { kind: 'HTTPRoute' },
        reason: 'KongConfigurationTranslationFailed',
        message: 'KongPlugin shop/auth: expected a number (nothing of it is served yet)',
      },
    ]);
  });

  it('come once, again within the hour, and no more once it is mended', () => {
    const bench = new Bench();
    for (let i = 0; i < 30; i++) bench.serve(held(route(), 'closed', REJECTED));
    expect(bench.events).toHaveLength(1);
    bench.run(25 * MINUTE);
    expect(bench.events).toHaveLength(2);
    bench.serve(route());
    expect(bench.reporter.dueAt).toBeUndefined();
  });

  it('are few and short, however much is wrong', () => {
    const bench = new Bench();
    const faults = Array.from({ length: 50 }, (_, i) => fault('invalid', { message: `${i}`.repeat(5_000) }));
    bench.serve(held(route(), 'closed', ...faults));
    expect(bench.events.map(({ message }) => message.length <= 1_024)).toEqual([true, true, true, true, true]);
  });

  it('back off when refused, and never hold up a status', () => {
    const bench = new Bench();
    bench.refuse = ({ type }) => (type === 'record-event' ? failure('forbidden', 'no') : undefined);
    bench.serve(...Array.from({ length: 100 }, (_, i) => held(route({ key: routeKey(i) }), 'retained', REJECTED)));
    expect(bench.writes.filter(({ at }) => at === START)).toHaveLength(100);
    expect(bench.events.length).toBeLessThan(20);
    expect(bench.notes).toMatchObject([{ what: 'call-failing', call: 'record-event' }]);
    bench.refuse = () => undefined;
    bench.events.length = 0;
    bench.run();
    expect(bench.events).toHaveLength(100);
  });

  it('can be turned off', () => {
    const bench = new Bench({ emitEvents: false });
    bench.serve(held(route(), 'closed', REJECTED));
    expect(bench.events).toEqual([]);
  });
});

describe("Events on the controller's pod", () => {
  const push = {
    fleet: 'kong',
    gateway: 'a',
    url: 'http://127.0.0.1:8001',
    revision: 1,
    build: 'b',
    bytes: 1,
    durationMs: 1,
    fallback: false,
  };
  const pushed = { ...push, what: 'pushed', reloaded: true, hash: 'h' } as const;
  const failed = { ...push, what: 'push-failed', failure: failure('timeout', 'timed out') } as const;

  function reasonsFor(notes: Parameters<Bench['reporter']['pushed']>[0][], pause: number): string[] {
    const bench = new Bench();
    bench.report();
    for (const note of notes) {
      bench.reporter.pushed(note, bench.now);
      bench.run(pause);
    }
    expect(bench.events[0]?.subject).toEqual({ apiVersion: 'v1', kind: 'Pod', ...SETTINGS.pod });
    return bench.events.map(({ severity, reason }) => `${severity} ${reason}`);
  }

  it("tell each change of outcome, with KIC's reasons", () => {
    const rejected = { ...push, what: 'push-rejected', objections: [] } as const;
    expect(
      reasonsFor([pushed, rejected, { ...pushed, fallback: true }, { ...failed, fallback: true }], MINUTE),
    ).toEqual([
      'Normal KongConfigurationSucceeded',
      'Warning KongConfigurationApplyFailed',
      'Normal FallbackKongConfigurationSucceeded',
      'Warning FallbackKongConfigurationApplyFailed',
    ]);
  });

  it('are no flood under endpoint churn, or from a gateway that flaps', () => {
    expect(reasonsFor(Array(900).fill(pushed), 1_000)).toHaveLength(2);
    expect(
      reasonsFor(
        Array.from({ length: 120 }, (_, i) => (i % 2 ? pushed : failed)),
        1_000,
      ),
    ).toHaveLength(4);
  });

  it('are not recorded long after the push', () => {
    const bench = new Bench();
    bench.report();
    bench.reporter.pushed(pushed, bench.now);
    expect(bench.reporter.take(bench.now + 60 * MINUTE)).toEqual([]);
  });
});
