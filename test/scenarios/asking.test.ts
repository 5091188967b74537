import { expect, it } from 'vitest';
import { traceWithoutSecrets } from '../../src/cli/ask/withheld.ts';
import { lockstep } from '../journal/terminal.ts';
import { makeCertificate } from '../support/certificates.ts';
import { gateway, plugin, route, tlsSecret } from '../support/manifests.ts';
import { Operator } from '../support/operator.ts';
import { expectHolds, stage } from './stage.ts';

const CANARY = route('canary', {
  path: '/cart',
  backend: 'other',
  match: { headers: [{ name: 'x-canary', value: 'yes' }] },
});

it('status shows the leader, the gateways and what is held back', async () => {
  const { daemon } = await stage({ objects: [route('cart', { plugins: 'gone' }), route('till', { backend: 'gone' })] });
  await expectHolds(daemon, { 'HTTPRoute/default/cart': 'closed' });
  const { status, stdout } = await lockstep('status', `--url=${daemon.urls.inspector}`);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    new RegExp(`^Requests to 2 routes fail.*\nLeader: ${daemon.name}\\S*\n\nFleet default.*\n.*serving +takes traffic`),
  );
  expect(stdout).toMatch(
    /Held back\n +HTTPRoute default\/cart, for .* is closed.*gone[^]*Requests fail\n +HTTPRoute default\/till: /,
  );
});

it('a trace tells the leader only the values that rules match on', async () => {
  const { cluster, daemon } = await stage({
    objects: [route('cart', { plugins: 'keys' }), plugin('keys', 'key-auth'), CANARY],
  });
  const { mailbox } = new Operator(cluster.port('operator'));
  const asked = {
    url: 'http://ann:hunter2@shop.test/cart?token=hunter2',
    headers: ['X-Canary: yes', 'apikey: hunter2'],
  };
  const trace = await traceWithoutSecrets(asked, (request) => mailbox.ask<'trace'>({ type: 'trace', ...request }));
  expect(trace).toMatchObject({
    summary: 'Forwarded to default/other:80',
    beaten: [{ object: 'HTTPRoute/default/cart', why: 'the winner has more headers' }],
    forwarded: { path: '/cart?token=hunter2', headers: expect.arrayContaining(['apikey: hunter2']) },
    backends: [{ endpoints: [expect.stringMatching(/^127\./)] }],
  });
  expect(JSON.stringify(daemon.inputs)).toContain('X-Canary: yes');
  expect(JSON.stringify(daemon.inputs)).not.toContain('hunter2');
});

it('a trace names the revision that runs, also one that needed no push', async () => {
  const { cluster, daemon } = await stage({
    objects: [route('cart', { plugins: 'keys' }), plugin('keys', 'key-auth')],
  });
  cluster.apply(plugin('keys', 'key-auth', { config: { no_such_field: true } }));
  await expectHolds(daemon, { 'KongPlugin/default/keys': 'retained' });
  const traced = async () =>
    (await lockstep('trace', 'shop.test/cart', '-H', 'apikey: k', `--url=${daemon.urls.inspector}`, '--json')).json();
  await expect.poll(traced).toMatchObject({ summary: 'Forwarded to default/web:80, behind key-auth', notes: [] });
});

it("a tenant's pattern that backtracks does not hang the daemon", async () => {
  const { daemon } = await stage({ objects: [route('slow', { path: '~/(a+)+b' })] });
  const { status, stderr } = await lockstep('trace', `shop.test/${'a'.repeat(60)}`, `--url=${daemon.urls.inspector}`);
  expect([status, stderr]).toEqual([2, expect.stringContaining('take over 1 s')]);
  expect((await lockstep('trace', 'shop.test/aab', `--url=${daemon.urls.inspector}`)).stdout).toContain(
    'HTTPRoute default/slow',
  );
});

it('the metrics give the expiry of the certificate that serves, and of no other', async () => {
  const notAfter = new Date('2099-01-01T00:00:00Z');
  const pair = await makeCertificate({ names: ['shop.test'], notAfter });
  const { cluster, daemon } = await stage({
    objects: [gateway({ 'shop.test': 'tls' }), tlsSecret('tls', pair), tlsSecret('unused', pair)],
  });
  const expiries = async () => (await daemon.get('/metrics')).body.match(/^lockstep_certificate_expiry.*/gm);
  const expected = [
    `lockstep_certificate_expiry_timestamp_seconds{fleet="default",kind="Secret",namespace="default",name="tls"} ${+notAfter / 1000}`,
  ];
  await expect.poll(expiries).toEqual(expected);
  cluster.apply(tlsSecret('tls', { ...pair, key: 'broken' }));
  await expectHolds(daemon, { 'Secret/default/tls': 'retained' });
  expect(await expiries()).toEqual(expected);
});
