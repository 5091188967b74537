import { describe, expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { Bench } from './bench.ts';
import { entry, gateway, GATEWAY, no, node, nothing, parent, route, ROUTE, routeKey } from './fixtures.ts';

const routes = (count: number) => Array.from({ length: count }, (_, i) => route({ key: routeKey(i) }));
const gaps = (writes: { at: number }[]) => writes.slice(1).map(({ at }, i) => at - writes[i]!.at);

function confirmed(...findings: Parameters<Bench['report']>): Bench {
  const bench = new Bench();
  bench.report(...findings);
  bench.fleet(node('a', 1_000));
  return bench;
}

describe('the status queue', () => {
  it('writes nothing before the first report, or with status turned off', () => {
    const loading = new Bench();
    loading.api.apply(ROUTE, {}, { parents: [entry(parent())] });
    loading.run();
    expect(loading.reporter.take(loading.now)).toEqual([]);

    const off = new Bench({ updateStatus: false });
    off.serve(route());
    expect(off.writes).toEqual([]);
  });

  it('keeps few writes in flight, and lets an edit pass a bulk load', () => {
    const bench = confirmed(...routes(200));
    const first = bench.reporter.take(bench.now);
    expect([first.length, bench.reporter.dueAt, bench.reporter.backlog]).toEqual([8, undefined, 200]);
    bench.api.apply(routeKey(150));
    bench.report(...routes(300).slice(200), route({ key: routeKey(150), generation: 2 }));
    for (const write of first) bench.perform(write);
    bench.run();
    expect(bench.writes[8]?.key).toBe(routeKey(150));
    expect([bench.writes.length, bench.reporter.backlog]).toEqual([300, 0]);
  });

  it('is not set off again by its own result, or by an older echo', () => {
    const bench = confirmed(route());
    bench.perform(bench.reporter.take(bench.now)[0]!);
    bench.report(route({ conditions: [no('Accepted', 'NotAllowedByListeners')] }));
    bench.perform(bench.reporter.take(bench.now)[0]!);
    bench.reporter.observe(bench.api.log[1]!, bench.now);
    expect(bench.reporter.backlog).toBe(0);
  });

  it('waits after a conflict until the newer status arrives', () => {
    const bench = confirmed(route());
    bench.api.setStatus(ROUTE, { parents: [entry(parent(), 'example.com/other')] });
    bench.perform(bench.reporter.take(bench.now)[0]!);
    expect(bench.reporter.take(bench.now)).toEqual([]);
    bench.run(0);
    expect(bench.api.status(ROUTE).parents).toHaveLength(2);
  });

  it.each(['conflict', 'error', 'timeout'] as const)(
    'backs off up to a cap after each %s, and says so once',
    (reason) => {
      const bench = confirmed(route());
      bench.refuse = () => failure(reason, 'no');
      bench.run(100_000);
      expect(gaps(bench.writes)).toEqual([250, 500, 1_000, 2_000, 4_000, 8_000, 16_000, 30_000, 30_000]);
      expect(bench.notes).toMatchObject([{ what: 'call-failing', call: 'write-status' }]);
    },
  );

  it('holds every write back for as long as a throttling server asks', () => {
    const bench = confirmed(...routes(50));
    bench.refuse = () => ({ ...failure('throttled', 'slow down'), retryAfterMs: 40_000 });
    bench.run(39_999);
    expect(bench.writes).toHaveLength(8);
    bench.refuse = () => undefined;
    bench.run(1);
    expect(bench.reporter.backlog).toBe(0);
  });

  it('drops an object that is not found', () => {
    const bench = confirmed(route());
    bench.refuse = () => failure('not-found', 'gone');
    bench.run();
    expect([bench.writes.length, bench.reporter.backlog]).toEqual([1, 0]);
  });

  it('has a weakness while writes are forbidden, and goes on with the others', () => {
    const bench = confirmed(...routes(20), gateway());
    bench.refuse = (request) => ('key' in request && request.key !== GATEWAY ? failure('forbidden', 'no') : undefined);
    bench.run();
    expect(bench.reporter.weakness?.remedy).toContain('httproutes/status');
    expect(bench.notes).toMatchObject([{ what: 'weakened' }]);
    expect(bench.programmed(GATEWAY)?.status).toBe('True');
    bench.refuse = () => undefined;
    bench.run();
    expect(bench.reporter.weakness).toBeUndefined();
  });

  it('picks abandoned work up again, and ignores its late results', () => {
    const bench = confirmed(route());
    const lost = bench.reporter.take(bench.now);
    bench.reporter.abandon();
    bench.reporter.settle(lost[0]!, failure('not-found', 'late'), bench.now);
    expect(bench.reporter.take(bench.now)).toEqual(lost);
  });

  it('slows down when another writer keeps undoing a status', () => {
    const bench = confirmed(route());
    for (let i = 0; i < 600; i++) {
      bench.api.setStatus(ROUTE, {});
      bench.run(100);
    }
    expect(bench.writes.length).toBeLessThan(15);
  });

  it.each([20, 200])(
    'creates and deletes 1,000 routes, one each %i ms, with few writes',
    (pause) => {
      const bench = new Bench();
      bench.serve(gateway());
      const step = (change: ReturnType<typeof route>, attachedRoutes: number) => {
        bench.report(change, gateway({ attachedRoutes }));
        bench.fleet(node('a', Math.max(1, bench.revision - 3)), node('b', Math.max(1, bench.revision - 5)));
        bench.run(pause);
      };
      for (let i = 0; i < 1_000; i++) step(route({ key: routeKey(i) }), i + 1);
      for (let i = 0; i < 1_000; i++) {
        bench.api.delete(routeKey(i));
        step(nothing(routeKey(i)), 999 - i);
      }
      bench.run();

      const onGateway = bench.writes.filter(({ key }) => key === GATEWAY);
      expect(bench.writes.length - onGateway.length).toBe(1_000);
      expect(onGateway.length).toBeLessThan(70);
      expect(Math.min(...gaps(onGateway))).toBeGreaterThanOrEqual(1_000);
      expect(bench.api.status(GATEWAY).listeners[0].attachedRoutes).toBe(0);
      expect(bench.reporter.snapshot().subjects.all).toHaveLength(1);
    },
    60_000,
  );
});
