import { expect, it } from 'vitest';
import { readManifests } from '../../src/adapters/files/index.ts';
import { compileFleets } from '../../src/cli/check/compile.ts';
import { complete, servedBy } from '../../src/cli/check/input.ts';
import { readFlags } from '../../src/cli/flags/index.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { parseRequest, tracer } from '../../src/query/index.ts';
import { Vault } from '../../src/streams/index.ts';
import { scratch } from '../adapters/files/scratch.ts';
import { caBundle } from '../scenarios/extensions.ts';
import { makeCertificate } from '../support/certificates.ts';
import { profileOf } from '../support/compile.ts';
import { gateway, GATEWAY_CLASS, route, service, tlsSecret } from '../support/manifests.ts';

async function tracerOf(items: readonly RawObject[]) {
  const { dir } = scratch({ 'all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
  const completed = complete(await readManifests([dir]), { flags: readFlags({}, {}), assume: [] });
  const profile = { ...profileOf('expressions'), hasFilters: true, hasExtensions: true } as const;
  const kong = { profile, validate: async () => [], close() {} };
  const { fleets } = await compileFleets(completed.objects, completed.settings, kong, new Vault(new Uint8Array(32)));
  const trace = tracer(servedBy(fleets, completed));
  return (url: string) => trace(parseRequest({ url }));
}

it('a trace names the client certificate that a request needs, and an h2c backend', async () => {
  const edge = gateway({ 'shop.test': 'shop' });
  const validation = { caCertificateRefs: [{ group: '', kind: 'ConfigMap', name: 'ca' }] };
  const trace = await tracerOf([
    GATEWAY_CLASS,
    { ...edge, spec: { ...(edge['spec'] as object), tls: { frontend: { default: { validation } } } } },
    tlsSecret('shop', await makeCertificate({ names: ['shop.test'] })),
    caBundle('ca', (await makeCertificate({ names: ['ca'], ca: true })).cert),
    { ...service('web'), spec: { ports: [{ port: 80, appProtocol: 'kubernetes.io/h2c' }] } },
    route('app', { hostnames: ['shop.test'] }),
  ]);
  expect(trace('https://shop.test/app').guards).toEqual(['a client certificate']);
  expect(trace('http://shop.test/app')).toMatchObject({ guards: [], forwarded: { protocol: 'h2c' } });
  expect(trace('http://shop.test/app/a%2Fb').status).toBe(400);
});
