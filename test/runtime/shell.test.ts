import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { systemClock } from '../../src/runtime/clock.ts';
import { MemoryCluster } from '../../src/sandbox/cluster/index.ts';
import { Rig, START, watchOf } from './rig.ts';

const service = (name: string) => ({ apiVersion: 'v1', kind: 'Service', metadata: { namespace: 'shop', name } });
const SERVICES = watchOf({ resource: 'Service' });
const batches = (rig: Rig) => rig.seen('objects').map(({ changes }) => changes.map(({ key }) => key.split('/')[2]));

describe('the shell', () => {
  it('finishes one step before it begins the next', () => {
    const rig = new Rig();
    const order: string[] = [];
    rig.react = ({ type }) => {
      order.push(`begin ${type}`);
      if (type === 'tick') rig.shell.input({ type: 'stopping' });
      order.push(`end ${type}`);
      return [];
    };
    rig.shell.observe(({ type }) => order.push(`saw ${type}`));
    rig.shell.input({ type: 'tick' });
    expect(order).toEqual(['begin tick', 'end tick', 'saw tick', 'begin stopping', 'end stopping', 'saw stopping']);
  });

  it('keeps one timer, and stamps its tick', () => {
    const rig = new Rig();
    rig.command({ type: 'wake', at: START + 10 }, { type: 'wake', at: START + 50 });
    rig.clock.advance(49);
    expect(rig.inputs).toEqual([]);
    rig.clock.advance(1);
    expect(rig.inputs).toEqual([{ type: 'tick', at: START + 50 }]);
  });

  it("joins one turn's changes into one input", async () => {
    const rig = new Rig();
    await rig.follow(SERVICES);
    rig.cluster.apply(service('a'));
    rig.cluster.apply(service('b'));
    rig.clock.advance();
    rig.cluster.apply(service('c'));
    rig.clock.advance();
    expect(batches(rig)).toEqual([['a', 'b'], ['c']]);
  });

  it('delivers changes before a later result, without waiting for the turn to end', async () => {
    const rig = new Rig();
    rig.cluster.apply(service('a'));
    await rig.ask({ type: 'list', watch: SERVICES });
    expect(rig.inputs.map(({ type }) => type)).toEqual(['objects', 'result']);
  });

  it('reads an absent kind as empty, and a list that broke off as nothing', async () => {
    const rig = new Rig({ cluster: new MemoryCluster({ pageSize: 1 }) });
    rig.cluster.apply([service('a'), service('b')]);
    await rig.ask({ type: 'list', watch: SERVICES });
    rig.cluster.intercept = ({ page }) => (page ? failure('timeout', 'slow') : undefined);
    expect(await rig.ask({ type: 'list', watch: SERVICES })).toMatchObject({ reason: 'timeout' });
    expect(batches(rig)).toEqual([['a', 'b']]);

    rig.cluster.intercept = ({ page }) => (page ? failure('absent', 'gone') : undefined);
    expect(await rig.ask({ type: 'list', watch: SERVICES })).toMatchObject({ reason: 'absent' });
    expect(rig.seen('objects')[1]?.changes.map(({ deleted }) => deleted)).toEqual([true, true]);
  });

  it("removes nothing because of another watch's list", async () => {
    const rig = new Rig();
    rig.cluster.apply(service('a'));
    for (const namespace of ['shop', 'empty']) {
      await rig.ask({ type: 'list', watch: watchOf({ resource: 'Service', namespace }) });
    }
    expect(batches(rig)).toEqual([['a']]);
  });

  it('loses no change that arrives while a batch is being taken', async () => {
    const rig = new Rig();
    await rig.follow(SERVICES);
    rig.shell.observe(({ type }) => type === 'objects' && rig.cluster.apply(service('b')));
    rig.cluster.apply(service('a'));
    rig.clock.advance();
    rig.clock.advance();
    expect(batches(rig)).toEqual([['a'], ['b']]);
  });

  it('reports a port that throws as a failed call', async () => {
    const rig = new Rig();
    rig.cluster.intercept = () => Promise.reject(new Error('a bug'));
    const from = { apiVersion: 'v1', resourceVersion: '1' };
    expect(await rig.ask({ type: 'list', watch: SERVICES })).toEqual(failure('error', 'list: a bug'));
    expect(await rig.ask({ type: 'watch', watch: SERVICES, from })).toMatchObject({ reason: 'error', cursor: from });
    expect(rig.crashes).toEqual([]);
  });

  it('passes on nothing from a cancelled request', async () => {
    const rig = new Rig();
    const id = await rig.follow(SERVICES);
    const before = rig.inputs.length;
    rig.command({ type: 'cancel', id });
    rig.cluster.apply(service('a'));
    await nextTurn();
    rig.clock.advance();
    expect(rig.inputs).toHaveLength(before);
  });

  it('closes, and says so once, when the core throws', async () => {
    const rig = new Rig();
    await rig.follow(SERVICES);
    rig.react = () => {
      throw new Error('a bug');
    };
    rig.shell.input({ type: 'tick' });
    rig.shell.input({ type: 'tick' });
    expect(rig.crashes).toEqual([new Error('a bug')]);
    expect(rig.seen('tick')).toHaveLength(1);
  });

  it('keeps the vault bounded while secrets rotate, and spares what the core uses', () => {
    const rig = new Rig();
    const kept = rig.vault.seal('kept');
    rig.handles.add(kept.$sealed);
    for (let count = 0; count < 5000; count++) {
      rig.vault.seal(`rotated ${count}`);
      rig.shell.input({ type: 'tick' });
    }
    expect(rig.vault.size).toBeLessThan(600);
    expect(rig.vault.open(kept)).toBe('kept');
  });
});

describe('the system clock', () => {
  it('waits longer than one timeout can', () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'clearImmediate', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const day = 86_400_000;
    const task = vi.fn();
    systemClock.at(systemClock.now() + 90 * day, task);
    vi.advanceTimersByTime(89 * day);
    expect(task).not.toHaveBeenCalled();
    vi.advanceTimersByTime(day + 1);
    expect(task).toHaveBeenCalledOnce();
  });
});
