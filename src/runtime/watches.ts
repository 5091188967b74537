import { catchError, connect, defer, filter, groupBy, map, merge, mergeMap, of, pipe, share } from 'rxjs';
import { ignoreElements, startWith, takeUntil, tap, type Observable, type OperatorFunction } from 'rxjs';
import { whenAborted } from '../model/abort.ts';
import { failure, messageOf } from '../model/failure.ts';
import type { InputEvent } from '../model/inputs.ts';
import { describeKey, parseKey } from '../model/keys.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import type { ClusterPort } from '../model/ports/cluster.ts';
import type { Request, RequestOf, WatchSpec } from '../model/requests.ts';
import {
  fleetMembers,
  objectChanges,
  ordersIn,
  podsLeftAlone,
  provisionedChanges,
  questionsIn,
  soleObject,
} from '../streams/index.ts';
import type { FeedEvent } from '../streams/index.ts';
import type { ShellDeps } from './deps.ts';
import { historyInputs } from './ledger/history-feed.ts';
import type { LedgerStore } from './ledger/store.ts';
import { readByName } from './requests/read-by-name.ts';

export type WatchRequest = RequestOf<'list' | 'watch' | 'fetch-secret'>;

export interface WatchCall {
  readonly id: string;
  readonly request: WatchRequest;
  /** Aborted when the core cancels the request. */
  readonly signal: AbortSignal;
}

export function isWatchRequest(request: Request): request is WatchRequest {
  return request.type === 'list' || request.type === 'watch' || request.type === 'fetch-secret';
}

/**
 * From the core's requests to the inputs that they bring. The core decides when to list and reconnect. All the calls of
 * one watch go through one pipeline, whose cache outlives each connection.
 */
export function watchInputs(deps: ShellDeps, ledger: LedgerStore): OperatorFunction<WatchCall, InputEvent> {
  const { cluster, core } = deps;
  return connect((calls) => {
    const specs = new Map<string, WatchSpec>();

    /** A fetched Secret joins the watch that has its metadata. */
    function specOf({ request }: WatchCall): WatchSpec | undefined {
      if (request.type === 'fetch-secret')
        return [...specs.values()].find(hasSecretsOf(parseKey(request.key).namespace));
      if (!specs.has(request.watch.id)) specs.set(request.watch.id, request.watch);
      return specs.get(request.watch.id);
    }

    // The caches of fleets that have ended are dropped whenever a dedicated fleet lists its pods.
    const liveFleets = calls.pipe(
      filter(({ request }) => request.type === 'list' && Boolean(request.watch.discovery?.byGatewayLabel)),
      map(() => new Set(core.fleets.map(({ name }) => name))),
      share(),
    );
    const fleetEnded = (spec: WatchSpec | undefined): Observable<unknown> =>
      liveFleets.pipe(
        filter((live) => spec?.fleet !== undefined && !live.has(spec.fleet)),
        tap(() => specs.delete(spec?.id ?? '')),
      );

    return calls.pipe(
      groupBy(specOf, { duration: ({ key }) => fleetEnded(key) }),
      mergeMap((group) =>
        group.pipe(
          mergeMap((call) => eventsOf(cluster, call, group.key).pipe(map((event) => ({ id: call.id, event })))),
          // The feed subscribes first, so the objects of a list reach the core before its result.
          connect((events) =>
            merge(
              events.pipe(
                map(({ event }) => event),
                feedOf(group.key, deps, ledger),
              ),
              events.pipe(
                map(({ id, event }) => replyTo(id, event)),
                filter((reply) => reply !== undefined),
              ),
            ),
          ),
        ),
      ),
    );
  });
}

function hasSecretsOf(namespace: string): (spec: WatchSpec) => boolean {
  return ({ feeds, scope }) =>
    feeds === 'objects' && scope.resource === 'Secret' && (scope.namespace || namespace) === namespace;
}

/** Makes one call. A cancelled call emits nothing more, so it cannot overtake the call that replaces it. */
function eventsOf(
  cluster: ClusterPort,
  { request, signal }: WatchCall,
  spec: WatchSpec | undefined,
): Observable<FeedEvent> {
  return defer((): Observable<FeedEvent> | Promise<FeedEvent> => {
    if (request.type === 'list') return cluster.list(request.watch.scope).pipe(startWith({ type: 'listing' } as const));
    if (request.type === 'watch') return cluster.watch(request.watch.scope, request.from);
    return fetchSecret(cluster, request, spec, signal);
  }).pipe(
    // A port that throws must not end the process: the core treats it as any other failure.
    catchError((error: unknown): Observable<FeedEvent> => {
      const result = failure('error', `${request.type}: ${messageOf(error)}`);
      if (request.type === 'watch') return of({ type: 'closed', result: { ...result, cursor: request.from } });
      return of({ type: request.type === 'list' ? 'listed' : 'fetched', result });
    }),
    takeUntil(whenAborted(signal)),
  );
}

async function fetchSecret(
  cluster: ClusterPort,
  { key }: RequestOf<'fetch-secret'>,
  spec: WatchSpec | undefined,
  signal: AbortSignal,
): Promise<FeedEvent> {
  const notFound = (why: string): FeedEvent => ({
    type: 'fetched',
    result: failure('not-found', `${describeKey(key)} ${why}`),
  });
  if (!spec) return notFound('is in no watched namespace');
  const { namespace, name } = parseKey(key);
  const read = await readByName(cluster, { resource: 'Secret', namespace, name }, signal);
  if (!read.ok) return { type: 'fetched', result: read };
  return read.object ? { type: 'fetched', result: { ok: true }, secret: read.object } : notFound('does not exist');
}

function replyTo(id: string, event: FeedEvent): InputEvent | undefined {
  if (event.type === 'opened') return { type: 'progress', id };
  return 'result' in event ? { type: 'result', id, result: event.result } : undefined;
}

/** Turns the events of one watch into the input that its spec names. */
function feedOf(
  spec: WatchSpec | undefined,
  { settings, vault }: ShellDeps,
  ledger: LedgerStore,
): OperatorFunction<FeedEvent, InputEvent> {
  if (!spec) return ignoreElements();
  const { id, feeds: type, fleet = DEFAULT_FLEET, scope, discovery } = spec;
  const into = <T>(read: OperatorFunction<FeedEvent, T>, wrap: (value: T) => InputEvent) => pipe(read, map(wrap));
  switch (type) {
    case 'objects':
      return into(objectChanges(vault), (changes) => ({ type, changes }));
    case 'members':
      if (!discovery) throw new Error(`watch ${id} does not say whose members it brings`);
      return into(fleetMembers(discovery), (members) => ({ type, fleet, members }));
    case 'left-alone':
      return into(podsLeftAlone(), (pods) => ({ type, fleet, pods }));
    case 'provisioned':
      return into(provisionedChanges(), (changes) => ({ type, changes }));
    case 'ledger':
      return into(soleObject(), (raw) => ({ type, fleet, saved: ledger.read(scope.resource, raw) }));
    case 'brake':
      return into(soleObject(), (raw) => {
        const orders = ordersIn(raw);
        return { type, reason: orders[0]?.reason, orders, questions: questionsIn(raw) };
      });
    case 'history':
      return settings.brake ? historyInputs(settings.brake, ledger, vault) : ignoreElements();
  }
}
