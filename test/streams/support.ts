import { Subject, type OperatorFunction } from 'rxjs';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { FeedEvent } from '../../src/streams/index.ts';

export function raw(kind: string, name: string, body: object = {}, metadata: object = {}): RawObject {
  return {
    kind,
    metadata: { name, namespace: 'demo', uid: `uid-${name}`, resourceVersion: '1', ...metadata },
    ...body,
  };
}

/** Feeds an operator. Each method answers with what came out. */
export function drive<T>(operator: OperatorFunction<FeedEvent, T>) {
  const events = new Subject<FeedEvent>();
  const emitted: T[] = [];
  events.pipe(operator).subscribe((value) => emitted.push(value));
  const send = (...all: FeedEvent[]): T[] => {
    for (const event of all) events.next(event);
    return emitted.splice(0);
  };
  const listed: FeedEvent = { type: 'listed', result: { ok: true, apiVersion: 'v1', resourceVersion: '1' } };
  return {
    send,
    start: (items: RawObject[]) => send({ type: 'listing' }, { type: 'page', items }),
    finish: () => send(listed),
    list: (items: RawObject[]) =>
      send({ type: 'listing' }, ...items.map((item): FeedEvent => ({ type: 'page', items: [item] })), listed),
    put: (object: RawObject) => send({ type: 'MODIFIED', object }),
    remove: (object: RawObject) => send({ type: 'DELETED', object }),
    fetched: (secret: RawObject) => send({ type: 'fetched', result: { ok: true }, secret }),
  };
}
