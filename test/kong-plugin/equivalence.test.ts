// A node that is changed by deltas against one that is given each result whole. LOCKSTEP_SEQUENCES sets how many.
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { ROUTER_FLAVORS } from '../../src/sandbox/gateway/options.ts';
import { Dice } from '../simulator/dice.ts';
import { needRealKong } from '../support/needs.ts';
import { visit } from '../support/visit.ts';
import { backend, TestNode } from './node.ts';
import { HOSTS, RandomConfiguration, randomCredentials } from './random-configuration.ts';

const SEQUENCES = Number(process.env['LOCKSTEP_SEQUENCES'] ?? 10);
const REQUESTS = 24;

type Request = [line: string, headers: Record<string, string>];

function randomRequests(dice: Dice, count: number): Request[] {
  const line = (): string =>
    `${dice.chance(0.2) ? 'https' : 'http'}://${dice.pick(HOSTS)}${dice.pick(['/', '/a', '/a/1', '/a/b', '/c', '/c/d'])}`;
  return Array.from({ length: count }, () => [line(), randomCredentials(dice)]);
}

async function answersOf({ gateway }: TestNode, requests: Request[]): Promise<unknown[]> {
  const stream = { ...gateway, proxyUrl: `http://127.0.0.1:${gateway.streamPorts?.tcp}` };
  const answers = requests.map(async ([line, given]) => {
    const { status, headers, body, certificate } = await visit(gateway, line, given);
    return [line, status, status === 200 && body, headers['x-from'], certificate];
  });
  const streamed = visit(stream, 'http://stream.test/').then(
    ({ body }) => body,
    () => 'refused',
  );
  return Promise.all([...answers, streamed]);
}

/** Without times, and without the node's own stream port, on which the marker depends too. */
async function storedOn(node: TestNode): Promise<unknown> {
  const { config } = await node.get('/config');
  const port = new RegExp(`port: ${node.gateway.streamPorts?.tcp}$`, 'gm');
  return parse(
    config
      .replaceAll(/(?<=(created|updated)_at: ).*/g, '')
      .replaceAll(port, 'port: TCP')
      .replaceAll(/\b[\da-f]{16}\b/g, 'MARKER'),
  );
}

it.for(ROUTER_FLAVORS)(
  'deltas and whole posts come to the same under %s',
  { timeout: 3600_000 },
  async (flavor, context) => {
    needRealKong(context);
    const backends = await Promise.all(['red', 'green', 'blue'].map(backend));
    const [changed, posted] = await Promise.all([
      TestNode.start({ flavor, streams: true }),
      TestNode.start({ flavor, streams: true, companion: false, workers: 1 }),
    ]);
    // So that both are sent the same marker.
    posted.facts = { ...posted.facts, profile: changed.facts.profile };
    const seed = ROUTER_FLAVORS.indexOf(flavor) + 1;
    const [ofChanged, ofPosted] = [changed, posted].map(
      ({ gateway }) => new RandomConfiguration(new Dice(seed), { flavor, backends, tcpPort: gateway.streamPorts!.tcp }),
    );
    const dice = new Dice(-seed);
    const statuses = new Set<unknown>();

    for (let sequence = 0; sequence < SEQUENCES; sequence++) {
      const requests = randomRequests(dice, REQUESTS);
      for (let left = dice.between(1, 4); left > 0; left--) {
        // These fill the caches that the delta must invalidate.
        await answersOf(changed, requests);
        // As a new leader would, it sometimes asks the node what it holds.
        await changed.delta(ofChanged!.step(), dice.chance(0.1) ? {} : undefined);
        const entities = ofPosted!.step();
        if (left > 1) continue;

        const answers = await answersOf(changed, requests);
        await posted.postWhole(entities);
        // Nothing tells when stock Kong's stream side has reloaded.
        await expect.poll(() => answersOf(posted, requests), { message: `sequence ${sequence}` }).toEqual(answers);
        expect(await storedOn(changed)).toEqual(await storedOn(posted));
        for (const answer of answers.slice(0, -1)) statuses.add((answer as unknown[])[1]);
      }
    }
    expect([...statuses]).toEqual(expect.arrayContaining([200, 401, 404]));
    expect((await changed.describe()).whyNoDeltas).toBeUndefined();
    expect(await changed.gateway.errorLog?.()).not.toMatch(/\[lockstep\]|plugins\/lockstep|\[crit\]/);
  },
);
