import assert from 'node:assert/strict';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { ClusterObject } from '../../src/model/objects/index.ts';
import type { Finding } from '../../src/model/verdict.ts';
import { Reporter } from '../../src/status/index.ts';
import type { ReporterRequest } from '../../src/status/index.ts';
import { ApiServer } from './api-server.ts';
import { START } from './bench.ts';
import {
  CONTROLLER,
  entry,
  fault,
  gateway,
  GATEWAY,
  held,
  no,
  node,
  nothing,
  parent,
  route,
  routeKey,
  SETTINGS,
  SOUND,
  stored,
  yes,
} from './fixtures.ts';

const ROUTES = [0, 1, 2].map(routeKey);
const OTHER = 'example.com/other';
const BROKEN = [...SOUND, no('Programmed', 'TranslationError')];

/** One controller process. Every call also goes to a twin, which is now and then rebuilt from a JSON snapshot. */
class Replica {
  readonly store = new Map<ObjectKey, ClusterObject>();
  readonly #reporter = this.#fresh();
  #twin = this.#fresh();

  call<T>(act: (reporter: Reporter) => T): T {
    const result = act(this.#reporter);
    const view = (reporter: Reporter) => [reporter.dueAt, reporter.backlog, reporter.holds(), reporter.weakness];
    assert.equal(JSON.stringify([act(this.#twin), view(this.#twin)]), JSON.stringify([result, view(this.#reporter)]));
    return result;
  }

  rebuildTwin(): void {
    const snapshot = JSON.parse(JSON.stringify(this.#twin.snapshot()));
    this.#twin = this.#fresh();
    this.#twin.restore(snapshot);
  }

  #fresh(): Reporter {
    return new Reporter(SETTINGS, (key) => this.store.get(key));
  }
}

class World {
  readonly api = new ApiServer();
  readonly broken = new Set<ObjectKey>();
  /** What the other controller last wrote on each route. */
  readonly foreign = new Map<ObjectKey, object>();
  /** For each version of a route, the first revision that held it unbroken. */
  readonly #firstSound = new Map<string, number>();
  #replica = new Replica();
  #calls: { request: ReporterRequest; result?: Parameters<Reporter['settle']>[1] }[] = [];
  #seen = 0;
  #revision = 0;
  #confirmed = 0;
  #now = START;
  writes = 0;

  constructor() {
    this.api.apply(GATEWAY);
    this.restart();
  }

  readonly steps = {
    edit: (n: number) => this.api.apply(this.#route(n), { parentRefs: n % 5 ? [parent()] : [] }),
    delete: (n: number) => {
      this.api.delete(this.#route(n));
      this.foreign.delete(this.#route(n));
    },
    toggle: (n: number) => this.broken.delete(this.#route(n)) || this.broken.add(this.#route(n)),
    rival: (n: number) => {
      const key = this.#route(n);
      const generation = this.api.object(key)?.generation;
      if (!generation) return;
      const theirs = entry(parent('theirs'), OTHER, [stored({ ...yes('Accepted'), message: `${n}` }, generation)]);
      this.foreign.set(key, theirs);
      this.api.setStatus(key, { parents: [theirs, ...this.ours(key)] });
    },
    watch: (n: number) => this.#watch(n % 4),
    compile: () => this.#compile(),
    confirm: (n: number) => this.#fleet(n % 4 === 0 ? [] : [this.#revision, this.#revision - (n % 2)]),
    wait: (n: number) => void (this.#now += n * 50),
    take: () => this.#take(),
    land: (n: number) => this.#land(n),
    answer: (n: number) => this.#answer(n),
    fail: (n: number) => {
      const call = this.#calls[n % this.#calls.length];
      const reason = (['timeout', 'throttled', 'forbidden', 'error'] as const)[n % 4]!;
      // A call that times out may have taken effect.
      if (call && (!call.result || reason === 'timeout')) call.result = failure(reason, reason);
    },
    snapshot: () => this.#replica.rebuildTwin(),
    depose: () => {
      this.#replica.call((reporter) => reporter.abandon());
      this.#calls = [];
    },
    restart: () => this.restart(),
  };

  ours(key: ObjectKey): any[] {
    return (this.api.status(key).parents ?? []).filter(({ controllerName }: any) => controllerName === CONTROLLER);
  }

  restart(): void {
    this.#replica = new Replica();
    this.#calls = [];
    this.#seen = this.api.log.length;
    for (const change of this.api.list()) this.#observe(change);
    this.#compile();
  }

  /** Lets everything catch up, with no further failure. */
  calm(): void {
    this.#watch(Infinity);
    this.#compile();
    this.#fleet([this.#revision]);
    for (let round = 0; round < 12; round++) {
      while (this.#calls.length > 0) this.#answer(0);
      this.#watch(Infinity);
      this.#now += 31_000;
      this.#take();
    }
    const backlog = this.#replica.call((reporter) => reporter.backlog);
    assert.equal(backlog, 0);
  }

  #route(n: number): ObjectKey {
    return ROUTES[n % ROUTES.length]!;
  }

  #observe(change: ApiServer['log'][number]): void {
    if (change.deleted) this.#replica.store.delete(change.key);
    else if (change.object) this.#replica.store.set(change.key, change.object);
    this.#replica.call((reporter) => reporter.observe(change, this.#now));
  }

  #watch(count: number): void {
    for (const change of this.api.log.slice(this.#seen, this.#seen + count)) {
      this.#seen++;
      this.#observe(change);
    }
  }

  #compile(): void {
    const revision = ++this.#revision;
    const findings = ROUTES.map((key): Finding => {
      const object = this.#replica.store.get(key);
      if (object?.kind !== 'HTTPRoute' || object.parentRefs.length === 0) return nothing(key);
      const { generation, uid } = object;
      if (this.broken.has(key)) return held(route({ key, generation, conditions: BROKEN }), 'closed', fault('invalid'));
      if (!this.#firstSound.has(`${uid}/${generation}`)) this.#firstSound.set(`${uid}/${generation}`, revision);
      return route({ key, generation });
    });
    const attachedRoutes = findings.filter(({ verdict }) => verdict).length;
    this.#replica.call((reporter) => reporter.report([...findings, gateway({ attachedRoutes })], revision, this.#now));
  }

  #fleet(revisions: number[]): void {
    if (revisions.length > 0) this.#confirmed = Math.max(this.#confirmed, Math.min(...revisions));
    const nodes = revisions.map((revision, i) => node(`kong-${i}`, revision, { trouble: i ? 'slow' : undefined }));
    this.#replica.call((reporter) => reporter.progress(nodes, this.#now));
  }

  #take(): void {
    const due = this.#replica.call(({ dueAt }) => dueAt) ?? Infinity;
    const requests = this.#replica.call((reporter) => reporter.take(this.#now));
    assert.equal(requests.length > 0, due <= this.#now, 'dueAt foretells take');
    for (const request of requests) {
      this.#calls.push({ request });
      if (request.type !== 'write-status') continue;
      this.writes++;
      const conditions = ((request.status['parents'] ?? []) as any[]).flatMap((parent) => parent.conditions);
      for (const { type, status, observedGeneration } of conditions) {
        if (type !== 'Programmed' || status !== 'True') continue;
        const needed = this.#firstSound.get(`${request.uid}/${observedGeneration}`) ?? Infinity;
        assert.ok(needed <= this.#confirmed, 'True only once the fleet has confirmed it');
      }
    }
  }

  #land(n: number): void {
    const call = this.#calls[n % this.#calls.length];
    if (call) call.result ??= call.request.type === 'write-status' ? this.api.write(call.request) : { ok: true };
  }

  #answer(n: number): void {
    this.#land(n);
    const [call] = this.#calls.splice(n % this.#calls.length, 1);
    if (call) this.#replica.call((reporter) => reporter.settle(call.request, call.result!, this.#now));
  }
}

const COMMON = ['edit', 'watch', 'watch', 'compile', 'confirm', 'wait', 'take', 'take', 'land', 'answer'] as const;
const RARE = ['delete', 'toggle', 'rival', 'fail', 'snapshot', 'snapshot', 'depose', 'restart'] as const;
const step = fc.tuple(fc.constantFrom(...COMMON, ...COMMON, ...COMMON, ...RARE), fc.nat(60));

it('settles on the right status whatever happened, and behaves the same after any restore', () => {
  const property = fc.property(fc.array(step, { maxLength: 250, size: 'max' }), (steps) => {
    const world = new World();
    for (const [name, n] of steps) world.steps[name](n);
    world.calm();

    let attachedRoutes = 0;
    for (const key of ROUTES) {
      const object = world.api.object(key);
      if (object?.kind !== 'HTTPRoute') continue;
      attachedRoutes += object.parentRefs.length;
      const conditions = [
        ['Accepted', 'True'],
        ['Programmed', world.broken.has(key) ? 'False' : 'True'],
        ['ResolvedRefs', 'True'],
      ].map(([type, status]) => ({ type, status, observedGeneration: object.generation }));
      expect(world.ours(key)).toMatchObject(object.parentRefs.map((parentRef) => ({ parentRef, conditions })));
      if (world.foreign.has(key)) expect(world.api.status(key).parents[0]).toEqual(world.foreign.get(key));
    }
    expect(world.api.status(GATEWAY)).toMatchObject({
      conditions: [{ status: 'True' }, { status: 'True' }],
      listeners: [{ attachedRoutes }],
    });

    const { writes } = world;
    world.calm();
    world.restart();
    world.calm();
    expect(world.writes, 'a quiet cluster causes no write').toBe(writes);
  });
  fc.assert(property, { seed: 1364, numRuns: 60 });
}, 120_000);
