import { expect, it } from 'vitest';
import { eventOf, timelineOf } from '../../src/inspector/answers/timeline.ts';
import type { FleetSnapshot } from '../../src/inspector/answers/timeline.ts';
import { LiveSource } from '../../src/inspector/index.ts';
import type { LiveSourceOptions } from '../../src/inspector/sources/live.ts';
import { dated } from '../../src/inspector/page/words.ts';
import type { Entry } from '../../src/query/index.ts';
import { times } from '../support/manifests.ts';

const WINDOW = { from: 0, to: 1000, at: 1000 };

const entry = (at: number, rest: object) => ({ seq: at, at, fleet: 'default', ...rest }) as Entry;
const turned = (at: number, gateway: string, state: string) => entry(at, { what: 'gateway', gateway, state });
const snapshot = (at: number, gateways: object[] = [], revision?: number) =>
  ({ at, fleets: [{ name: 'default', revision, gateways }] }) as unknown as FleetSnapshot;

it("does not draw a gateway's state of today over the time before it changed", () => {
  const spans = (known: FleetSnapshot) =>
    timelineOf([turned(600, 'kong', 'pending')], known, WINDOW).lanes.items[1]?.spans;
  const pending = { from: 600, to: 1000, state: 'down' };
  expect(spans(snapshot(1000, [{ name: 'kong', state: 'pending' }]))).toEqual([pending]);
  expect(spans(snapshot(0, [{ name: 'kong', state: 'ready', runningRevision: 1 }]))).toEqual([
    { from: 0, to: 600, state: 'serving' },
    pending,
  ]);
});

it('puts the lane of a running gateway before hundreds that have gone', () => {
  const past = times(400, (i) => [turned(10, `old-${i}`, 'discovered'), turned(500, `old-${i}`, 'gone')]).flat();
  const { lanes } = timelineOf([...past, turned(600, 'young', 'discovered')], snapshot(1000), WINDOW);
  expect(lanes.items.length).toBeLessThan(lanes.total);
  expect(lanes.items[1]?.gateway).toBe('young');
});

it('lists every event once across its pages, though hundreds share a moment, and filters them', () => {
  const edits = times(300, (i) => entry(i < 200 ? 10 : i, { what: 'edited', key: `HTTPRoute/shop/r${i}` }));
  const list = (asked: object) => timelineOf(edits, snapshot(1000), { ...WINDOW, ...asked });
  const { anchor } = list({ at: 250 }).paging;
  const pages = [-1, 0, 1, 2, 3].map((page) => list({ anchor, page }));
  expect(pages.flatMap(({ events }) => events)).toEqual(edits.map(eventOf).reverse());
  for (const { events, paging } of pages) expect(paging.newer + events.length + paging.older).toBe(300);
  expect(list({ q: 'R17 written' }).events).toHaveLength(11);
});

it('keeps the same marks while a live window grows', () => {
  const from = Date.parse('2030-01-02T00:00:00Z');
  const edits = times(100, (i) => entry(from + i * 170, { what: 'edited', key: 'HTTPRoute/shop/cart' }));
  const marks = (to: number) => timelineOf(edits, snapshot(to), { from, to, at: to }).lanes.items[0]?.marks;
  expect(marks(from + 61_000)).toEqual(marks(from + 60_000));
});

it('offers the revision with which a journal begins for comparison', () => {
  const made = [entry(500, { what: 'revision', revision: 42, endpointsOnly: false })];
  const numbers = (known: FleetSnapshot) => timelineOf(made, known, WINDOW).revisions.map(({ number }) => number);
  expect(numbers(snapshot(0, [], 41))).toEqual([41, 42]);
  expect(numbers(snapshot(1000, [], 42))).toEqual([42]);
});

it('says when a daemon has forgotten the start of the window', async () => {
  const core = { actors: () => [], onTransition() {}, view: () => snapshot(1000) };
  const forgotten = async (first: Entry) =>
    (
      await new LiveSource({
        core,
        recorder: { header: {} },
        history: { entries: [first], ignoreOwnObjects() {} },
      } as unknown as LiveSourceOptions).timeline(WINDOW)
    ).forgottenUntil;
  expect(await forgotten(entry(1, { what: 'started' }))).toBeUndefined();
  expect(await forgotten(turned(600, 'kong', 'ready'))).toBe(600);
});

it("names the culprit of a dependant's fault", () => {
  const faults = [{ culprit: 'KongPlugin/shop/limit', field: 'config.minute', message: 'expected a number' }];
  const said = (key: string) => eventOf(entry(1, { what: 'held', hold: { key, state: 'retained', faults } })).text;
  const retained = 'is held back, and its last accepted version still serves';
  expect(said('KongPlugin/shop/limit')).toBe(`KongPlugin shop/limit ${retained}: config.minute: expected a number`);
  expect(said('HTTPRoute/shop/cart')).toContain(`${retained}: KongPlugin shop/limit: config.minute`);
});

it('gives a time its date unless it is of the day that is shown', () => {
  const now = Date.parse('2030-01-02T00:10:00Z');
  expect(dated(now - 60_000, now)).toBe('00:09:00');
  expect(dated(now - 3_600_000, now)).toBe('2030-01-01 23:10:00');
});
