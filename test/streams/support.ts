import { Subject, type OperatorFunction } from 'rxjs';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { WatchEvent } from '../../src/streams/index.ts';

export function raw(kind: string, name: string, body: object = {}, metadata: object = {}): RawObject {
  return {
    kind,
    metadata: { name, namespace: 'demo', uid: `uid-${name}`, resourceVersion: '1', ...metadata },
    ...body,
  };
}

/** Feeds an operator. Each method answers with what came out. */
export function drive<T>(operator: OperatorFunction<WatchEvent, T>) {
  const events = new Subject<WatchEvent>();
  const emitted: T[] = [];
  events.pipe(operator).subscribe((value) => emitted.push(value));
  const send = (...all: WatchEvent[]): T[] => {
    for (const event of all) events.next(event);
    return emitted.splice(0);
  };
  const watch = 'main';
  return {
    send,
    start: (items: RawObject[]) => send({ watch, type: 'list-started' }, { watch, type: 'page', items }),
    finish: () => send({ watch, type: 'list-finished' }),
    list: (items: RawObject[], name = watch) =>
      send(
        { watch: name, type: 'list-started' },
        ...items.map((item): WatchEvent => ({ watch: name, type: 'page', items: [item] })),
        { watch: name, type: 'list-finished' },
      ),
    put: (object: RawObject) => send({ watch, type: 'event', action: 'MODIFIED', object }),
    remove: (object: RawObject) => send({ watch, type: 'event', action: 'DELETED', object }),
    fetched: (object: RawObject) => send({ watch, type: 'fetched', object }),
  };
}
