import { uuid5 } from '../../model/digest.ts';
import { MARKER_HOST, MARKER_PRIORITY, type Entity, type Profile } from '../../model/plan.ts';
import type { KongEntity, Listing } from '../../model/ports/kong.ts';
import type { SealedObject } from '../../model/sealed.ts';
import { fieldsOf } from './loose-json.ts';

export const REVISION_HEADER = 'X-Lockstep-Revision';
/** Whatever comes before a `#` names the worker. */
export const WORKER_HEADER = 'X-Lockstep-Worker';

/** An entity as it is sent, whoever owns it. */
export type Placed = Pick<Entity, 'section' | 'body'>;

const ID_NAMESPACE = '6f1d3c0e-5b7a-4c59-9d0b-6c6f636b7374';
/** Of two routes that rank the same, the higher id wins. */
const ROUTE_ID = 'ffffffff-ffff-5fff-bfff-ffffffffffff';

/**
 * Kong builds a router's cache key from the fields that its routes use. Naming `tls.sni` here puts it in every key,
 * so that a match made for one server name is never reused for another.
 */
const EXPRESSION_MATCH = {
  expression: `http.host == "${MARKER_HOST}" && (http.path == "/" || tls.sni == "${MARKER_HOST}")`,
  priority: MARKER_PRIORITY,
};

/**
 * A plain host and a regex outrank any catch-all whose `regex_priority` is from 0 to 4095. Outside that range
 * `traditional_compatible` overflows and ranks unpredictably; setting every bit wins then too, though not always.
 */
const TRADITIONAL_MATCH = { hosts: [MARKER_HOST], methods: ['GET'], paths: ['~/$'], regex_priority: 2 ** 31 - 1 };

/**
 * The revision lives in plugins, since Kong swaps those after the router. Each one displaces a global plugin of its
 * kind. Without Lua a global guard answers first, but the two headers are still added.
 */
function pluginConfigs(marker: string): Record<string, SealedObject> {
  const headers = `{ ["${REVISION_HEADER}"] = "${marker}", ["${WORKER_HEADER}"] = tostring(ngx.worker.pid()) }`;
  return {
    'correlation-id': { header_name: WORKER_HEADER, generator: 'uuid#counter', echo_downstream: true },
    'pre-function': { access: [`return kong.response.exit(200, { message = "${marker}" }, ${headers})`] },
    'request-termination': { status_code: 200, message: marker },
    'response-transformer': { add: { headers: [`${REVISION_HEADER}:${marker}`] } },
  };
}

/** Takes the marker's entities out of what a node lists, and gives the marker's text if it is there. */
export function withoutMarker(listing: Listing): { readonly listing: Listing; readonly marker?: string } {
  const isMarkers = ({ id, route }: KongEntity): boolean => (fieldsOf(route)['id'] ?? id) === ROUTE_ID;
  const marker = /\b[\da-f]{16}\b/.exec(
    JSON.stringify(listing.plugins?.filter(isMarkers).map(({ config }) => config) ?? []),
  )?.[0];
  const [routes, plugins] = [listing.routes, listing.plugins].map((all) => all?.filter((one) => !isMarkers(one)));
  return { listing: { ...listing, routes, plugins }, ...(marker && { marker }) };
}

function runs(profile: Profile, plugin: string): boolean {
  return profile.plugins.includes(plugin) && (profile.lua || plugin !== 'pre-function');
}

export function canShowMarker(profile: Profile): boolean {
  return runs(profile, 'pre-function') || runs(profile, 'response-transformer');
}

export function markerEntities(profile: Profile, marker: string): Placed[] {
  const match = profile.flavor === 'expressions' ? EXPRESSION_MATCH : TRADITIONAL_MATCH;
  // Every delta rewrites these plugins, and so gets no more of them than it needs.
  const luaSuffices = profile.takesDeltas && runs(profile, 'pre-function');
  const plugins = Object.entries(pluginConfigs(marker)).filter(([name]) =>
    luaSuffices ? name === 'pre-function' : runs(profile, name),
  );
  return [
    { section: 'routes', body: { id: ROUTE_ID, name: 'lockstep-marker', protocols: ['http', 'https'], ...match } },
    ...plugins.map(([name, config]): Placed => ({
      section: 'plugins',
      body: { id: uuid5(ID_NAMESPACE, name), name, route: ROUTE_ID, config },
    })),
  ];
}
