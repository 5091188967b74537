import type { Logger } from 'pino';
import type { ClusterPort } from '../model/ports/cluster.ts';
import type { KongPort } from '../model/ports/kong.ts';
import type { Resolver } from '../model/ports/resolver.ts';
import type { Settings } from '../model/settings.ts';
import type { Vault } from '../streams/index.ts';
import type { Clock } from './clock.ts';
import type { CorePort } from './core-port.ts';

/** The shell's injected dependencies. */
export interface ShellDeps {
  readonly settings: Settings;
  readonly core: CorePort;
  readonly cluster: ClusterPort;
  readonly kong: KongPort;
  /** Without it, no name is looked up. */
  readonly resolver?: Resolver;
  /** By name, the companion plugin's files, for provisioned fleets. */
  readonly pluginFiles?: Readonly<Record<string, string>>;
  readonly vault: Vault;
  readonly clock: Clock;
  readonly log: Logger;
}
