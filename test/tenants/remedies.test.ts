import { describe, expect, it } from 'vitest';
import { asText } from '../../src/cli/check/text.ts';
import type { GivenFlags } from '../../src/cli/flags/index.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { ShadowReport } from '../../src/runtime/shadow/comparison.ts';
import { INSTANT_TIMING } from '../../src/sandbox/gateway/index.ts';
import { makeCertificate } from '../support/certificates.ts';
import { until, World, type Replica } from '../support/daemon.ts';
import { consumer, consumerWithKey, ingress, plugin, route, secret, tlsSecret } from '../support/manifests.ts';
import { checked } from './judges.ts';
import { BASE, gatewayWith, reserving } from './platform.ts';

interface Remedy {
  flags?: GivenFlags;
  objects?: RawObject[];
}

const TEMPLATE = [
  plugin('red/template', 'request-transformer', { config: { add: { headers: ['a:$(tostring(1))'] } } }),
  route('red/template', { plugins: 'template' }),
];
const STRANGER = [
  ...consumerWithKey('blue/till', 'key'),
  plugin('red/auth', 'key-auth'),
  route('red/shop', { plugins: 'auth' }),
  ingress('red/site', { annotations: { plugins: 'auth' } }),
];
const RESERVED = reserving('red', 'shop.test');

// Each does what a report says, to the letter.

function byTrust(text: string): Remedy {
  const namespaces = [...text.matchAll(/add (\S+) to --trusted-namespaces/g)].map(([, name]) => name);
  return { flags: { 'trusted-namespaces': namespaces.join() } };
}

function byList(text: string): Remedy {
  return { flags: { 'tenant-plugins': `cors,${/may not use (\S+): add it to --tenant-plugins/.exec(text)?.[1]}` } };
}

function byAnnotation(text: string): Remedy {
  const [, host = '', namespace = ''] =
    /(\S+) is reserved.* lockstep\.internal\/hostnames of the Namespace (\w+)/.exec(text) ?? [];
  return { objects: [reserving(namespace, host)] };
}

function byGrant(text: string): Remedy {
  return { objects: [...text.matchAll(/apply: (\{.*\})/g)].map(([, grant = '']) => JSON.parse(grant) as RawObject) };
}

describe('check says what keeps', () => {
  it.each<[string, RawObject[], (text: string) => Remedy, GivenFlags?]>([
    ['Lua', TEMPLATE, byTrust],
    ['Lua that no route names yet', TEMPLATE.slice(0, 1), byTrust],
    [
      'a credential in a vault',
      [secret('red/till-key', { key: 'k', secret: '{vault://env/a}' }, 'jwt'), consumer('red/till')],
      byTrust,
    ],
    ['a large credential', consumerWithKey('red/till', 'k'.repeat(20_000)), byTrust],
    ['a type that is not listed', STRANGER.slice(2), byList, { 'tenant-plugins': 'cors' }],
    [
      "a listener's host",
      [gatewayWith('kong/door', [{ hostname: 'a.test' }]), ingress('red/a', { host: 'a.test' })],
      byTrust,
    ],
    ['a reserved host on an HTTPRoute', [RESERVED, route('blue/a', { hostnames: ['shop.test'] })], byAnnotation],
    ['a reserved host on an Ingress', [RESERVED, ingress('blue/a', { host: 'shop.test' })], byAnnotation],
    ["another namespace's consumers, by a grant", STRANGER, byGrant],
    ["another namespace's consumers, by the flag", STRANGER, byTrust],
  ])('%s', async (_, objects, follow, flags = {}) => {
    const before = await checked([...BASE, ...objects], flags);
    expect(before.result === 'refused' || before.keptOut !== undefined).toBe(true);
    const remedy = follow(asText(before));
    const after = await checked([...BASE, ...objects, ...(remedy.objects ?? [])], { ...flags, ...remedy.flags });
    expect(after).toMatchObject({ result: 'clean', problems: [] });
    expect(after.keptOut).toBeUndefined();
  });
});

describe('--shadow', () => {
  /** Beside a gateway that is served as KIC would serve it. */
  async function beside(objects: RawObject[]): Promise<World> {
    const world = new World();
    world.cluster.apply([...BASE, ...objects]);
    await world.addPod({ timing: INSTANT_TIMING });
    const incumbent = await world.addReplica({ flags: { 'trusted-namespaces': '*' } });
    await world.podsReady();
    await incumbent.stop();
    return world;
  }

  async function reportOf(world: World, flags: GivenFlags = {}) {
    const shadow: Replica = await world.addReplica({ flags: { shadow: 'true', ...flags } });
    let report: ShadowReport | undefined;
    await until('a comparison', async () => {
      report = JSON.parse((await shadow.get('/api/shadow')).body) as ShadowReport;
      return report.state === 'compared';
    });
    await shadow.stop();
    const { routes, refused, keptOut } = report as Extract<ShadowReport, { state: 'compared' }>;
    const lines = [
      ...[...routes, ...refused].map(({ object, why }) => `${object}: ${why}`),
      ...keptOut.map(({ message }) => message),
    ];
    return lines.join('\n');
  }

  it('says what keeps each thing that would be refused, and with that nothing would change', async () => {
    const world = await beside([...TEMPLATE, ...STRANGER, RESERVED, route('green/grab', { hostnames: ['shop.test'] })]);
    const text = await reportOf(world);
    expect(text).toMatch(/red\/template.*add red to --trusted-namespaces/);
    expect(text).toMatch(/green\/grab.*shop\.test is reserved/);
    world.cluster.apply([...byGrant(text).objects!, ...byAnnotation(text).objects!]);
    const { flags } = byTrust(text.replaceAll(/^The consumers.*/gm, ''));
    expect(await reportOf(world, flags)).toBe('');
  });

  it('names a credential and a certificate that would be left out', async () => {
    const secure = { port: 443, protocol: 'HTTPS', hostname: 'shop.test', tls: { certificateRefs: [{ name: 'tls' }] } };
    const world = await beside([
      RESERVED,
      tlsSecret('blue/tls', await makeCertificate({ names: ['shop.test'] })),
      gatewayWith('blue/door', [secure]),
      ...consumerWithKey('green/till', 'k'.repeat(20_000)),
    ]);
    const text = await reportOf(world);
    expect(text).toMatch(/blue\/door.*shop\.test is reserved/);
    expect(text).toMatch(/green\/till.*add green to --trusted-namespaces/);
  });
});
