// Kong reads its certificates only as it starts. So a renewal adds a generation, and retires the old once no pod has it.
import { randomUUID, X509Certificate } from 'node:crypto';
import { z } from 'zod';

const LIFETIME_MS = 3650 * 86_400_000;
/** A certificate is renewed once this share of its life is over. */
const RENEW_AT = 2 / 3;

const tlsSchema = z.object({ cert: z.string(), key: z.string(), ca: z.string() });
const generationSchema = z.object({ gateway: tlsSchema, controller: tlsSchema });

export const issuedSchema = z.object({
  /** One, or the old and the new during a renewal. */
  generations: z.tuple([generationSchema], generationSchema),
  /** Changes whenever the gateways must restart. */
  restart: z.string().optional(),
  /** By then every replica has read this, and only then are the gateways and the webhook's caller given it. */
  knownAt: z.number().optional(),
});

/** One side's key pair, and the CAs that it trusts, in PEM. */
export type Tls = z.infer<typeof tlsSchema>;
export type Generation = z.infer<typeof generationSchema>;
export type Issued = z.infer<typeof issuedSchema>;
export type Side = keyof Generation;

/** The CA's key is thrown away, so nobody can issue a third certificate. */
export async function newGeneration(hosts: Readonly<Record<Side, string>>, now: number): Promise<Generation> {
  const { makeCertificate } = await import('../../adapters/certificates.ts');
  const notAfter = new Date(now + LIFETIME_MS);
  const issuer = await makeCertificate({ names: [`lockstep-ca-${randomUUID()}`], notAfter, ca: true });
  const issue = async (side: Side): Promise<Tls> => ({
    // With a certificate for clients, one gateway could configure another.
    ...(await makeCertificate({ names: [hosts[side]], notAfter, issuer, serverOnly: side === 'gateway' })),
    ca: issuer.cert,
  });
  return { gateway: await issue('gateway'), controller: await issue('controller') };
}

/** How much of its life is over: 1 or more once it has expired. */
function ageOf({ gateway, controller }: Generation, now: number): number {
  const ages = [gateway, controller].map(({ cert }) => {
    const { validFrom, validTo } = new X509Certificate(cert);
    return (now - Date.parse(validFrom)) / (Date.parse(validTo) - Date.parse(validFrom));
  });
  return Math.max(...ages);
}

/** The generations to keep, and whether to add one. `restarted` says that every gateway has started since the last change. */
export function nextGenerations(
  generations: readonly Generation[],
  { now, restarted, renew }: { now: number; restarted: boolean; renew: boolean },
): { kept: Generation[]; add: boolean } {
  const valid = generations.filter((one) => ageOf(one, now) < 1);
  const [only, ...others] = valid;
  if (others.length > 0) return { kept: restarted ? valid.slice(-1) : valid, add: false };
  return { kept: valid, add: !only || renew || ageOf(only, now) >= RENEW_AT };
}

/** Gateways start with the newest pair. The controller presents the oldest, which every running gateway trusts. */
export function tlsOf({ generations }: Issued, side: Side): Tls {
  const { cert, key } = (side === 'gateway' ? (generations.at(-1) ?? generations[0]) : generations[0])[side];
  return { cert, key, ca: generations.map((one) => one[side].ca.replace(/\n?$/, '\n')).join('') };
}
