import type { PushNote } from './wording.ts';

const REPEAT_MS = 10 * 60_000;
const WARNING_GAP_MS = 60_000;

export interface LastPushEvent {
  readonly gateway: string;
  readonly outcome: string;
  readonly at: number;
  readonly warnedAt?: number;
}

/**
 * Picks the pushes that are worth an Event: for each gateway, a change of outcome, and now and then a repeat.
 * Returns what to remember, or nothing for a push that is not worth one.
 */
export function admitPush(
  history: readonly LastPushEvent[],
  note: PushNote,
  now: number,
): readonly LastPushEvent[] | undefined {
  const recent = history.filter(({ at }) => now - at < REPEAT_MS);
  const last = recent.find(({ gateway }) => gateway === note.gateway);
  const outcome = note.fallback ? `${note.what} in fallback` : note.what;
  if (last?.outcome === outcome) return undefined;
  // Only the way back to health is told at once, which bounds the Events of a gateway that flaps.
  const recovery = outcome === 'pushed' || (note.what === 'pushed' && !last?.outcome.startsWith('pushed'));
  if (!recovery && last?.warnedAt !== undefined && now - last.warnedAt < WARNING_GAP_MS) return undefined;
  const warnedAt = recovery ? last?.warnedAt : now;
  return [...recent.filter((other) => other !== last), { gateway: note.gateway, outcome, at: now, warnedAt }];
}
