import type { FleetView, ReadinessCheck } from '../model/view.ts';
import type { Fleet } from './fleet.ts';
import { activeName, lifecycleOf, viewOf } from './gateway/standing.ts';
import type { WatchContext } from './watch.ts';
import { isListed } from './watches.ts';

export function fleetView({ name, settings, sync, nodes, bench, reporter }: Fleet): FleetView {
  const { value, context } = sync.snapshot;
  return {
    name,
    gateway: settings.dedicated && settings.onlyGateway,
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

/** A dedicated fleet's trouble is its tenant's, and fails no check. */
export function readiness(watches: readonly WatchContext[], fleet: Fleet): ReadinessCheck[] {
  const check = (name: string, ok: boolean, detail: string): ReadinessCheck =>
    ok ? { name, ok } : { name, ok, detail };
  const checks = watches.map((watch) =>
    check(`watch/${watch.spec.id}`, isListed(watch), watch.error?.message ?? 'not listed yet'),
  );
  checks.push(check('routing-model', fleet.loaded, fleet.secrets.trouble ?? 'not everything is loaded yet'));
  if ('fixed' in fleet.settings.fleet) {
    const serving = fleet.nodes.snapshots.some((node) => lifecycleOf(node) === 'ready' && node.context.complete);
    checks.push(check('kong', serving, 'Kong does not serve a configuration from this controller yet'));
  }
  return checks;
}
