import { audit, buffer, connect, filter, map, merge, Observable, of, partition, type OperatorFunction } from 'rxjs';
import type { InputEvent } from '../model/inputs.ts';
import type { Clock } from './clock.ts';

/**
 * Joins the object changes of one turn of the event loop into one input, so that a burst is compiled once. A result ends
 * the batch early and follows it, because the core must have a list's objects before its result. Other inputs pass at once.
 */
export function batchChanges(clock: Clock): OperatorFunction<InputEvent, readonly InputEvent[]> {
  const endOfTurn = new Observable<void>((subscriber) => clock.soon(() => subscriber.next()));
  return connect((events) => {
    const [batched, immediate] = partition(events, ({ type }) => type === 'objects' || type === 'result');
    const results = events.pipe(filter(({ type }) => type === 'result'));
    const endOfBatch = batched.pipe(
      audit(({ type }) => (type === 'result' ? of(undefined) : merge(endOfTurn, results))),
    );
    return merge(immediate.pipe(map((event) => [event])), batched.pipe(buffer(endOfBatch), map(joinChanges)));
  });
}

function joinChanges(batch: readonly InputEvent[]): InputEvent[] {
  const changes = batch.flatMap((event) => (event.type === 'objects' ? event.changes : []));
  const results = batch.filter(({ type }) => type === 'result');
  return changes.length > 0 ? [{ type: 'objects', changes }, ...results] : results;
}
