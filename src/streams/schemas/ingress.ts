import { z } from 'zod';
import { fromSpec, integer, listOf, optionalText, text, type FieldsSchema } from './common.ts';

const backend = z.object({
  service: z
    .object({ name: text, port: z.object({ name: optionalText, number: integer.optional() }).prefault({}) })
    .optional(),
});

const path = z.object({ path: text.default(''), pathType: text.default('ImplementationSpecific'), backend });

const rule = z
  .object({ host: text.default(''), http: z.object({ paths: listOf(path) }).prefault({}) })
  .transform(({ host, http }) => ({ host, paths: http.paths }));

export const ingress: FieldsSchema<'Ingress'> = fromSpec(
  z.object({
    ingressClassName: optionalText,
    defaultBackend: backend.optional(),
    tls: listOf(z.object({ hosts: listOf(text), secretName: optionalText })),
    rules: listOf(rule),
  }),
);

export const ingressClass: FieldsSchema<'IngressClass'> = fromSpec(
  z.object({
    controller: text.default(''),
    parameters: z.object({ apiGroup: text.default(''), kind: text, name: text, namespace: optionalText }).optional(),
  }),
);

const off = z.boolean().default(false);

export const ingressClassParameters: FieldsSchema<'IngressClassParameters'> = fromSpec(
  z.object({ serviceUpstream: off, enableLegacyRegexDetection: off }),
);
