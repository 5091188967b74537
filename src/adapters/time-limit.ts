import { elementAt, interval, type Observable } from 'rxjs';

const TICKS = 4;

/**
 * Emits once a peer has had `ms` to act. It counts ticks, so a stall of our own event loop uses up only one. A single
 * timer would fire right after the stall, before the peer's answer has been read.
 */
export function timeLimit(ms: number): Observable<unknown> {
  return interval(ms / TICKS).pipe(elementAt(TICKS - 1));
}
