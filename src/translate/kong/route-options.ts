import { sortedUnique } from '../../model/order.ts';
import type { Profile } from '../../model/plan.ts';
import type { SealedJson, SealedObject } from '../../model/sealed.ts';
import type { RouteOptions } from '../../model/routing-model.ts';
import { anyOf, compare } from './expressions.ts';
import { escapeRegex } from './text.ts';

const CRITERIA = ['hosts', 'paths', 'methods', 'headers', 'snis'];

function isTextList(value: SealedJson | undefined): value is readonly string[] {
  return Array.isArray(value);
}

/** Kong 3.9 loses track of a route with four kinds of criteria and no pattern, and never rebuilds its router again. */
function safeFromOverflow(fields: SealedObject, flavor: Profile['flavor']): SealedObject {
  const { paths } = fields;
  const overflows = flavor === 'traditional_compatible' && CRITERIA.filter((name) => fields[name]).length >= 4;
  if (!overflows || !isTextList(paths)) return fields;
  return { ...fields, paths: paths.map((path) => (path.startsWith('~') ? path : `~${escapeRegex(path)}`)) };
}

function withServerNames(fields: SealedObject, snis: readonly string[] | undefined): SealedObject {
  const { expression } = fields;
  if (!snis?.length) return fields;
  if (typeof expression !== 'string') return { snis, ...fields };
  return { ...fields, expression: `${expression} && ${anyOf(snis.map((name) => compare('tls.sni', '==', name)))}` };
}

/** A Kong route's fields, with those that annotations add to where it answers. */
export function withMatchOptions(
  fields: SealedObject,
  { protocols: asked = [], httpsRedirectStatus, snis }: RouteOptions,
  { flavor, closed }: { readonly flavor: Profile['flavor']; readonly closed: boolean },
): SealedObject {
  // Only Kong Enterprise has WebSocket routes, which may be just why the route is closed.
  const protocols = closed ? sortedUnique(asked.map((protocol) => protocol.replace('ws', 'http'))) : asked;
  // A route that its listeners keep to HTTPS is not opened by an annotation.
  const restricted = isTextList(fields['protocols']) && fields['protocols'].length === 1;
  // Kong takes `snis` only beside a protocol with TLS, and in the traditional flavors a plain route serves both anyway.
  const needsTls = 'snis' in fields && !protocols.some((protocol) => /^(https|grpcs|wss)$/.test(protocol));
  return {
    ...safeFromOverflow(withServerNames(fields, snis), flavor),
    ...(protocols.length > 0 && !restricted && !needsTls && { protocols }),
    ...(httpsRedirectStatus &&
      !fields['https_redirect_status_code'] && { https_redirect_status_code: httpsRedirectStatus }),
  };
}

/** The fields that shape how a request is passed on, less those that are Kong's default. */
export function proxyFields(options: RouteOptions, flavor: Profile['flavor']): SealedObject {
  const { preserveHost = true, requestBuffering = true, responseBuffering = true, pathHandling } = options;
  return {
    ...(preserveHost && { preserve_host: true }),
    ...(!requestBuffering && { request_buffering: false }),
    ...(!responseBuffering && { response_buffering: false }),
    // The other flavors ignore it, or refuse it.
    ...(pathHandling === 'v1' && flavor === 'traditional' && { path_handling: pathHandling }),
  };
}
