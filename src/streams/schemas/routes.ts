import { z } from 'zod';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import { fromSpec, integer, listOf, optionalText, reference, text, type FieldsSchema } from './common.ts';

const parentReference = reference.extend({
  group: text.default(GATEWAY_GROUP),
  kind: text.default('Gateway'),
  sectionName: optionalText,
  port: integer.optional(),
});

const nameValue = z.object({ name: text, value: text });
const valueMatches = listOf(nameValue.extend({ type: text.default('Exact') }));
const headerModifier = z.object({ set: listOf(nameValue), add: listOf(nameValue), remove: listOf(text) });
const pathModifier = z.object({ type: text, replaceFullPath: optionalText, replacePrefixMatch: optionalText });

const serviceReference = reference.extend({ kind: text.default('Service'), port: integer.optional() });

const filter = z.object({
  type: text,
  requestHeaderModifier: headerModifier.optional(),
  responseHeaderModifier: headerModifier.optional(),
  requestRedirect: z
    .object({
      scheme: optionalText,
      hostname: optionalText,
      path: pathModifier.optional(),
      port: integer.optional(),
      statusCode: integer.default(302),
    })
    .optional(),
  urlRewrite: z.object({ hostname: optionalText, path: pathModifier.optional() }).optional(),
  cors: z
    .object({
      allowOrigins: listOf(text),
      allowMethods: listOf(text),
      allowHeaders: listOf(text),
      exposeHeaders: listOf(text),
      allowCredentials: z.boolean().default(false),
      maxAge: integer.default(5),
    })
    .optional(),
  requestMirror: z
    .object({
      backendRef: serviceReference,
      percent: integer.optional(),
      fraction: z.object({ numerator: integer, denominator: integer.default(100) }).optional(),
    })
    .optional(),
  extensionRef: reference.optional(),
});

const backendReference = serviceReference.extend({ weight: integer.default(1), filters: listOf(filter) });

const routeFields = { parentRefs: listOf(parentReference), hostnames: listOf(text) };
const ruleFields = { name: optionalText, filters: listOf(filter), backendRefs: listOf(backendReference) };

const httpMatch = z.object({
  path: z.object({ type: text.default('PathPrefix'), value: text.default('/') }).prefault({}),
  method: optionalText,
  headers: valueMatches,
  queryParams: valueMatches,
});

const httpRule = z.object({
  ...ruleFields,
  matches: listOf(httpMatch).transform((matches) => (matches.length > 0 ? matches : [httpMatch.parse({})])),
  timeouts: z.object({ request: optionalText, backendRequest: optionalText }).optional(),
  retry: z.object({ codes: listOf(integer), attempts: integer.optional(), backoff: optionalText }).optional(),
});

const grpcMatch = z.object({
  method: z.object({ type: text.default('Exact'), service: optionalText, method: optionalText }).optional(),
  headers: valueMatches,
});

export const httpRoute: FieldsSchema<'HTTPRoute'> = fromSpec(
  z.object({ ...routeFields, rules: z.array(httpRule).prefault([{}]) }),
);

export const grpcRoute: FieldsSchema<'GRPCRoute'> = fromSpec(
  z.object({ ...routeFields, rules: listOf(z.object({ ...ruleFields, matches: listOf(grpcMatch) })) }),
);

const streamRule = z.object(ruleFields).transform((rule) => ({ ...rule, matches: [] }));

export const tlsRoute: FieldsSchema<'TLSRoute'> = fromSpec(z.object({ ...routeFields, rules: listOf(streamRule) }));

export const portRoute: FieldsSchema<'TCPRoute' | 'UDPRoute'> = tlsRoute.transform((route) => ({
  ...route,
  hostnames: [],
}));
