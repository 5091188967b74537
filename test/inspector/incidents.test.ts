import { afterAll, expect, it } from 'vitest';
import { ReplaySource } from '../../src/inspector/index.ts';
import { Replayer } from '../../src/journal/index.ts';
import { overviewOf } from '../../src/inspector/answers/overview.ts';
import { explain, History, objectStatesIn } from '../../src/query/index.ts';
import { lockstep, newFolder, removeFolders } from '../journal/terminal.ts';
import { expectHolds, historySaved } from '../scenarios/stage.ts';
import { until } from '../support/daemon.ts';
import { clusterPlugin, plugin, route } from '../support/manifests.ts';
import { api, limit, shop } from './support.ts';

afterAll(removeFolders);

const LIMIT = 'KongPlugin/default/limit';
const textsOf = ({ chain }: { chain: readonly { text: string }[] }): string[] => chain.map(({ text }) => text);

async function breakAndFixTwice() {
  const { cluster, daemon, breakLimit } = await shop();
  for (const minute of [7, 8]) {
    await breakLimit({ minute, typo: 1 });
    cluster.apply(limit({ minute }));
    await expectHolds(daemon, {});
  }
  return daemon;
}

it("gives one state at every step of an incident, and tells the second with none of the first's causes", async () => {
  const daemon = await breakAndFixTwice();
  const recording = daemon.journal.recorder.recording();
  const replayer = new Replayer(recording);
  const refusals = History.of(recording).entries.filter(
    (entry) => entry.what === 'vetted' && entry.objections.length > 0,
  );
  const [first, second] = [refusals[0]!, refusals.at(-1)!];
  for (const { seq } of recording.steps.filter((step) => step.seq >= first.seq)) {
    const core = replayer.seek({ seq });
    const explanation = explain(core, History.of(recording, seq), LIMIT);
    const isHeld = explanation.standing === 'retained';
    expect([overviewOf(core, 0).held > 0, objectStatesIn(core.fleets)(LIMIT) === 'retained'], `step ${seq}`).toEqual([
      isHeld,
      isHeld,
    ]);
    if (seq !== second.seq) continue;
    expect(textsOf(explanation)).toEqual([
      expect.stringMatching(/^KongPlugin default\/limit was retained for .*typo/),
      'KongPlugin default/limit was released',
      'KongPlugin default/limit was edited (generation 4)',
      expect.stringMatching(/^Checked against Kong's schemas.*typo/),
      'So KongPlugin default/limit is held back, and generation 3 still serves',
      expect.stringContaining('kong-1 runs'),
    ]);
    expect(explanation.chain[3]?.seq).toBe(second.seq);
  }
});

it('tells a route of each incident of its plugin, with its span, and a bystander of none', async () => {
  const daemon = await breakAndFixTwice();
  const incident = [
    expect.stringMatching(/^KongPlugin default\/limit, which it needs, was retained for .* s: config.typo/),
    'KongPlugin default/limit was released',
  ];
  const running = expect.stringContaining('kong-1 runs');
  expect(textsOf(await api(daemon, 'object?key=HTTPRoute/default/cart'))).toEqual([...incident, ...incident, running]);
  expect(textsOf(await api(daemon, 'object?key=HTTPRoute/default/bystander'))).toEqual([running]);
});

it("does not take a running daemon's journal for one cut short, nor name the edited generation as the one that serves", async () => {
  const folder = newFolder();
  const { cluster, daemon } = await shop({ flags: { 'journal-dir': folder } }, [
    plugin('quota', 'rate-limiting', { config: { hour: 'many' } }),
    route('orders'),
  ]);
  cluster.apply(route('orders', { plugins: 'quota' }));
  await expectHolds(daemon, { 'HTTPRoute/default/orders': 'retained', 'KongPlugin/default/quota': 'closed' });
  const { stdout, stderr } = await until('the hold to reach the disk', async () => {
    const said = await lockstep('explain', 'HTTPRoute/default/orders', '--journal', folder);
    return said.stdout.includes('So HTTPRoute') ? said : undefined;
  });
  expect(stderr).toMatch(/^Its daemon seems to be running still/);
  expect(stdout).toContain('its last accepted version still serves');
  expect(stdout).not.toMatch(/generation 1 (still serves|of it)/);
  expect(JSON.stringify(await api(daemon, 'timeline'))).not.toContain('generation 1 still serves');
});

it('lists every plugin that runs on a route, in order, with where it comes from', async () => {
  const { world, daemon } = await shop({}, [clusterPlugin('everyone', 'key-auth', {}, true)]);
  await world.answers('/cart', 401);
  const { stdout } = await lockstep('explain', 'HTTPRoute/default/cart', '--url', daemon.urls.inspector!);
  expect(stdout).toMatch(
    /Plugins that run, in order\n  key-auth.*KongClusterPlugin everyone.*\n(.*\n)*  rate-limiting.*KongPlugin default\/limit/,
  );
});

it("does not list the controller's own writes as edits, live or in a replay", async () => {
  const { daemon, breakLimit } = await shop();
  await breakLimit();
  await historySaved(daemon);
  const isLedger = (key: string) => key === 'Secret/kong/lockstep-ledger';
  await until('the ledger to be seen', () =>
    daemon.inputs.some((input) => input.type === 'objects' && input.changes.some(({ key }) => isLedger(key))),
  );
  const replay = new ReplaySource(daemon.journal.recorder.recording());
  const { from, to } = replay.session();
  for (const { events } of [await api(daemon, 'timeline'), await replay.timeline({ from, to, at: to })]) {
    const edits = events.filter(({ kind }) => kind === 'change').map(({ text }) => text);
    expect(edits).toContain('KongPlugin default/limit was written (generation 2)');
    expect(edits.filter((text) => text.includes('kong/lockstep'))).toEqual([]);
  }
});
