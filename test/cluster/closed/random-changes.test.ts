import { expect, it, onTestFinished } from 'vitest';
import { Dice } from '../../simulator/dice.ts';
import { sleep, usesRealKong, waitFor } from '../harness/index.ts';
import {
  addBackend,
  answerOf,
  flavorsAtScale,
  FULL_SIZE,
  gatewaysForTest,
  launchController,
  plugin,
  printFigures,
  route,
  served,
  settled,
  startWebCluster,
  times,
  type Answer,
} from '../support/index.ts';
import { BACKENDS, Estate, HOSTS, manifestOf, PATHS } from './estate.ts';

const AT_SCALE = usesRealKong || FULL_SIZE;
const [CHANGES, OTHERS] = AT_SCALE ? [500, 1000] : [30, 100];
/** After so many, the fleet comes to rest, and what earlier manifests allowed no longer counts. */
const CHANGES_PER_ROUND = 10;
const ROUNDS_PER_KILL = AT_SCALE ? 5 : 2;
/** Short, as each kill waits for it, yet long enough that a busy machine deposes nobody. */
const LEASE = ['--election-lease-duration=8s', '--election-renew-deadline=7s', '--election-retry-period=200ms'];

interface Request {
  host: string;
  path: string;
  /** What the manifests have said since the last rest, and which versions of routes said so. */
  answers: Set<Answer>;
  routes: Set<unknown>;
}

it.each(flavorsAtScale('expressions', 'traditional_compatible', 'traditional'))(
  'under %s, random changes on shared hosts with leader kills pass no guard, and fail no unchanged route',
  { timeout: 1_800_000 },
  async (flavor) => {
    const dice = new Dice(Number(process.env['SEED'] ?? 1));
    const estate = new Estate(dice);
    const cluster = await startWebCluster();
    onTestFinished(() => cluster.stop());
    await addBackend(cluster, 'other');
    await cluster.api.createAll([
      plugin('auth', 'key-auth'),
      plugin('fence', 'ip-restriction', { deny: ['0.0.0.0/0'] }),
      ...times(OTHERS, (index) => route(`route-${index}`, { hostnames: [`host-${index}.test`], path: '/' })),
    ]);
    await cluster.api.applyAll([...estate.routes.values()].map(manifestOf));
    const gateways = await gatewaysForTest(cluster, { flavor });
    const launch = () =>
      launchController(cluster, {
        args: [...LEASE, '--update-status=false'],
        env: { CONTROLLER_ELECTION_ID: 'lockstep' },
      });
    let leader = await launch();
    await gateways.waitReady();
    let standby = await launch();

    const shared = HOSTS.flatMap((host) =>
      PATHS.map((path): Request => ({ host, path, answers: new Set(), routes: new Set() })),
    );
    const others = times(OTHERS, (index): Request => ({
      host: `host-${index}.test`,
      path: '/',
      answers: new Set(['web']),
      routes: new Set([index]),
    }));
    const note = (): void => {
      for (const request of shared) {
        const { answer, by } = estate.ruling(request.host, request.path);
        request.answers.add(answer);
        request.routes.add(by);
      }
    };
    note();

    const found = { requests: 0, passedGuard: [] as string[], failedUnchanged: [] as string[], failedChanged: 0 };
    async function ask(request: Request): Promise<void> {
      const { host, path, answers, routes } = request;
      // No URL repeats, so Kong's router cache hides nothing.
      const url = `${path.replace(/\/$/, '')}/n${found.requests++}`;
      const answer = await gateways
        .proxy(gateways.pod(), url, { headers: { host }, timeoutMs: 60_000 })
        .then(answerOf, String);
      if (answers.has(answer)) return;
      const finding = `${host}${path} got ${answer}, not ${[...answers].join(' or ')}`;
      const isOpen = (one: Answer) => BACKENDS.includes(String(one));
      if (isOpen(answer) && ![...answers].some(isOpen)) found.passedGuard.push(finding);
      else if (routes.size === 1) found.failedUnchanged.push(finding);
      else found.failedChanged += Number(!isOpen(answer) && Number(answer) !== 401 && Number(answer) !== 403);
    }
    const done = new AbortController();
    onTestFinished(() => done.abort());
    const changing = () => shared.filter(({ routes }) => routes.size > 1);
    const lanes = [() => shared, () => others, changing, changing].map(async (requests) => {
      for (let index = 0; !done.signal.aborted; index++) {
        const all = requests();
        await Promise.all([all.length > 0 && ask(all[index % all.length]!), sleep(3)]);
      }
    });

    let kills = 0;
    for (let round = 1; round <= CHANGES / CHANGES_PER_ROUND; round++) {
      const killAt = round % ROUNDS_PER_KILL === 0 && dice.pick([2, 4, 6, 8]);
      for (let change = 0; change < CHANGES_PER_ROUND; change++) {
        for (const write of estate.change()) {
          estate.write(write);
          note();
          await (write.rules.length > 0
            ? cluster.api.apply(manifestOf(write))
            : cluster.api.delete(write.kind, write.name));
        }
        await sleep(dice.pick([0, 0, 50, 300]));
        if (change !== killAt) continue;
        await leader.stop('SIGKILL');
        [leader, standby] = [standby, await launch()];
        kills++;
      }
      // Either may have won the Lease.
      await waitFor('a leader', async () => {
        [leader, standby] = [standby, leader];
        return (await leader.inspector('/api/status')).json().leadership.leading;
      });
      await cluster.api.apply(route('last', { path: `/round-${round}` }));
      await served(gateways, `/round-${round}`, 'web');
      await settled(leader, gateways);
      for (const request of shared) Object.assign(request, { answers: new Set(), routes: new Set() });
      note();
    }
    done.abort();
    await Promise.all(lanes);

    const { passedGuard, failedUnchanged } = found;
    printFigures({
      changes: CHANGES,
      kills,
      ...found,
      passedGuard: passedGuard.length,
      failedUnchanged: failedUnchanged.length,
    });
    expect([...new Set([...passedGuard, ...failedUnchanged])]).toEqual([]);
  },
);
