import type { SnapshotFrom } from 'xstate';
import type { FleetView, LeadershipView, ReadinessCheck } from '../model/view.ts';
import type { Fleet } from './fleet.ts';
import { activeName, lifecycleOf, viewOf } from './gateway/summary.ts';
import type { leadershipMachine } from './leadership.ts';
import type { WatchContext } from './watch.ts';
import { isListed } from './watches.ts';

/** In the words that the inspector's API has for it. */
function isolationOf({ rollout, state }: Fleet): string {
  if (rollout.matches({ edits: 'searching' })) return 'isolating';
  if (rollout.matches({ edits: { blocked: 'noCulprit' } })) return 'holding';
  return state.inFallback ? 'fallback' : 'nominal';
}

export function fleetView(fleet: Fleet): FleetView {
  const { name, settings, compile, rollout, reporting, nodes, revisions, reporter } = fleet;
  return {
    name,
    gateway: settings.dedicated && settings.onlyGateway,
    compiling: rollout.matches({ intake: 'vetting' }) ? 'vetting' : compile.value,
    isolating: isolationOf(fleet),
    reporting: activeName(reporting.value),
    revision: rollout.context.wanted,
    pushesHeld: rollout.context.blocker,
    gateways: nodes.snapshots.map((snapshot) => viewOf(snapshot, revisions)),
    holds: reporter.holds(),
    statusBacklog: reporter.backlog,
  };
}

export function leadershipView(snapshot: SnapshotFrom<typeof leadershipMachine>, now: number): LeadershipView {
  const { identity, lease, seenAt, lastFailure } = snapshot.context;
  const leading = snapshot.hasTag('leading');
  const holder = lease?.holder || undefined;
  const isHeldByAnother = holder !== identity && now < seenAt + (lease?.durationMs ?? 0);
  const leader = leading ? identity : isHeldByAnother ? holder : undefined;
  return { state: activeName(snapshot.value), identity, leading, holder, leader, error: lastFailure?.message };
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
