import { it } from 'vitest';
import { PAUSED_ANNOTATION } from '../../src/model/brake.ts';
import { addTenant, shop } from '../inspector/support.ts';
import { plugin, route } from '../support/manifests.ts';
import { card, expectText, expectVerdict, open } from './support.ts';
import { Operator } from '../support/operator.ts';

it('shows each fleet with its own gateways and verdict', async () => {
  const { world, cluster, daemon } = await shop();
  await addTenant(world, 'red');
  await world.addBackend('web', 'red');
  const page = await open(`${daemon.urls.inspector}/`);
  await expectVerdict(page).toBe('2 of 2 gateways in 2 fleets are up to date');
  cluster.apply([
    plugin('red/quota', 'rate-limiting', { config: { hour: 'many' } }),
    route('red/shop', { parent: 'red/door', plugins: 'quota' }),
  ]);
  await expectText(card(page, /Gateway red\/door/)).toMatch(/2 objects held back.*kong-2/);
  await expectText(card(page, 'Shared fleet')).toMatch(/serves revision \d+Gateway.*kong-1/);
  cluster.apply([
    plugin('another', 'rate-limiting', { config: { hour: 'few' } }),
    route('new', { plugins: 'another' }),
  ]);
  await expectText(card(page, 'Shared fleet')).toContain('held back');
  await card(page, /Gateway red\/door/)
    .getByRole('link', { name: /held back/ })
    .click();
  await expectText(card(page, /affects/)).toMatch(/fleet door\.red.*red\/shop/);
});

it('shows a queued gateway, one left alone, and a pause with its waiting edits', async () => {
  let posting = Promise.resolve();
  let letPost = (): void => {};
  const { world, cluster, daemon } = await shop({
    flags: { 'max-concurrent-pushes': '1' },
    wrapKong: (port) => {
      const post = port.post.bind(port);
      return Object.assign(port, { post: (...call) => posting.then(() => post(...call)) });
    },
  });
  const second = await world.addPod();
  const page = await open(`${daemon.urls.inspector}/`);
  await expectVerdict(page).toMatch(/^2 of 2 gateways serve/);

  posting = new Promise((resolve) => (letPost = resolve));
  cluster.apply(route('search'));
  await expectVerdict(page).toMatch(/^2 of 2 gateways take traffic; revision \d+ has yet to reach 2 in full; 1 queued/);
  await expectText(card(page, 'Gateways')).toContain('Queued');
  letPost();
  await expectVerdict(page).toMatch(/^2 of 2 gateways serve/);

  const pod = cluster.read('Pod', 'kong', second.name)!;
  cluster.apply({ ...pod, metadata: { ...pod.metadata, annotations: { [PAUSED_ANNOTATION]: 'true' } } });
  await expectText(page.getByRole('row', { name: second.name })).toContain('Left alone');

  await new Operator(cluster.port('operator')).pause('checkout is down');
  await expectText(card(page, 'Pause')).toContain('checkout is down');
  cluster.apply([route('new'), route('cart')]);
  await expectVerdict(page).toMatch(/^Paused, with 2 edits waiting; .*1 left alone/);
  await page.getByText('2 paused edits').click();
  await card(page, 'Pause').getByRole('link', { name: 'HTTPRoute default/new' }).click();
  await expectText(card(page, 'HTTPRoute default/new')).toContain('An edit to it is paused');
  await page.keyboard.press('4');
  await expectText(card(page, 'Events')).toContain('Edits are paused: checkout is down');
});
