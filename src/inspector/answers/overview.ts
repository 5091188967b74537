import type { Core } from '../../machines/core.ts';
import { healthOf, type HealthReport } from '../../query/index.ts';
import type { Overview } from '../api.ts';
import { firstOf } from './listing.ts';

const EDITS_LISTED = 100;

export function overviewOf(core: Core, at: number): Overview {
  const view = core.view();
  const { fleets: reports, ...health } = healthOf(core, view);
  const fleets = view.fleets.map(({ holds: _, ...fleet }, place) => ({
    ...(reports[place] as HealthReport),
    ...fleet,
  }));
  const pause = view.pause && { ...view.pause, heldEdits: firstOf(view.pause.heldEdits, EDITS_LISTED) };
  return { ...health, ...view, at, pause, fleets };
}
