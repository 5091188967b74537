import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { transportOf } from '../gateways/protocols.ts';
import { answeredHosts, seatsOf } from './attachment.ts';
import type { Route, Seat } from './attachment.ts';
import type { Applicant } from './seating.ts';

function contestOf({ listener }: Seat, host: string): string {
  return `${listener.kongPorts[0]}/${transportOf(listener.scheme)} ${host}`;
}

/**
 * A connection has only its port and server name to be routed by. Of the routes that share both, all are accepted and
 * the oldest gets the traffic. Returns a tracked read of a seat, with the names that are an older route's marked.
 */
export function contestStreams(
  { graph }: TranslationInputs,
  applicants: Collection<Applicant>,
): (route: Route, seat: Seat) => Seat {
  const rivals = graph.index('stream.rivals', applicants, ({ route, parents }) => {
    const { namespace, name, createdAt } = route;
    const rival: Aged & { readonly key: string } = { key: keyOf(route), namespace, name, createdAt };
    return seatsOf(parents).flatMap((seat) =>
      answeredHosts(seat).map((host) => [contestOf(seat, host), rival] as const),
    );
  });
  const oldest = graph.each('stream.oldest', rivals, (all) => all.toSorted(compareAge).at(0));
  return (route, seat) => {
    const taken = answeredHosts(seat).filter((host) => {
      const winner = oldest.get(contestOf(seat, host));
      return winner !== undefined && winner.key !== keyOf(route) && compareAge(winner, route) <= 0;
    });
    return taken.length > 0 ? { ...seat, taken } : seat;
  };
}
