import { uuid5 } from './digest.ts';
import type { Match } from './route-match.ts';

/** The namespace in which Kong names the parts of a route. */
export const KONG_UUID_NAMESPACE = '7f145bf9-0dce-4f91-98eb-debbce4b9f6b';

/** The id under which Kong's router holds a match. Of two with one rank, the higher wins. */
export function routerIdOf(routeId: string, { part }: Match): string {
  return part ? uuid5(KONG_UUID_NAMESPACE, `${routeId}#${part}`) : routeId;
}
