import { isIP } from 'node:net';
import { z } from 'zod';
import { between, blameEntity, flag, headerName, parse, text, word, type Problem } from '../config/fields.ts';

export const PERIODS = ['second', 'minute', 'hour', 'day', 'month', 'year'] as const;

/** Splits a transformer's `name:value`. Like Kong, it drops every colon that opens the value. */
export function splitEntry(entry: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^([^:]*):*(.*)$/s.exec(entry) ?? [];
  return [name, value];
}

const words = z.array(word).default([]);
const status = between(100, 599);
const limit = z.number().positive('value must be greater than 0').optional();
const url = text((value) => !URL.canParse(value) && 'missing host in url');
const entry = text((value) => !/^[^:]+:/.test(value) && `invalid value: ${value}`);
const entries = z.array(entry).default([]);
const entryWithValue = text((value) => !splitEntry(value)[1] && `key '${splitEntry(value)[0]}' has no value`);

const cidr = text((value) => {
  const [, address = '', bits = 0] = /^([^/]*)(?:\/(\d+))?$/.exec(value) ?? [];
  return (!isIP(address) || Number(bits) > (isIP(address) === 4 ? 32 : 128)) && `invalid ip or cidr range: '${value}'`;
});

const requestEdits = z.strictObject({ body: words, querystring: words, headers: z.array(entryWithValue).default([]) });
const responseEdits = z.strictObject({
  json: entries,
  json_types: z.array(z.enum(['boolean', 'number', 'string'])).default([]),
  headers: entries,
});

const SCHEMAS = {
  'request-termination': z.strictObject({
    status_code: status.default(503),
    message: word.optional(),
    content_type: word.optional(),
    body: word.optional(),
    echo: flag(false),
    trigger: word.optional(),
  }),
  'request-transformer': z.strictObject({
    http_method: text((value) => !/^[A-Z]+$/.test(value) && `invalid value: ${value}`).optional(),
    remove: requestEdits.extend({ headers: words }).prefault({}),
    rename: requestEdits.prefault({}),
    replace: requestEdits.extend({ uri: word.optional() }).prefault({}),
    add: requestEdits.prefault({}),
    append: requestEdits.prefault({}),
  }),
  'response-transformer': z.strictObject({
    remove: z.strictObject({ json: words, headers: words }).prefault({}),
    rename: z.strictObject({ json: entries, headers: entries }).prefault({}),
    replace: responseEdits.prefault({}),
    add: responseEdits.prefault({}),
    append: responseEdits.prefault({}),
  }),
  'correlation-id': z.strictObject({
    header_name: word.default('Kong-Request-ID'),
    generator: z.enum(['uuid', 'uuid#counter', 'tracker']).default('uuid#counter'),
    echo_downstream: flag(false),
  }),
  redirect: z.strictObject({ status_code: status.default(301), location: url, keep_incoming_path: flag(false) }),
  'key-auth': z.strictObject({
    key_names: z.array(headerName).default(['apikey']),
    hide_credentials: flag(false),
    anonymous: word.optional(),
    key_in_header: flag(true),
    key_in_query: flag(true),
    key_in_body: flag(false),
    run_on_preflight: flag(true),
    realm: word.optional(),
  }),
  'basic-auth': z.strictObject({
    anonymous: word.optional(),
    hide_credentials: flag(false),
    realm: word.default('service'),
  }),
  acl: z.strictObject({
    allow: words,
    deny: words,
    hide_groups_header: flag(false),
    always_use_authenticated_groups: flag(false),
  }),
  'ip-restriction': z.strictObject({
    allow: z.array(cidr).default([]),
    deny: z.array(cidr).default([]),
    status: z.number().optional(),
    message: word.optional(),
  }),
  'rate-limiting': z.strictObject({
    second: limit,
    minute: limit,
    hour: limit,
    day: limit,
    month: limit,
    year: limit,
    limit_by: z.enum(['consumer', 'credential', 'ip', 'service', 'header', 'path']).default('consumer'),
    header_name: headerName.optional(),
    path: word.optional(),
    policy: z.enum(['local', 'redis']).default('local'),
    redis: z.looseObject({}).optional(),
    fault_tolerant: flag(true),
    hide_client_headers: flag(false),
    error_code: status.default(429),
    error_message: word.default('API rate limit exceeded'),
    sync_rate: z.number().default(-1),
  }),
  'http-log': z.strictObject({
    http_endpoint: url,
    method: z.enum(['POST', 'PUT', 'PATCH']).default('POST'),
    content_type: z.enum(['application/json', 'application/json; charset=utf-8']).default('application/json'),
    timeout: z.number().default(10_000),
    keepalive: z.number().default(60_000),
    retry_count: z.int().optional(),
    queue_size: z.int().optional(),
    flush_timeout: z.number().optional(),
    headers: z.record(headerName, word).optional(),
    queue: z.record(word, z.number()).optional(),
    custom_fields_by_lua: z.record(word, word).optional(),
  }),
  prometheus: z.strictObject({
    per_consumer: flag(false),
    status_code_metrics: flag(false),
    ai_metrics: flag(false),
    latency_metrics: flag(false),
    bandwidth_metrics: flag(false),
    upstream_health_metrics: flag(false),
  }),
  cors: z.strictObject({
    origins: z.array(word).optional(),
    headers: z.array(word).optional(),
    exposed_headers: z.array(word).optional(),
    methods: z
      .array(z.enum(['GET', 'HEAD', 'PUT', 'PATCH', 'POST', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT']))
      .optional(),
    max_age: z.number().optional(),
    credentials: flag(false),
    private_network: flag(false),
    preflight_continue: flag(false),
  }),
};

type Name = keyof typeof SCHEMAS;
export type PluginConfig<N extends Name> = z.output<(typeof SCHEMAS)[N]>;

const needsOneOf = (fields: readonly string[]) =>
  `at least one of these fields must be non-empty: ${fields.map((field) => `'config.${field}'`).join(', ')}`;

const CROSS_FIELD_CHECKS: { [N in Name]?: (config: PluginConfig<N>) => string | false | undefined } = {
  'request-termination': ({ message, body, content_type, echo }) =>
    (message && (body ?? content_type) && 'message cannot be used with content_type or body') ||
    (content_type && !body && 'content_type requires a body') ||
    (echo && body && 'echo cannot be used with content_type and body'),
  acl: ({ allow, deny }) =>
    allow.length > 0 === deny.length > 0 &&
    "exactly one of these fields must be non-empty: 'config.allow', 'config.deny'",
  'ip-restriction': ({ allow, deny }) => allow.length + deny.length === 0 && needsOneOf(['allow', 'deny']),
  'rate-limiting': (config) => PERIODS.every((period) => config[period] === undefined) && needsOneOf(PERIODS),
};

interface Checked {
  config: Record<string, unknown>;
  problems: Problem[];
}

function check<N extends Name>(name: N, input: Record<string, unknown>): Checked {
  const { value, problems } = parse<Record<string, unknown>>(SCHEMAS[name], input);
  if (value) return { config: value, problems: blameEntity(CROSS_FIELD_CHECKS[name]?.(value as PluginConfig<N>)) };
  return { config: input, problems: problems.map(({ path, message }) => ({ path: ['config', ...path], message })) };
}

/** Fills defaults in. A plugin without a schema here takes any config. */
export function checkPluginConfig(name: string, config: Record<string, unknown>): Checked {
  return Object.hasOwn(SCHEMAS, name) ? check(name as Name, config) : { config, problems: [] };
}
