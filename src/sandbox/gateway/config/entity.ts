import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { z } from 'zod';
import type { Settings } from '../options.ts';
import { isAvailable, NOT_FOR_CONSUMERS } from '../plugins/catalog.ts';
import { checkPluginConfig } from '../plugins/schemas.ts';
import { compileExpression } from '../../../model/router/expression.ts';
import { compileRegex } from '../../../model/router/regex.ts';
import { blameEntity, failureOf, isRecord, parse, type Problem } from './fields.ts';
import { isVaultReference, SCHEMAS, type Draft, type Table } from './schemas.ts';

export type Attributes = Record<string, unknown>;

const MATCHERS = ['methods', 'hosts', 'headers', 'paths', 'snis', 'sources', 'destinations'] as const;
const EXPRESSION_FIELDS = ['expression', 'priority'];

function routeProblems(route: Draft<'routes'>, { routerFlavor }: Settings): Problem[] {
  const uses = MATCHERS.filter((matcher) => Object.keys(route[matcher] ?? {}).length > 0);
  const expression = routerFlavor === 'expressions' ? route.expression : undefined;
  const grpc = route.protocols.some((protocol) => protocol.startsWith('grpc'));
  const secure = route.protocols.find((protocol) => /^(https|grpcs|tls)/.test(protocol));

  if (grpc && route.strip_path) {
    return [{ path: ['strip_path'], message: "cannot set 'strip_path' when 'protocols' is 'grpc' or 'grpcs'" }];
  }
  route.strip_path ??= !grpc;
  if (uses.includes('snis') && !secure) {
    return [
      { path: ['snis'], message: 'length must be 0' },
      ...blameEntity("'snis' can only be set when 'protocols' is 'grpcs', 'https', 'tls' or 'tls_passthrough'"),
    ];
  }
  if (expression === undefined && uses.length === 0) {
    const protocol = secure ?? route.protocols[0];
    return blameEntity(
      `must set one of 'methods', 'hosts', 'headers', 'paths', 'snis' when 'protocols' is '${protocol}'`,
    );
  }
  if (routerFlavor === 'traditional') return [];

  const failure = failureOf(() => {
    if (expression === undefined) {
      if (routerFlavor === 'expressions' && route.priority) throw new Error(`cannot set 'priority' with '${uses[0]}'`);
      for (const pattern of patternsOf(route)) compileRegex(pattern, 'rust');
    } else {
      const clash = route.regex_priority ? 'regex_priority' : uses[0];
      if (clash) throw new Error(`cannot set 'expression' with '${clash}' simultaneously`);
      compileExpression(expression);
    }
  });
  return blameEntity(failure && `Router Expression failed validation: ${failure}`);
}

function patternsOf({ paths = [], headers = {} }: Draft<'routes'>): string[] {
  const after = (prefix: string) => (value: string) => (value.startsWith(prefix) ? [value.slice(prefix.length)] : []);
  return [...paths.flatMap(after('~')), ...Object.values(headers).flat().flatMap(after('~*'))];
}

function pluginProblems(plugin: Draft<'plugins'>, { customPlugins }: Settings): Problem[] {
  if (!isAvailable(plugin.name, customPlugins)) {
    const message = `plugin '${plugin.name}' not enabled; add it to the 'plugins' configuration property`;
    return [{ path: ['name'], message }];
  }
  if (plugin.consumer && NOT_FOR_CONSUMERS.has(plugin.name)) {
    return [{ path: ['consumer'], message: 'value must be null' }];
  }
  const { config, problems } = checkPluginConfig(plugin.name, plugin.config);
  plugin.config = config;
  return problems;
}

/** Checks that span fields. They also fill in the defaults that depend on another field. */
const ENTITY_CHECKS: { [T in Table]?: (entity: Draft<T>, settings: Settings) => Problem[] } = {
  routes: routeProblems,
  plugins: pluginProblems,
  consumers: ({ username, custom_id }) =>
    blameEntity(!username && !custom_id && "at least one of these fields must be non-empty: 'custom_id', 'username'"),
  certificates: ({ cert, key }) =>
    blameEntity(
      ![cert, key].some(isVaultReference) &&
        !new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)) &&
        'certificate does not match key',
    ),
  ca_certificates: ({ cert }) => {
    const { ca, validTo } = new X509Certificate(cert);
    if (Date.parse(validTo) < Date.now()) return blameEntity('certificate expired, "Not After" time is in the past');
    return blameEntity(!ca && 'certificate does not appear to be a CA because it is missing the "CA" basic constraint');
  },
};

function withoutNulls(fields: Attributes): Attributes {
  const present = Object.entries(fields).filter(([, value]) => value !== null);
  return Object.fromEntries(present.map(([key, value]) => [key, isRecord(value) ? withoutNulls(value) : value]));
}

/** Checks one entity on its own. As in Kong, a bad field hides what is wrong with the entity as a whole. */
export function checkEntity<T extends Table>(
  table: T,
  input: Attributes,
  settings: Settings,
): { value?: Attributes; problems: Problem[] } {
  const schema: z.ZodObject = SCHEMAS[table];
  const isKnown = (key: string) =>
    Object.hasOwn(schema.shape, key) && (settings.routerFlavor === 'expressions' || !EXPRESSION_FIELDS.includes(key));
  const unknown = Object.keys(input).filter((key) => !isKnown(key));
  const { value, problems } = parse(schema, withoutNulls(input));
  return {
    value,
    problems: [
      ...unknown.map((key) => ({ path: [key], message: 'unknown field' })),
      ...problems,
      ...((value && ENTITY_CHECKS[table]?.(value as Draft<T>, settings)) ?? []),
    ],
  };
}
