import type { BindAddress } from '../adapters/http/index.ts';
import { createKongAdmin } from '../adapters/kong/index.ts';
import { checkAccess } from '../inspector/index.ts';
import type { Issuer } from '../runtime/certificates/issuer.ts';
import { createLogger, type DaemonOptions, type LogOptions } from '../runtime/index.ts';
import { adminOptionsOf } from './admin-options.ts';
import { currentAdminTls, issuerOf } from './admin-tls.ts';
import { companionsOf } from './runnables.ts';
import type { Environment, Flags } from './flags/index.ts';
import { remarksOn } from './flags/remarks.ts';
import { pluginFiles } from './packaged.ts';
import { settingsOf } from './settings.ts';

const MIB = 2 ** 20;

const unlessOff = (address: BindAddress | 'off'): BindAddress | undefined => (address === 'off' ? undefined : address);

function inspectorAddress(flags: Flags): BindAddress | undefined {
  const address = unlessOff(flags['inspector-bind-address']);
  if (address) checkAccess({ host: address.host, token: flags['inspector-token'] });
  if (!address || flags.given.has('inspector-bind-address')) return address;
  return { ...address, port: flags['diagnostic-server-port'] ?? address.port };
}

/** All that the daemon needs but its source of objects. Throws one line for flags that cannot be used. */
export function configure(
  flags: Flags,
  env: Environment,
  write?: LogOptions['write'],
): Omit<DaemonOptions, 'cluster'> & { readonly issuer: Issuer | undefined } {
  const remarks = remarksOn(flags, env);
  const given = adminOptionsOf(flags);
  const settings = settingsOf(flags, env);
  const log = createLogger({ level: flags['log-level'], format: flags['log-format'], write });
  for (const remark of remarks) log.info({ logger: 'flags' }, remark);
  const issuer = issuerOf(flags, settings);
  const admin = { ...given, tls: currentAdminTls(flags, issuer, log) };
  return {
    settings,
    issuer,
    pluginFiles: settings.provisioning && pluginFiles(),
    kong: (unsealer) => createKongAdmin({ ...admin, unsealer }),
    log,
    shadow: flags.shadow,
    runnables: companionsOf(flags, admin, issuer),
    journal: {
      memoryBytes: flags['journal-memory-mib'] * MIB,
      disk: flags['journal-dir'] ? { path: flags['journal-dir'], bytes: flags['journal-disk-mib'] * MIB } : undefined,
    },
    inspector: { token: flags['inspector-token'] },
    listen: {
      probes: unlessOff(flags['health-probe-bind-address']),
      metrics: unlessOff(flags['metrics-bind-address']),
      inspector: inspectorAddress(flags),
    },
  };
}
