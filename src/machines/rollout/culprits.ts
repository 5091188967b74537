import { blame } from '../../fallback/blame.ts';
import { worthVetting } from '../../fallback/vetting.ts';
import { describeKey } from '../../model/keys.ts';
import type { Quarantined } from '../../model/ledger.ts';
import type { RequestOf } from '../../model/requests.ts';
import type { Revision } from '../../model/revision.ts';
import { withChanges } from '../../model/table.ts';
import type { PushRejected } from '../config-sync/events.ts';
import type { Mismatch } from '../gateway/context.ts';
import type { Revisions } from '../revisions.ts';
import type { RolloutContext, RolloutDeps } from './context.ts';

const OBJECTS_NAMED = 5;

/** Its snapshots, and those of the plugins that a trial has only on validation routes. */
export function shownToKong({ snapshots, validationRoutes = [] }: Revision): Revision['snapshots'] {
  return withChanges(
    snapshots,
    validationRoutes.map((row) => [row.key, row]),
  );
}

export function culpritsOf(
  revisions: Revisions,
  rejection: Pick<PushRejected, 'build' | 'objections' | 'signature'>,
): Quarantined[] {
  const build = revisions.build(rejection.build);
  const revision = revisions.get(build?.revision);
  if (!build || !revision) return [];
  return blame(rejection.objections, build.plan, shownToKong(revision), rejection.signature);
}

export function configIdOf(revisions: Revisions, build: string): string {
  return revisions.get(revisions.build(build)?.revision)?.configId ?? '';
}

export function mismatchOf(revisions: Revisions, rejection: PushRejected): Mismatch {
  const culprits = culpritsOf(revisions, rejection);
  const named = culprits.map(({ key, objections }) => `${describeKey(key)} (${objections[0]?.message})`);
  const more = named.length > OBJECTS_NAMED ? ` and ${named.length - OBJECTS_NAMED} more` : '';
  const what =
    named.length > 0 ? named.slice(0, OBJECTS_NAMED).join(', ') + more : 'the configuration, naming no object';
  return {
    why: `it is new, and refuses ${what}`,
    configId: configIdOf(revisions, rejection.build),
    snapshots: culprits.map(({ key, fingerprint }) => ({ key, fingerprint })),
  };
}

/** For the few routes and plugins that the desired revision changes. Nothing if there are none, or too many. */
export function vetChanges(
  { fleet, desired, vetted }: RolloutContext,
  deps: RolloutDeps,
): RequestOf<'vet'> | undefined {
  const { revisions, settings } = deps;
  const before = revisions.get(vetted?.revision);
  if (settings.vetLimit === 0 || before?.configId === revisions.get(desired?.revision)?.configId) return undefined;
  const vetter = deps.vetter();
  const build = revisions.whole(desired?.revision, vetter?.facts.profile.id);
  if (!vetter || !build) return undefined;
  const entities = worthVetting(build.plan, before?.plans[vetter.facts.profile.id]?.config, settings.vetLimit);
  return entities.length > 0 ? { type: 'vet', fleet, node: vetter.node, build: build.id, entities } : undefined;
}

/** For every route and plugin of the revision that was refused. */
export function vetEverything({ fleet, search }: RolloutContext, deps: RolloutDeps): RequestOf<'vet'> | undefined {
  const vetter = deps.vetter();
  const build = deps.revisions.whole(search?.refused, vetter?.facts.profile.id);
  if (!vetter || !build || deps.settings.vetLimit === 0) return undefined;
  const entities = worthVetting(build.plan, undefined, Infinity);
  return { type: 'vet', fleet, node: vetter.node, build: build.id, entities, blameCrashes: true };
}
