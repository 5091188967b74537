import { ANCHOR, TLS_HOST } from './manifests.ts';

/** A request that the oracle asks of every worker. */
export interface Probe {
  /** Its place in `PROBES`. */
  readonly index: number;
  readonly protocol: 'http' | 'https';
  readonly method: string;
  readonly host: string;
  readonly path: string;
  /** The names of its query parameters. Each has the value 1. */
  readonly query: readonly string[];
}

/** Routes share these. The wildcard covers the first two, and a route may also have no host. */
export const SHARED_HOSTS = [TLS_HOST, 'cart.test', '*.test'];
/** No random edit names this one, so it gets to the wildcard unless a script does. */
export const SPARE_HOST = 'search.test';

const PLAIN = { protocol: 'http', method: 'GET', query: [] } as const;
const NARROW = { protocol: 'http', method: 'POST', query: ['debug', 'debug-mode'] } as const;

export const PROBES: readonly Probe[] = [
  { ...PLAIN, host: `${ANCHOR}.test`, path: '/a' },
  ...[TLS_HOST, 'cart.test', SPARE_HOST, 'elsewhere.example'].flatMap((host) => [
    ...['/', '/a', '/a/deep', '/b'].map((path) => ({ ...PLAIN, host, path })),
    ...['/a/x', '/a/deep/x', '/b/x'].map((path) => ({ ...NARROW, host, path })),
  ]),
  ...['/', '/a', '/b'].map((path) => ({ ...PLAIN, protocol: 'https' as const, host: TLS_HOST, path })),
].map((probe, index) => ({ ...probe, index }));

export const probesFor = (tls: boolean): Probe[] => PROBES.filter(({ protocol }) => tls || protocol === 'http');

export function spellProbe({ method, protocol, host, path, query }: Probe): string {
  return `${method} ${protocol}://${host}${path}${query.map((name, i) => `${i === 0 ? '?' : '&'}${name}=1`).join('')}`;
}
