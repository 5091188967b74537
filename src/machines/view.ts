import type { SnapshotFrom } from 'xstate';
import type { Settings } from '../model/settings.ts';
import type { FleetView, ReadinessCheck, WatchView } from '../model/view.ts';
import type { Fleet } from './fleet.ts';
import { activeName, lifecycleOf, viewOf } from './gateway/standing.ts';
import type { WatchContext, watchMachine } from './watch.ts';

/** A ledger that RBAC puts out of reach weakens a promise, but must not keep the controller from starting. */
export function isLedgerDenied({ spec, error }: WatchContext): boolean {
  return spec.feeds === 'ledger' && error?.reason === 'forbidden';
}

export function watchView(
  { value, context }: SnapshotFrom<typeof watchMachine>,
  lastHeardAt: number | undefined,
): WatchView {
  const { spec, loaded, staleSince, error } = context;
  return { id: spec.id, state: activeName(value), loaded, staleSince, lastHeardAt, error: error?.message };
}

export function fleetView({ name, sync, nodes, bench, reporter }: Fleet): FleetView {
  const { value, context } = sync.snapshot;
  return {
    name,
    compiling: activeName(value.compiling),
    isolating: activeName(value.isolating),
    reporting: activeName(value.reporting),
    revision: context.wanted,
    pushesHeld: context.pushesHeld,
    gateways: nodes.snapshots.map((snapshot) => viewOf(snapshot, bench.revisions)),
    holds: reporter.holds(),
    statusBacklog: reporter.backlog,
  };
}

export function readiness(settings: Settings, watches: readonly WatchContext[], fleet: Fleet): ReadinessCheck[] {
  const check = (name: string, ok: boolean, detail: string): ReadinessCheck =>
    ok ? { name, ok } : { name, ok, detail };
  const checks = watches.map((watch) =>
    check(`watch/${watch.spec.id}`, watch.loaded || isLedgerDenied(watch), watch.error?.message ?? 'not listed yet'),
  );
  checks.push(check('routing-model', fleet.loaded, fleet.secrets.trouble ?? 'not everything is loaded yet'));
  if ('fixed' in settings.fleet) {
    const serving = fleet.nodes.snapshots.some((node) => lifecycleOf(node) === 'ready' && node.context.complete);
    checks.push(check('kong', serving, 'Kong does not serve a configuration from this controller yet'));
  }
  return checks;
}
