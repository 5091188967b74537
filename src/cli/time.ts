import { messageOf } from '../model/failure.ts';
import { duration } from './flags/values.ts';

export const DAY_MS = 86_400_000;

const TIME = /^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?$/;

/** In UTC unless it says otherwise. With no date, it is the last such time up to `now`. */
export function parseTime(text: string, now: number): { at: number; dated: boolean } | undefined {
  const dayOf = (at: number): string => new Date(at).toISOString().slice(0, 10);
  const [, date, time, zone = 'Z'] = TIME.exec(text) ?? [];
  const at = Date.parse(`${date ?? dayOf(now)}T${time}${zone}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(at) || (date && dayOf(Date.parse(date)) !== date)) return undefined;
  return date ? { at, dated: true } : { at: at + Math.floor((now - at) / DAY_MS) * DAY_MS, dated: false };
}

export function parseDuration(flag: string, text: string): number {
  try {
    return duration(0).parse([text]);
  } catch (error) {
    throw new Error(`invalid ${flag}: ${messageOf(error)}`);
  }
}
