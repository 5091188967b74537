// The fixtures were written by commit 2673185, during a pause and with a plugin retained. Never regenerate them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { lockstep } from '../journal/terminal.ts';
import { World } from '../support/daemon.ts';
import { answer, expectHolds, historySaved, settled } from './stage.ts';

const fixture = (name: string): string => join(import.meta.dirname, 'fixtures', name);
const JOURNAL = fixture('paused-journal-format-1.jsonl.gz');
const HELD_EDITS = [
  'HTTPRoute/default/cart',
  'HTTPRoute/default/new',
  'HTTPRoute/default/old',
  'Secret/default/alice-key',
];

it("goes on from the last release's ledger and saved pause", async () => {
  const world = new World();
  await Promise.all([world.addBackend('web'), world.addBackend('other')]);
  const saved = JSON.parse(readFileSync(fixture('paused-cluster-format-1.json'), 'utf8'));
  world.cluster.apply(saved);
  await world.addTestPod({ flavor: 'expressions' });
  const daemon = await world.addReplica();

  await expectHolds(daemon, { 'KongPlugin/default/auth': 'retained' });
  expect(daemon.view().pause).toMatchObject({ reason: 'incident' });
  expect(daemon.view().pause?.heldEdits.toSorted()).toEqual(HELD_EDITS.slice(0, 3));
  const open = await Promise.all(['/cart', '/new', '/old', '/shop'].map((path) => answer(world, path)));
  expect(open).toEqual(['web', 404, 'web', 401]);
  // That release held a replaced key too.
  const keys = await Promise.all(['first-key', 'second-key'].map((token) => answer(world, '/shop', { token })));
  expect(keys).toEqual([401, 'web']);

  await historySaved(daemon);
  const next = await daemon.restart();
  await settled(next);
  expect(next.view().pause?.heldEdits.toSorted()).toEqual(HELD_EDITS.slice(0, 3));
  expect(next.requests('post')).toEqual([]);
});

it("shows the state in each of the last release's checkpoints", async () => {
  const viewAt = async (step: string) =>
    (await lockstep('replay', JOURNAL, '--at', step, '--state', '--json')).json().view;
  expect((await viewAt('69')).fleets[0]).toMatchObject({ compiling: 'idle', reporting: 'writing', holds: [] });

  const { pause, fleets } = await viewAt('156');
  expect(pause.heldEdits.toSorted()).toEqual(HELD_EDITS);
  expect(fleets[0]).toMatchObject({
    isolating: 'fallback',
    holds: [{ key: 'KongPlugin/default/auth', state: 'retained' }],
    gateways: [{ state: 'ready', activity: 'serving' }],
  });
  const { stdout } = await lockstep('explain', 'KongPlugin/default/auth', '--journal', JOURNAL);
  expect(stdout).toMatch(/retained|still serv/);
});
