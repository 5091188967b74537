import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { STREAM_KINDS } from '../../model/kinds.ts';
import { compareAge } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { broaderHosts, coveringNames, intersect } from '../hostnames.ts';
import { ageOf } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import { attach, isStreamRoute, isUnreadable, seatsOf } from './attachment.ts';
import type { AttachContext, Parent, Route, RouteWithParents, Seat } from './attachment.ts';
import { contestStreams } from './streams.ts';

export interface Applicant extends RouteWithParents {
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
    seatsOf(parents).flatMap(({ listener: { id }, hosts }) => {
      const rival = { ...ageOf(route), listener: id };
      return hosts.flatMap((host) =>
        [`${id} at ${host}`, ...coveringNames(host).map((name) => `${id} under ${name}`)].map(
          (group): [string, Rival] => [group, { ...rival, host }],
        ),
      );
    }),
  );

  const http = graph.each('httproute.applicant', store.all('HTTPRoute'), (route) => {
    const applicant = apply(route);
    const rivals = seatsOf(applicant?.parents ?? []).flatMap(({ listener: { id }, hosts }) =>
      hosts.flatMap((host) =>
        [`${id} under ${host}`, ...broaderHosts(host).map((name) => `${id} at ${name}`)]
          .flatMap((group) => grpcByName.get(group) ?? [])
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
  const contest = contestStreams(inputs, streams);
  const settle = (route: Route, seat: Seat): Seat => (isStreamRoute(route) ? contest(route, seat) : seat);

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
