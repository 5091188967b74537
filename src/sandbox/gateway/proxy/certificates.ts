import { createSecureContext, type SecureContext } from 'node:tls';
import { isVaultReference, type Config } from '../config/schemas.ts';

/** The exact name wins, then a wildcard for the first label, one for the last, and `*`. */
export function certificateFor({ snis, certificates }: Config, serverName: string): SecureContext | undefined {
  const names = [serverName, serverName.replace(/^[^.]+/, '*'), serverName.replace(/[^.]+$/, '*'), '*'];
  const [sni] = names.flatMap((wanted) => snis.filter(({ name }) => name === wanted));
  const found = certificates.find(({ id }) => id === sni?.certificate.id);
  if (!found || [found.cert, found.key].some(isVaultReference)) return undefined;
  return createSecureContext({ cert: found.cert, key: found.key });
}
