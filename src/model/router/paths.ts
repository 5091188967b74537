import { posix } from 'node:path';
import type { Profile } from '../plan.ts';
import type { RouteMatch } from './match.ts';

/** Decodes what needs no escape, and resolves dots and doubled slashes. `%2F` stays. */
export function normalisePath(path: string): string {
  const decoded = path.replace(/%([0-9a-f]{2})/gi, (escape, hex: string) => {
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return /[\w.~ -]/.test(character) ? character : escape.toUpperCase();
  });
  const spelled = decoded.replace(/(%[89A-F][0-9A-F])+/g, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
  return posix.normalize(spelled.replace(/\/\.\.?$/, '$&/'));
}

/** Escapes what cannot stand in a request line, and leaves existing escapes alone. */
export function escapePath(path: string): string {
  return path.replace(/[^\w.~!*'();:@&=+$,/?%#[\]-]+/g, encodeURIComponent);
}

/** The path a backend gets: the service's own, then what `strip_path` leaves of the request's. */
export function upstreamPath(
  path: string,
  { route, prefix }: RouteMatch,
  base: string,
  flavor: Profile['flavor'],
): string {
  const stripped = path.slice(prefix?.length ?? 1).replace(/^\.\.?(\/|$)/, '');
  const rest =
    (route.strip_path ?? !route.protocols.some((protocol) => protocol.startsWith('grpc'))) ? stripped : path.slice(1);
  if (flavor === 'traditional' && route.path_handling === 'v1')
    return base.endsWith('/') ? base + rest.replace(/^\//, '') : base + rest;

  const stem = base.replace(/\/$/, '');
  if (rest !== '') return `${stem}/${rest.replace(/^\//, '')}`;
  if (path === '/') return base;
  return path.endsWith('/') ? `${stem}/` : stem || '/';
}
