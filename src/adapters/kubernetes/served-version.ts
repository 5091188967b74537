import { z } from 'zod';
import { failure, type Outcome } from '../../model/failure.ts';
import { apiVersionOf, RESOURCES, type Resource } from '../../model/kinds.ts';
import type { Call, Transport } from './transport.ts';

type Limits = Pick<Call, 'timeoutMs' | 'signal'>;
type Versions = Outcome<{ versions: string[] }>;

const crdListSchema = z.object({
  kind: z.literal('CustomResourceDefinitionList'),
  items: z.array(
    z.object({
      spec: z.object({ versions: z.array(z.object({ name: z.string(), served: z.boolean() })) }),
      status: z.object({ conditions: z.array(z.object({ type: z.string(), status: z.string() })).nullish() }),
    }),
  ),
});
const groupListSchema = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ version: z.string() })) })),
});
const resourceListSchema = z.object({ resources: z.array(z.object({ name: z.string() })) });

/**
 * The most preferred version of a custom kind that the cluster serves. A starting API server, or a proxy before it, can
 * answer 404 for anything, so only a successful answer that lacks the kind makes it `absent`.
 */
export async function findServedVersion(
  transport: Transport,
  resource: Resource,
  limits: Limits,
): Promise<Outcome<{ apiVersion: string }>> {
  const { group, plural, versions: known } = RESOURCES[resource];
  const action = `look for the CRD ${plural}.${group}`;
  const get = async <T>(path: string, schema: z.ZodType<T>): Promise<Outcome<{ data: T }>> => {
    const answer = await transport.json({ action, path, ...limits });
    if (!answer.ok) return answer;
    const { data } = schema.safeParse(answer.body);
    return data ? { ok: true, data } : failure('error', `${action}: the answer is not the expected list`);
  };

  const fromCrd = async (): Promise<Versions> => {
    const query = `fieldSelector=metadata.name%3D${plural}.${group}`;
    const crds = await get(`/apis/apiextensions.k8s.io/v1/customresourcedefinitions?${query}`, crdListSchema);
    if (!crds.ok) return crds;
    const versions = crds.data.items
      .filter((crd) => crd.status.conditions?.some(({ type, status }) => type === 'Established' && status === 'True'))
      .flatMap((crd) => crd.spec.versions);
    return { ok: true, versions: versions.filter(({ served }) => served).map(({ name }) => name) };
  };

  const fromDiscovery = async (): Promise<Versions> => {
    // Discovery lacks custom kinds until the server is ready.
    const ready = await transport.send({ action: `${action}: /readyz`, path: '/readyz', ...limits }, drain);
    if (!ready.ok && ready.reason !== 'forbidden') return ready;
    const groups = await get('/apis', groupListSchema);
    if (!groups.ok) return groups;
    const versions: string[] = [];
    for (const { version } of groups.data.groups.find(({ name }) => name === group)?.versions ?? []) {
      const kinds = await get(`/apis/${group}/${encodeURIComponent(version)}`, resourceListSchema);
      if (!kinds.ok) return kinds;
      if (kinds.data.resources.some(({ name }) => name === plural)) versions.push(version);
    }
    return { ok: true, versions };
  };

  let served = await fromCrd();
  if (!served.ok && served.reason === 'forbidden') served = await fromDiscovery();
  if (!served.ok) return served.reason === 'not-found' ? { ...served, reason: 'error' } : served;
  const { versions } = served;
  const version = known.find((candidate) => versions.includes(candidate));
  if (version) return { ok: true, apiVersion: apiVersionOf(resource, version) };
  const cause = versions.length > 0 ? `serves ${versions.join(', ')}, not ${known.join(' or ')}` : 'is not installed';
  return failure('absent', `list ${plural}: the CRD ${plural}.${group} ${cause}`);
}

async function drain(body: AsyncIterable<Buffer>): Promise<Outcome> {
  for await (const _ of body);
  return { ok: true };
}
