import { dequal } from 'dequal/lite';
import type { Logger } from 'pino';
import type { AdminTls } from '../adapters/kong/index.ts';
import { messageOf } from '../model/failure.ts';
import { Issuer } from '../runtime/certificates/issuer.ts';
import { adminTlsOf } from './admin-options.ts';
import type { Flags } from './flags/index.ts';
import type { Settings } from '../model/settings.ts';

const REREAD_MS = 1000;

/** Nothing without `--issue-certificates`. Throws one line if that cannot be had. */
export function issuerOf(flags: Flags, { brake }: Settings): Issuer | undefined {
  const adminService = flags['kong-admin-svc'];
  if (!flags['issue-certificates']) return undefined;
  if (!brake || !adminService || flags.shadow)
    throw new Error('--issue-certificates needs --kong-admin-svc, and does not go with --manifests or --shadow');
  const webhook =
    flags['admission-webhook-listen'] !== 'off' &&
    !flags['admission-webhook-cert'] &&
    !flags['admission-webhook-cert-file'];
  return new Issuer({ namespace: brake.namespace, release: flags['election-id'], adminService, webhook });
}

/** What the flags' files hold now, and the issued certificates where they name none. Files that have turned bad are ignored. */
export function currentAdminTls(flags: Flags, issuer: Issuer | undefined, log: Logger): () => AdminTls {
  let given = adminTlsOf(flags);
  let [current, readAt, problem] = [given, performance.now(), ''];

  function reread(): void {
    readAt = performance.now();
    try {
      const read = adminTlsOf(flags);
      if (!dequal(read, given)) log.info({ logger: 'certificates' }, 'The TLS files for the Admin API have changed');
      [given, problem] = [read, ''];
    } catch (error) {
      if (problem !== messageOf(error))
        log.warn({ logger: 'certificates' }, `The old TLS files stay in use: ${messageOf(error)}`);
      problem = messageOf(error);
    }
  }

  return () => {
    if (performance.now() - readAt >= REREAD_MS) reread();
    const { ca, cert, key } = issuer?.tls ?? {};
    const merged = { ...given, ca: given.ca ?? ca, cert: given.cert ?? cert, key: given.key ?? key };
    return dequal(merged, current) ? current : (current = merged);
  };
}
