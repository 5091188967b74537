import { coversHost } from '../../model/hosts.ts';
import type { Entrance } from '../../model/routing-model.ts';
import type { Filter } from '../../translate/kong/index.ts';
import type { Request } from './request.ts';

interface Listeners extends Entrance {
  readonly scheme: string;
  readonly hosts?: readonly string[];
}

/** Those of a `client_check` filter that the request may come by. A URL does not tell Kong's own port. */
export function entrancesFor(args: Filter[1], { protocol, host }: Request): Entrance[] {
  return (args['listeners'] as unknown as readonly Listeners[]).filter(
    ({ scheme, hosts = [''] }) =>
      scheme === protocol && hosts.some((pattern) => coversHost(pattern, host.toLowerCase())),
  );
}

/** As one of a request's guards. */
export function describeClientCheck(entrances: readonly Entrance[] = []): string[] {
  const strict = entrances.filter(({ authorities }) => authorities);
  if (strict.length === 0) return [];
  return [strict.length === entrances.length ? 'a client certificate' : 'a client certificate on some ports'];
}
