import type { RouteFilter } from '../../model/objects/index.ts';
import type { CorsModel } from '../routing-model.ts';
import { InvalidRule, token } from './invalid.ts';

const ORIGIN = /^(\*|https?:\/\/(\*|(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*)(:\d{1,5})?)$/;

/** As a browser would send it: in lower case, and without the scheme's default port. */
function readOrigin(field: string, written: string): string {
  const origin = written.toLowerCase();
  if (!ORIGIN.test(origin))
    throw new InvalidRule(field, `${JSON.stringify(written)} is not an origin such as https://*.a.com`);
  return origin.replace(/^(http:.*):80$|^(https:.*):443$/, '$1$2');
}

export function readCors(field: string, cors: NonNullable<RouteFilter['cors']>): CorsModel {
  const tokens = (name: 'allowMethods' | 'allowHeaders' | 'exposeHeaders'): string[] =>
    cors[name].map((item) => token(`${field}.${name}`, item));
  if (cors.maxAge < 1) throw new InvalidRule(`${field}.maxAge`, 'must be at least 1');
  return {
    origins: cors.allowOrigins.map((origin) => readOrigin(`${field}.allowOrigins`, origin)),
    methods: tokens('allowMethods'),
    headers: tokens('allowHeaders'),
    exposed: tokens('exposeHeaders'),
    credentials: cors.allowCredentials,
    maxAge: cors.maxAge,
  };
}
