import { concatWith, defer, finalize, from, fromEvent, of, takeUntil, tap } from 'rxjs';
import type { MonoTypeOperatorFunction, Observable } from 'rxjs';

/** Emits when the signal is aborted, or at once if it already is. */
export function whenAborted(signal: AbortSignal): Observable<unknown> {
  return defer(() => (signal.aborted ? of(undefined) : fromEvent(signal, 'abort')));
}

/** Calls `run` on subscription, and aborts its signal on unsubscription. */
export function abortable<T>(run: (signal: AbortSignal) => Promise<T>): Observable<T> {
  return defer(() => {
    const controller = new AbortController();
    return from(run(controller.signal)).pipe(finalize(() => controller.abort()));
  });
}

/** As `takeUntil`, but ends with the value that stopped the source. */
export function interruptWith<T>(interruption: Observable<T>): MonoTypeOperatorFunction<T> {
  return (source) =>
    defer(() => {
      const last: T[] = [];
      return source.pipe(takeUntil(interruption.pipe(tap((value) => last.push(value)))), concatWith(last));
    });
}
