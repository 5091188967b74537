import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { z } from 'zod';
import { compileRegex } from '../../../model/router/regex.ts';
import * as field from './fields.ts';

const { between, common, failureOf, flag, reference, text, word } = field;

export const isVaultReference = (value: string): boolean => /^\{vault:\/\/.*\}$/.test(value);

function pem(kind: string, read: (value: string) => unknown): z.ZodString {
  return text((value) => {
    const failure = !isVaultReference(value) && failureOf(() => read(value));
    return failure && `invalid ${kind}: ${failure}`;
  });
}

const certificatePem = pem('certificate', (value) => new X509Certificate(value));
const keyPem = pem('key', createPrivateKey);
const timeout = between(1, 2 ** 31 - 2).default(60_000);
const hashOn = z.enum(['none', 'consumer', 'ip', 'header', 'cookie', 'path', 'query_arg', 'uri_capture']).optional();
const credential = { ...common, consumer: reference };

const routePath = text((value) => {
  if (!/^~?\//.test(value)) return 'should start with: / (fixed path) or ~/ (regex path)';
  const failure = value.startsWith('~') && failureOf(() => compileRegex(value.slice(1), 'pcre'));
  return field.pathProblem(value) || (failure && `invalid regex: '${value.slice(1)}' (${failure})`);
});

const matchedHeader = field.headerName.refine(
  (value) => value.toLowerCase() !== 'host',
  "cannot contain 'host' header, which must be specified in the 'hosts' attribute",
);

/** The fields of each table. Checks that span fields are in `entity.ts`. */
export const SCHEMAS = {
  services: z.object({
    ...common,
    name: field.name.optional(),
    protocol: field.protocol.default('http'),
    host: text((value) => !field.isHost(value) && `invalid value: ${value}`),
    port: between(0, 65535).default(80),
    path: text((value) => (value.startsWith('/') ? field.pathProblem(value) : 'should start with: /')).optional(),
    retries: between(0, 32767).default(5),
    connect_timeout: timeout,
    write_timeout: timeout,
    read_timeout: timeout,
    enabled: flag(true),
    client_certificate: reference.optional(),
    ca_certificates: z.array(field.uuid).optional(),
    tls_verify: z.boolean().optional(),
    tls_verify_depth: between(0, 64).optional(),
  }),
  routes: z.object({
    ...common,
    name: field.name.optional(),
    service: reference.optional(),
    protocols: z.array(field.protocol).min(1, 'length must be at least 1').default(['http', 'https']),
    methods: z.array(text((value) => !/^[A-Z]+$/.test(value) && `invalid value: ${value}`)).optional(),
    hosts: z.array(text(field.wildcardHostProblem)).optional(),
    paths: z.array(routePath).optional(),
    headers: z.record(matchedHeader, z.array(word)).optional(),
    snis: z.array(field.sni).optional(),
    sources: z.array(z.unknown()).optional(),
    destinations: z
      .array(
        z.looseObject({
          port: z
            .int()
            .nullish()
            .transform((port) => port ?? undefined),
        }),
      )
      .optional(),
    expression: word.optional(),
    priority: between(0, 2 ** 46 - 1).optional(),
    regex_priority: z.int().default(0),
    strip_path: z.boolean().optional(),
    preserve_host: flag(false),
    path_handling: z.enum(['v0', 'v1']).default('v0'),
    https_redirect_status_code: z.literal([426, 301, 302, 307, 308]).default(426),
    request_buffering: flag(true),
    response_buffering: flag(true),
  }),
  upstreams: z.object({
    ...common,
    name: text(
      (value) => (isIP(value) !== 0 || !field.isHost(value)) && `Invalid name ('${value}'); must be a valid hostname`,
    ),
    algorithm: z.enum(['consistent-hashing', 'least-connections', 'round-robin', 'latency']).default('round-robin'),
    slots: between(10, 65536).default(10_000),
    host_header: word.optional(),
    client_certificate: reference.optional(),
    healthchecks: z.looseObject({}).optional(),
    use_srv_name: flag(false),
    hash_on: hashOn,
    hash_on_header: field.headerName.optional(),
    hash_on_cookie: word.optional(),
    hash_on_cookie_path: word.optional(),
    hash_on_query_arg: word.optional(),
    hash_on_uri_capture: word.optional(),
    hash_fallback: hashOn,
    hash_fallback_header: field.headerName.optional(),
    hash_fallback_query_arg: word.optional(),
    hash_fallback_uri_capture: word.optional(),
  }),
  targets: z.object({
    ...common,
    upstream: reference,
    target: text(
      (value) => !field.isHostAndPort(value) && `Invalid target ('${value}'); not a valid hostname or ip address`,
    ),
    weight: between(0, 65535).default(100),
  }),
  plugins: z.object({
    ...common,
    name: word,
    instance_name: field.name.optional(),
    route: reference.optional(),
    service: reference.optional(),
    consumer: reference.optional(),
    config: z.looseObject({}).prefault({}),
    protocols: z.array(field.protocol).default(['grpc', 'grpcs', 'http', 'https']),
    enabled: flag(true),
  }),
  certificates: z.object({
    ...common,
    cert: certificatePem,
    key: keyPem,
    cert_alt: certificatePem.optional(),
    key_alt: keyPem.optional(),
  }),
  snis: z.object({ ...common, name: z.literal('*').or(field.sni), certificate: reference }),
  ca_certificates: z.object({ ...common, cert: certificatePem, cert_digest: word.optional() }),
  consumers: z.object({ ...common, username: word.optional(), custom_id: word.optional() }),
  keyauth_credentials: z.object({ ...credential, key: word.optional(), ttl: z.int().optional() }),
  basicauth_credentials: z.object({ ...credential, username: word, password: word }),
  hmacauth_credentials: z.object({ ...credential, username: word, secret: word.optional() }),
  jwt_secrets: z.object({
    ...credential,
    key: word.optional(),
    secret: word.optional(),
    rsa_public_key: word.optional(),
    algorithm: text((value) => !/^([HREP]S(256|384|512)|EdDSA)$/.test(value) && 'unknown algorithm').default('HS256'),
  }),
  oauth2_credentials: z.object({
    ...credential,
    name: word,
    client_id: word.optional(),
    client_secret: word.optional(),
    client_type: z.enum(['confidential', 'public']).default('confidential'),
    hash_secret: flag(false),
    redirect_uris: z.array(word).optional(),
  }),
  acls: z.object({ ...credential, group: word }),
  vaults: z.object({
    ...common,
    name: text((value) => value !== 'env' && `vault '${value}' is not installed`),
    prefix: text((value) => value === 'env' && 'must not be one of: env'),
    description: word.optional(),
    config: z.looseObject({}).prefault({}),
  }),
};

export type Table = keyof typeof SCHEMAS;
export const TABLES = Object.keys(SCHEMAS) as Table[];

/** An entity as it was posted, with defaults filled in. */
export type Draft<T extends Table> = z.output<(typeof SCHEMAS)[T]>;
/** A stored entity: it has an id, and its references are ids that exist. */
export type Entity<T extends Table> = Draft<T> & { id: string };
export type Config = { [T in Table]: Entity<T>[] };

export type Route = Entity<'routes'>;
export type Service = Entity<'services'>;
export type Plugin = Entity<'plugins'>;

export function emptyConfig(): Config {
  return Object.fromEntries(TABLES.map((table): [Table, unknown[]] => [table, []])) as Config;
}
