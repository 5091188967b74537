import { setTimeout as sleep } from 'node:timers/promises';
import { describeKey } from '../../model/keys.ts';
import type { CoreView } from '../../model/view.ts';
import { API_KEY, type Demo } from './demo.ts';
import { request } from './request.ts';
import { until } from './until.ts';

export interface StoryDeps {
  readonly say: (line?: string) => void;
  /** The controller's current state. */
  readonly view: () => CoreView;
  /** As `lockstep rollback` and `lockstep resume`, for one namespace. They print through `say`. */
  readonly operator: (say: (...lines: string[]) => void) => {
    readonly rollback: (namespace: string, at: number, reason: string) => Promise<void>;
    readonly resume: (namespace: string) => Promise<void>;
  };
  readonly signal: AbortSignal;
}

const GATEWAY_COUNT = 3;
/** Time for the user to read, and for traffic to reach each new configuration. */
const PAUSE_MS = 1200;

/** Reports each outcome only after observing it, and throws if one does not happen. */
export async function tellStory(demo: Demo, { say, view, operator, signal }: StoryDeps): Promise<void> {
  const wait = <T>(what: string, check: () => T | Promise<T>) => until(what, check, { signal });
  const askAll = (path: string) => Promise.all(demo.pods.map((pod) => request(pod.gateway.proxyUrl + path)));
  const holds = () => view().fleets.flatMap((fleet) => fleet.holds);
  const detail = (line: string): void => say(`   ${line}`);

  let scenes = 0;
  async function scene(title: string, play: () => Promise<void>): Promise<void> {
    say(`\n${++scenes}. ${title}`);
    await play();
    await sleep(PAUSE_MS, undefined, { signal });
    detail(`So far: ${demo.traffic.summary()}`);
  }

  say('This is the real controller, on an in-memory cluster and fake Kong gateways. Nothing leaves this machine.');

  await scene('Three gateway pods start empty. None is Ready until it serves the whole configuration.', async () => {
    const pods = await Promise.all(Array.from({ length: GATEWAY_COUNT }, () => demo.addGateway()));
    detail(`${pods.map((pod) => pod.name).join(', ')} are Ready. Traffic starts, to /shop and /payments.`);
    demo.traffic.start();
  });

  await scene('A rollout replaces every gateway, under that traffic.', () =>
    demo.roll((old, fresh) => detail(`${fresh.name} is configured and Ready, so ${old.name} is drained and gone.`)),
  );

  await scene('A gateway is killed without warning.', async () => {
    detail(`${(await demo.killOne()).name} has taken its place, and is Ready.`);
  });

  await scene('The payments team misspells a field of its key-auth plugin. Kong would refuse everything.', async () => {
    demo.breakPlugin();
    await wait('the plugin to be held back', () => holds().length > 0);
    for (const { key, state, faults } of holds()) {
      const causes = faults.map(({ field, message }) => (field ? `${field}: ${message}` : message));
      detail(`${describeKey(key)} is ${state}: ${causes.join('; ')}`);
    }
    const [withKey, without] = await Promise.all([
      request(`${demo.url}/payments`, API_KEY),
      request(`${demo.url}/payments`),
    ]);
    detail(`/payments answers ${withKey.status} with a key and ${without.status} without.`);
    const warning = await wait('a Warning Event', () =>
      demo.cluster.all('Event').find(({ type, metadata }) => type === 'Warning' && metadata.namespace === 'payments'),
    );
    detail(`The team gets a Warning Event: ${String(warning['message'])}`);
  });

  await scene('Meanwhile the shop team ships its second version.', async () => {
    demo.ship('storefront-v2');
    await wait('the new version', async () =>
      (await askAll('/shop')).every(({ body }) => body.includes('storefront-v2')),
    );
    detail(`Every gateway sends /shop to storefront-v2. Objects still held back: ${holds().length}.`);
  });

  await scene('The payments team fixes its plugin.', async () => {
    demo.fixPlugin();
    await wait('the fixed plugin to be served', () =>
      view().fleets.every(
        (fleet) => fleet.holds.length === 0 && fleet.gateways.every((one) => one.runningRevision === fleet.revision),
      ),
    );
    detail('Nothing is held back, and every gateway serves the newest revision. No operator did anything.');
  });

  await scene(
    'The shop team ships its old version by mistake. That is valid, so an operator rolls it back.',
    async () => {
      const shows = (version: string) => async () =>
        (await askAll('/shop')).every(({ body }) => body.includes(`"${version}"`));
      const { rollback, resume } = operator((...lines) => lines.forEach(detail));
      const before = Date.now();
      await sleep(PAUSE_MS, undefined, { signal });
      demo.ship('storefront-v1');
      await wait('the old version', shows('storefront-v1'));
      await rollback('shop', before, 'the old shop is back');
      await wait('the new version', shows('storefront-v2'));
      detail('Every gateway sends /shop to storefront-v2 again. The team mends its route, and the operator resumes.');
      demo.ship('storefront-v2');
      await resume('shop');
      await wait('the pause to end', () => !view().pause);
    },
  );

  say('\nTo try:');
  say(`  curl -i ${demo.url}/shop`);
  say(`  curl -i ${demo.url}/payments -H 'apikey: ${API_KEY.apikey}'`);
}
