// The ways to ask for a verdict, other than by serving it.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { check } from '../../src/cli/check/check.ts';
import { readFlags, type GivenFlags } from '../../src/cli/flags/index.ts';
import { FLEET_ANNOTATION } from '../../src/model/fleets.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { scratch } from '../adapters/files/scratch.ts';
import { makeCertificate } from '../support/certificates.ts';
import type { Replica } from '../support/daemon.ts';
import { GATEWAY_CLASS } from '../support/manifests.ts';

export const DEDICATED_CLASS: RawObject = {
  ...GATEWAY_CLASS,
  metadata: { name: 'own', annotations: { [FLEET_ANNOTATION]: 'dedicated' } },
};

export function checked(objects: readonly object[], flags: GivenFlags = {}) {
  const { dir } = scratch({ 'all.yaml': objects.map((object) => stringify(object)).join('---\n') });
  return check({ paths: [dir], flags: readFlags({ 'election-namespace': 'kong', ...flags }, {}), assume: [] });
}

export async function webhookFlags(): Promise<GivenFlags> {
  const { cert, key } = await makeCertificate({ names: ['webhook.test'] });
  const files = scratch({ 'tls.crt': cert, 'tls.key': key });
  return {
    'admission-webhook-listen': '127.0.0.1:0',
    'admission-webhook-cert-file': files.path('tls.crt'),
    'admission-webhook-key-file': files.path('tls.key'),
  };
}

/** What the webhook says to the creation of an object. */
export async function review({ logs }: Replica, object: RawObject): Promise<{ allowed: boolean; said: string }> {
  const url = String(logs.find((line) => line['logger'] === 'webhook')?.['url']);
  const body = {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: { uid: 'u', operation: 'CREATE', object },
  };
  const sent = request(url, { method: 'POST', agent: false, rejectUnauthorized: false }).end(JSON.stringify(body));
  const [reply] = (await once(sent, 'response')) as [IncomingMessage];
  const { response } = (await json(reply)) as {
    response: { allowed: boolean; status?: { message: string }; warnings?: string[] };
  };
  return {
    allowed: response.allowed,
    said: [response.status?.message ?? [], response.warnings ?? []].flat().join('\n'),
  };
}
