import { defer, fromEvent, of, type Observable } from 'rxjs';

/** Emits when the signal is aborted, or at once if it already is. */
export function whenAborted(signal: AbortSignal): Observable<unknown> {
  return defer(() => (signal.aborted ? of(undefined) : fromEvent(signal, 'abort')));
}
