import { Derivations } from '../../model/derive/index.ts';
import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isStreamKind, STREAM_KINDS } from '../../model/kinds.ts';
import { compareAge } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { transportOf } from '../gateways/protocols.ts';
import { hostKeys, intersect, overlapKeys } from '../hostnames.ts';
import { ageOf, oldest } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import { answeredHosts, attach, attachmentsOf, isUnreadable } from './attachment.ts';
import type { AttachContext, ListenerAttachment, Parent, Route } from './attachment.ts';

/** A route of ours, before its conflicts with other routes are resolved. */
export interface CandidateRoute {
  readonly route: Route;
  readonly parents: readonly Parent[];
  /** For an HTTPRoute, the GRPCRoutes whose names overlap its own. */
  readonly overlapping: readonly GrpcHost[];
}

interface GrpcHost extends KeyedAge {
  readonly listener: string;
  readonly host: string;
}

export interface RouteAttachments {
  readonly candidates: readonly Collection<CandidateRoute>[];
  /** A tracked read of a route's parents, without the attachments that it lost in a conflict. */
  readonly parentsOf: (candidate: CandidateRoute) => readonly Parent[];
  /** A tracked read of an attachment, with `taken` set if an older stream route has the same port and host. */
  readonly markTakenHosts: (route: Route, attachment: ListenerAttachment) => ListenerAttachment;
}

/**
 * Attaches routes to listeners and resolves their conflicts. An HTTPRoute and a GRPCRoute cannot share a host name on
 * a listener, and the older one wins.
 */
export function attachRoutes(inputs: TranslationInputs, context: AttachContext): RouteAttachments {
  const { graph, store } = inputs;
  const { reservations } = context;
  function candidateOf(route: Route): CandidateRoute | undefined {
    const parents = attach(context, route);
    return parents.length > 0 || isUnreadable(route) ? { route, parents, overlapping: [] } : undefined;
  }

  const grpc = graph.each('grpcroute.candidate', store.all('GRPCRoute'), candidateOf);
  const grpcByName = graph.index('grpcroute.names', grpc, ({ route, parents }) =>
    attachmentsOf(parents).flatMap(({ listener: { id }, hosts }) =>
      hosts.flatMap((host) =>
        hostKeys(host).map((key): [string, GrpcHost] => [`${id} ${key}`, { ...ageOf(route), listener: id, host }]),
      ),
    ),
  );

  const http = graph.each('httproute.candidate', store.all('HTTPRoute'), (route) => {
    const candidate = candidateOf(route);
    const overlapping = attachmentsOf(candidate?.parents ?? []).flatMap(({ listener: { id }, hosts }) =>
      hosts.flatMap((host) =>
        overlapKeys(host)
          .flatMap((key) => grpcByName.get(`${id} ${key}`) ?? [])
          // A wildcard does not conflict over a host that is reserved for other namespaces.
          .filter((other) =>
            [other, route].every(({ namespace }) =>
              reservations.allows(namespace, intersect(host, other.host) ?? host),
            ),
          ),
      ),
    );
    return candidate && { ...candidate, overlapping };
  });

  // An HTTPRoute displaces GRPCRoutes only on listeners where it wins every conflict, so a losing route blocks nobody.
  const displacers = graph.index('grpcroute.displacers', http, ({ route, overlapping }) => {
    const lost = new Set(overlapping.filter((other) => compareAge(other, route) < 0).map(({ listener }) => listener));
    return overlapping
      .filter(({ listener }) => !lost.has(listener))
      .map(({ listener, key }) => [`${listener} ${key}`, ageOf(route)] as const);
  });
  const displacedBy = graph.each('grpcroute.displaced-by', displacers, (all) => oldest(all)?.key);

  const streams = graph.each<Route, CandidateRoute>(
    'stream.candidate',
    STREAM_KINDS.map((kind) => store.all(kind)),
    candidateOf,
  );
  const markTakenHosts = streamConflicts(graph, streams);

  function parentsOf({ route, parents, overlapping }: CandidateRoute): readonly Parent[] {
    const rivalOn = ({ listener: { id } }: ListenerAttachment): ObjectKey | undefined =>
      route.kind === 'GRPCRoute'
        ? displacedBy.get(`${id} ${keyOf(route)}`)
        : overlapping.find(({ listener, key }) => listener === id && !displacedBy.get(`${id} ${key}`))?.key;
    return parents.map((parent) => {
      const attachments = parent.attachments.filter((one) => !rivalOn(one)).map((one) => markTakenHosts(route, one));
      const [first] = parent.attachments;
      const rival = !parent.notAccepted && attachments.length === 0 && first && rivalOn(first);
      if (!rival) return { ...parent, attachments };
      const message = `${describeKey(rival)} already has one of these hostnames on the listener. A route without hostnames has them all`;
      return { ...parent, attachments, notAccepted: { reason: 'HostnameConflict', message } };
    });
  }

  return { candidates: [http, grpc, streams], parentsOf, markTakenHosts };
}

function streamKeyOf({ listener }: ListenerAttachment, host: string): string {
  return `${listener.kongPorts[0]}/${transportOf(listener.scheme)} ${host}`;
}

/**
 * A connection is routed by port and server name alone. Routes that share both are all accepted, and the oldest gets
 * the traffic.
 */
function streamConflicts(
  graph: Derivations,
  candidates: Collection<CandidateRoute>,
): (route: Route, attachment: ListenerAttachment) => ListenerAttachment {
  const byPort = graph.index('stream.by-port', candidates, ({ route, parents }) =>
    attachmentsOf(parents).flatMap((attachment) =>
      answeredHosts(attachment).map((host) => [streamKeyOf(attachment, host), ageOf(route)] as const),
    ),
  );
  const winners = graph.each('stream.oldest', byPort, (all) => oldest(all));
  return (route, attachment) => {
    if (!isStreamKind(route.kind)) return attachment;
    const taken = answeredHosts(attachment).filter((host) => {
      const winner = winners.get(streamKeyOf(attachment, host));
      return winner !== undefined && winner.key !== keyOf(route) && compareAge(winner, route) <= 0;
    });
    return taken.length > 0 ? { ...attachment, taken } : attachment;
  };
}
