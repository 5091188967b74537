import { failure } from '../../model/failure.ts';
import type { ClusterPort } from '../../model/ports/cluster.ts';
import type { KongPort } from '../../model/ports/kong.ts';
import type { Unsealer } from '../../model/sealed.ts';
import type { Settings } from '../../model/settings.ts';
import { dryKong } from './dry-kong.ts';

interface ConfinedDeps {
  readonly settings: Settings;
  readonly cluster: ClusterPort;
  readonly kong: (unsealer: Unsealer) => KongPort;
}

/** Blocks every write. The core tries only to set a pod's readiness gate, which is reported as a success. */
function readOnly(cluster: ClusterPort): ClusterPort {
  const refuse = () => Promise.resolve(failure('forbidden', 'nothing is written in shadow mode'));
  return {
    list: (...call) => cluster.list(...call),
    watch: (...call) => cluster.watch(...call),
    get: (...call) => cluster.get(...call),
    create: refuse,
    update: refuse,
    apply: refuse,
    remove: refuse,
    updateStatus: (resource, object) => (resource === 'Pod' ? Promise.resolve({ ok: true, object }) : refuse()),
    close: () => cluster.close(),
  };
}

/** Leaves a daemon no way to change anything. Nothing is retained either, so it compiles what a fresh start would. */
export function confined<Options extends ConfinedDeps>(options: Options): Options {
  const silent = {
    election: undefined,
    ledger: undefined,
    brake: undefined,
    pod: undefined,
    provisioning: undefined,
    updateStatus: false,
    emitEvents: false,
  };
  return {
    ...options,
    settings: { ...options.settings, ...silent, fallback: 'exclude', settleMs: 0 },
    cluster: readOnly(options.cluster),
    kong: (unsealer: Unsealer) => dryKong(options.kong(unsealer)),
  };
}
