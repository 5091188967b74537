import { blame } from '../../fallback/blame.ts';
import { worthVetting } from '../../fallback/vetting.ts';
import { digestOf } from '../../model/digest.ts';
import { describeKey } from '../../model/keys.ts';
import type { Quarantined } from '../../model/ledger.ts';
import type { RequestOf } from '../../model/requests.ts';
import { withChanges } from '../../model/table.ts';
import type { Mismatch } from '../gateway/context.ts';
import type { Rejection, SyncContext, Vetter } from './context.ts';
import type { Workbench } from './workbench.ts';

/** What config sync may read of its fleet. */
export interface Surroundings {
  readonly bench: Workbench;
  /** Every watch, the ledger's included, has been listed. */
  readonly everythingListed: () => boolean;
  readonly awaitsSecrets: (options: { failing: boolean }) => boolean;
  /** A node whose schemas speak for the fleet, if this replica is the one to ask. */
  readonly vetter: () => Vetter | undefined;
}

const OBJECTS_NAMED = 5;

export function culpritsOf(
  bench: Workbench,
  refusal: Pick<Rejection, 'build' | 'objections' | 'signature'>,
): Quarantined[] {
  const build = bench.revisions.build(refusal.build);
  const revision = bench.revisions.get(build?.revision);
  if (!build || !revision) return [];
  const editions = withChanges(
    revision.editions,
    (revision.specimens ?? []).map((row) => [row.key, row]),
  );
  return blame(refusal.objections, build.plan, editions, refusal.signature);
}

export function mismatchOf(bench: Workbench, rejection: Rejection): Mismatch {
  const culprits = culpritsOf(bench, rejection);
  const named = culprits.map(({ key, objections }) => `${describeKey(key)} (${objections[0]?.message})`);
  const more = named.length > OBJECTS_NAMED ? ` and ${named.length - OBJECTS_NAMED} more` : '';
  const what =
    named.length > 0 ? named.slice(0, OBJECTS_NAMED).join(', ') + more : 'the configuration, naming no object';
  return {
    why: `it is new, and refuses ${what}`,
    shape: bench.revisions.get(bench.revisions.build(rejection.build)?.revision)?.shape ?? 0,
    editions: culprits.map(({ key, fingerprint }) => ({ key, fingerprint })),
  };
}

export function vetRequest(context: SyncContext, around: Surroundings): RequestOf<'vet'> | undefined {
  const { revisions } = around.bench;
  const vetted = revisions.get(context.vetted);
  if (context.vetLimit === 0 || vetted?.shape === revisions.get(context.candidate)?.shape) return undefined;
  const vetter = around.vetter();
  const build = revisions.whole(context.candidate, vetter?.facts.profile.id);
  if (!vetter || !build) return undefined;
  const entities = worthVetting(build.plan, vetted?.plans[vetter.facts.profile.id]?.config, context.vetLimit);
  return entities.length > 0
    ? { type: 'vet', fleet: context.fleet, node: vetter.node, build: build.id, entities }
    : undefined;
}

export function ledgerDigest(bench: Workbench, at: number): string | undefined {
  const saved = bench.ledgerToSave(at);
  return saved && digestOf([saved.record, saved.retained.map(({ fingerprint }) => fingerprint)]);
}
