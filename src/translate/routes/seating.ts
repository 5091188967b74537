import { Derivations } from '../../model/derive/index.ts';
import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { isStreamKind, STREAM_KINDS } from '../../model/kinds.ts';
import { compareAge } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { transportOf } from '../gateways/protocols.ts';
import { hostKeys, intersect, overlapKeys } from '../hostnames.ts';
import { ageOf, oldest } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import { answeredHosts, attach, isUnreadable, seatsOf } from './attachment.ts';
import type { AttachContext, Parent, Route, Seat } from './attachment.ts';

/** A route of ours, before its conflicts with other routes are resolved. */
export interface Applicant {
  readonly route: Route;
  readonly parents: readonly Parent[];
  /** For an HTTPRoute, the GRPCRoutes whose names overlap its own. */
  readonly rivals: readonly Rival[];
}

interface Rival extends KeyedAge {
  readonly listener: string;
  readonly host: string;
}

export interface Seating {
  readonly applicants: readonly Collection<Applicant>[];
  /** A tracked read of an applicant's parents, less the seats that it lost. */
  readonly parentsOf: (applicant: Applicant) => readonly Parent[];
  /** A tracked read of a seat as it stands among the other routes on its port. */
  readonly settle: (route: Route, seat: Seat) => Seat;
}

/**
 * An HTTPRoute and a GRPCRoute cannot share a host name on a listener, and the older stays. GRPCRoutes are indexed under
 * each name and each wildcard above it, so a route meets only those it overlaps.
 */
export function seatRoutes(inputs: TranslationInputs, context: AttachContext): Seating {
  const { graph, store } = inputs;
  const { reservations } = context;
  function apply(route: Route): Applicant | undefined {
    const parents = attach(context, route);
    return parents.length > 0 || isUnreadable(route) ? { route, parents, rivals: [] } : undefined;
  }

  const grpc = graph.each('grpcroute.applicant', store.all('GRPCRoute'), apply);
  const grpcByName = graph.index('grpcroute.names', grpc, ({ route, parents }) =>
    seatsOf(parents).flatMap(({ listener: { id }, hosts }) =>
      hosts.flatMap((host) =>
        hostKeys(host).map((key): [string, Rival] => [`${id} ${key}`, { ...ageOf(route), listener: id, host }]),
      ),
    ),
  );

  const http = graph.each('httproute.applicant', store.all('HTTPRoute'), (route) => {
    const applicant = apply(route);
    const rivals = seatsOf(applicant?.parents ?? []).flatMap(({ listener: { id }, hosts }) =>
      hosts.flatMap((host) =>
        overlapKeys(host)
          .flatMap((key) => grpcByName.get(`${id} ${key}`) ?? [])
          // A wildcard gives no claim to a host within it that is reserved for others.
          .filter((rival) =>
            [rival, route].every(({ namespace }) =>
              reservations.allows(namespace, intersect(host, rival.host) ?? host),
            ),
          ),
      ),
    );
    return applicant && { ...applicant, rivals };
  });

  // Only an HTTPRoute that is sure of its own seat unseats others, so a refused route blocks nobody.
  const unseated = graph.tally('grpcroute.unseated', http, ({ route, rivals }) => {
    const unsure = new Set(rivals.filter((rival) => compareAge(rival, route) < 0).map(({ listener }) => listener));
    return rivals.filter(({ listener }) => !unsure.has(listener)).map(({ listener, key }) => `${listener} ${key}`);
  });

  const streams = graph.each<Route, Applicant>(
    'stream.applicant',
    STREAM_KINDS.map((kind) => store.all(kind)),
    apply,
  );
  const settle = contestStreams(graph, streams);

  function parentsOf({ route, parents, rivals }: Applicant): readonly Parent[] {
    const keeps = ({ listener: { id } }: Seat): boolean =>
      route.kind === 'GRPCRoute'
        ? !unseated.get(`${id} ${keyOf(route)}`)
        : rivals.every(({ listener, key }) => listener !== id || unseated.get(`${id} ${key}`));
    const other = route.kind === 'GRPCRoute' ? 'An HTTPRoute' : 'A GRPCRoute';
    const refusal = {
      reason: 'HostnameConflict',
      message: `${other} already has one of these hostnames on the listener`,
    };
    return parents.map((parent) => {
      const seats = parent.seats.filter(keeps).map((seat) => settle(route, seat));
      return parent.refusal || seats.length > 0 ? { ...parent, seats } : { ...parent, seats, refusal };
    });
  }

  return { applicants: [http, grpc, streams], parentsOf, settle };
}

function contestOf({ listener }: Seat, host: string): string {
  return `${listener.kongPorts[0]}/${transportOf(listener.scheme)} ${host}`;
}

/**
 * A connection has only its port and server name to be routed by. Of the routes that share both, all are accepted and
 * the oldest gets the traffic. Returns a tracked read of a seat, with the names that are an older route's marked.
 */
function contestStreams(graph: Derivations, applicants: Collection<Applicant>): (route: Route, seat: Seat) => Seat {
  const candidates = graph.index('stream.candidates', applicants, ({ route, parents }) =>
    seatsOf(parents).flatMap((seat) =>
      answeredHosts(seat).map((host) => [contestOf(seat, host), ageOf(route)] as const),
    ),
  );
  const winners = graph.each('stream.oldest', candidates, (all) => oldest(all));
  return (route, seat) => {
    if (!isStreamKind(route.kind)) return seat;
    const taken = answeredHosts(seat).filter((host) => {
      const winner = winners.get(contestOf(seat, host));
      return winner !== undefined && winner.key !== keyOf(route) && compareAge(winner, route) <= 0;
    });
    return taken.length > 0 ? { ...seat, taken } : seat;
  };
}
