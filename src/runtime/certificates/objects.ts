// How the issued certificates stand in the cluster's objects.
import { z } from 'zod';
import type { RawObject } from '../../model/ports/cluster.ts';
import { RESTART_ANNOTATION } from '../../model/provisioning.ts';
import { issuedSchema, tlsOf } from './generations.ts';
import type { Issued, Side, Tls } from './generations.ts';

/** All else is derived from what this key holds. */
const ISSUED_KEY = 'issued.json';

const decoded = z.string().transform((text) => Buffer.from(text, 'base64').toString());
const encoded = (text: string): string => Buffer.from(text).toString('base64');
const secretSchema = z.object({ data: z.record(z.string(), decoded) });
const deploymentSchema = z.object({
  metadata: z.object({ generation: z.number().default(0) }),
  spec: z.looseObject({
    template: z.looseObject({ metadata: z.looseObject({ annotations: z.record(z.string(), z.string()).default({}) }) }),
  }),
  status: z.record(z.string(), z.unknown()).default({}),
});
const webhooksSchema = z.array(z.looseObject({ clientConfig: z.looseObject({}) })).default([]);

const dataIn = (secret: RawObject | undefined): Record<string, string> =>
  secretSchema.safeParse(secret).data?.data ?? {};

function tlsIn(secret: RawObject | undefined): Tls | undefined {
  const { 'tls.crt': cert, 'tls.key': key, 'ca.crt': ca } = dataIn(secret);
  return cert && key && ca ? { cert, key, ca } : undefined;
}

export function savedIn(secret: RawObject | undefined): Issued | undefined {
  const saved = dataIn(secret)[ISSUED_KEY];
  try {
    return saved === undefined ? undefined : issuedSchema.parse(JSON.parse(saved));
  } catch {
    // The parser's own message would quote keys.
    throw new Error(`${ISSUED_KEY} in the Secret ${secret?.metadata.name} is damaged: delete that Secret`);
  }
}

/** Two Secrets that something else has made count as the first generation. */
export function adopted(secrets: Readonly<Record<Side, RawObject | undefined>>): Issued | undefined {
  const [gateway, controller] = [tlsIn(secrets.gateway), tlsIn(secrets.controller)];
  return gateway && controller && { generations: [{ gateway, controller }] };
}

function withData(secret: RawObject, texts: Readonly<Record<string, string>>): RawObject {
  const data = Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, encoded(text)]));
  return { type: 'kubernetes.io/tls', ...secret, data: { ...(secret['data'] as object), ...data } };
}

export function withIssued(secret: RawObject, issued: Issued): RawObject {
  return withData(secret, { [ISSUED_KEY]: JSON.stringify(issuedSchema.parse(issued)) });
}

export function withTls(secret: RawObject, issued: Issued, side: Side): RawObject {
  const { cert, key, ca } = tlsOf(issued, side);
  return withData(secret, { 'tls.crt': cert, 'tls.key': key, 'ca.crt': ca });
}

export function withCaBundle(configuration: RawObject, issued: Issued): RawObject {
  const caBundle = encoded(tlsOf(issued, 'controller').ca);
  const webhooks = webhooksSchema.parse(configuration['webhooks']);
  return {
    ...configuration,
    webhooks: webhooks.map((one) => ({ ...one, clientConfig: { ...one.clientConfig, caBundle } })),
  };
}

/** As `kubectl rollout restart` does it. */
export function withRestart(deployment: RawObject, { restart }: Issued): RawObject {
  if (restart === undefined) return deployment;
  const { spec } = deploymentSchema.parse(deployment);
  spec.template.metadata.annotations[RESTART_ANNOTATION] = restart;
  return { ...deployment, spec };
}

export function hasRestarted(deployment: RawObject, { restart }: Issued): boolean {
  const { metadata, spec, status } = deploymentSchema.parse(deployment);
  return (
    spec.template.metadata.annotations[RESTART_ANNOTATION] === restart &&
    status['observedGeneration'] === metadata.generation &&
    status['updatedReplicas'] === status['replicas']
  );
}

export function hasReadyPods(deployment: RawObject): boolean {
  return !!deploymentSchema.parse(deployment).status['readyReplicas'];
}
