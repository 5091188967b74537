import { foldersOf } from '../folders.ts';
import type { MatchModel } from '../../model/routing-model.ts';
import { pathsOf } from './traditional/matchers.ts';

/**
 * A cheap test, under `expressions`, that nothing outranks a path: no other match occupies a bucket that it watches.
 * `tier` is equal for matches that are ordered by their paths.
 */
export function overlapBuckets(
  host: string,
  tier: string,
  path: MatchModel['path'],
): { occupied: string[]; watched: string[] } {
  const occupied: string[] = [];
  const watched: string[] = [];
  for (const region of pathsOf(path)) {
    const folders = foldersOf(region.literal);
    const own = region.type === 'exact' ? [`=${region.literal}`] : folders.slice(-1);
    // A pattern may outrank a path that lies deeper than its own literal prefix.
    occupied.push(...folders, ...own, ...(region.type === 'regex' ? [`~${folders.at(-1)}`] : []));
    watched.push(...own, ...folders.map((folder) => `~${folder}`));
  }
  const named = (bucket: string): string => `${host} ${tier} ${bucket}`;
  return { occupied: occupied.map(named), watched: watched.map(named) };
}
