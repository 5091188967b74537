import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { selfSigned } from '../../src/sandbox/gateway/self-signed.ts';
import { World } from '../support/daemon.ts';

const read = (path: string) => readFileSync(join(import.meta.dirname, '../..', path), 'utf8');
const ALERTS = read('deploy/chart/alerts.yaml');

it('exports every metric that the alerts and the docs name', async () => {
  const { cert, key } = selfSigned();
  const world = new World();
  const webhook = { 'admission-webhook-listen': '127.0.0.1:0', 'admission-webhook-cert': cert };
  await world.addReplica({ flags: { ...webhook, 'admission-webhook-key': key } });
  await world.addReplica({ flags: { shadow: 'true' } });
  const scrapes = await Promise.all(world.replicas.map(async (replica) => (await replica.get('/metrics')).body));

  const pages = readdirSync(join(import.meta.dirname, '../../docs')).filter((name) => name.endsWith('.md'));
  const text = [ALERTS, read('README.md'), ...pages.map((page) => read(`docs/${page}`))].join('\n');
  const named = [...new Set(text.match(/\b(lockstep|ingress_controller)_\w+/g))];
  expect(named).toContain('lockstep_leader');
  expect(named.filter((name) => !scrapes.join().includes(`# TYPE ${name} `))).toEqual([]);
});

it('says what to do for each alert', () => {
  const alerts = parse(ALERTS).groups.flatMap(({ rules }: any) => rules.map(({ alert }: any) => alert));
  expect(read('docs/operations.md').match(/(?<=^### )Lockstep\w+/gm)).toEqual(alerts);
});
