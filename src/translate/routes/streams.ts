import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { transportOf } from '../gateways/protocols.ts';
import { ageOf, oldest } from '../oldest.ts';
import { answeredHosts, seatsOf } from './attachment.ts';
import type { Route, RouteWithParents, Seat } from './attachment.ts';

function contestOf({ listener }: Seat, host: string): string {
  return `${listener.kongPorts[0]}/${transportOf(listener.scheme)} ${host}`;
}

/**
 * A connection has only its port and server name to be routed by. Of the routes that share both, all are accepted and
 * the oldest gets the traffic. Returns a tracked read of a seat, with the names that are an older route's marked.
 */
export function contestStreams(
  { graph }: TranslationInputs,
  applicants: Collection<RouteWithParents>,
): (route: Route, seat: Seat) => Seat {
  const candidates = graph.index('stream.candidates', applicants, ({ route, parents }) =>
    seatsOf(parents).flatMap((seat) =>
      answeredHosts(seat).map((host) => [contestOf(seat, host), ageOf(route)] as const),
    ),
  );
  const winners = graph.each('stream.oldest', candidates, (all) => oldest(all));
  return (route, seat) => {
    const taken = answeredHosts(seat).filter((host) => {
      const winner = winners.get(contestOf(seat, host));
      return winner !== undefined && winner.key !== keyOf(route) && compareAge(winner, route) <= 0;
    });
    return taken.length > 0 ? { ...seat, taken } : seat;
  };
}
