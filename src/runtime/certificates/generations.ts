import { randomUUID, X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { z } from 'zod';

const LIFETIME_MS = 3650 * 86_400_000;
/** A certificate is renewed once this share of its life is over. */
const RENEW_AT = 2 / 3;

const tlsSchema = z
  .object({ cert: z.string(), key: z.string(), ca: z.string() })
  .refine((tls) => new X509Certificate(tls.cert).subject && createSecureContext(tls));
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

/** When a share of the life of its first certificate to get there is over. */
function timeAt(share: number, { gateway, controller }: Generation): number {
  const times = [gateway, controller].map(({ cert }) => {
    const { validFrom, validTo } = new X509Certificate(cert);
    return Date.parse(validFrom) * (1 - share) + Date.parse(validTo) * share;
  });
  return Math.round(Math.min(...times));
}

export const expiryOf = (generation: Generation): number => timeAt(1, generation);
export const renewalAt = (generation: Generation): number => timeAt(RENEW_AT, generation);

/** Gateways start with the newest pair. The controller presents the oldest, which every running gateway trusts. */
export function tlsOf({ generations }: Issued, side: Side): Tls {
  const { cert, key } = (side === 'gateway' ? (generations.at(-1) ?? generations[0]) : generations[0])[side];
  return { cert, key, ca: generations.map((one) => one[side].ca.replace(/\n?$/, '\n')).join('') };
}
