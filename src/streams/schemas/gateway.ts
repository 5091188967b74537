import { z } from 'zod';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import { LABEL_KEY } from '../metadata.ts';
import { sortedRecord } from '../plain-data.ts';
import { fromSpec, integer, listOf, optionalText, reference, text, type FieldsSchema } from './common.ts';

const secretReference = reference.extend({ kind: text.default('Secret') });

/** Labels or annotations. */
const texts = z.record(text.regex(LABEL_KEY), text).transform((all) => sortedRecord(Object.entries(all)));

const selector = z.object({
  matchLabels: texts.optional(),
  matchExpressions: z.array(z.object({ key: text, operator: text, values: z.array(text).optional() })).optional(),
});

const listener = z.object({
  name: text,
  port: integer,
  protocol: text,
  hostname: optionalText,
  tls: z.object({ mode: text.default('Terminate'), certificateRefs: listOf(secretReference) }).optional(),
  allowedRoutes: z
    .object({
      namespaces: z.object({ from: text.default('Same'), selector: selector.optional() }).prefault({}),
      kinds: listOf(z.object({ group: text.default(GATEWAY_GROUP), kind: text })),
    })
    .prefault({}),
});

const frontendTls = z
  .object({
    validation: z.object({ mode: text.default('AllowValidOnly'), caCertificateRefs: listOf(reference) }).optional(),
  })
  .prefault({});

const gatewayTls = z.object({
  backend: z.object({ clientCertificateRef: secretReference.optional() }).optional(),
  frontend: z
    .object({ default: frontendTls, perPort: listOf(z.object({ port: integer, tls: frontendTls })) })
    .optional(),
});

export const gatewayClass: FieldsSchema<'GatewayClass'> = fromSpec(
  z.object({ controllerName: text, parametersRef: reference.optional() }),
);

export const gateway: FieldsSchema<'Gateway'> = fromSpec(
  z
    .object({
      gatewayClassName: text,
      listeners: listOf(listener),
      addresses: listOf(z.object({ type: text.default('IPAddress'), value: optionalText })),
      allowedListeners: z
        .object({ namespaces: z.object({ from: text.default('None'), selector: selector.optional() }).prefault({}) })
        .transform(({ namespaces }) => namespaces)
        .optional(),
      tls: gatewayTls.optional(),
      infrastructure: z.object({ parametersRef: reference, labels: texts, annotations: texts }).partial().optional(),
    })
    .transform(({ infrastructure: { parametersRef, ...propagated } = {}, ...spec }) => ({
      ...spec,
      ...(parametersRef && { parametersRef }),
      ...(Object.keys(propagated).length > 0 && { propagated }),
    })),
);

export const listenerSet: FieldsSchema<'ListenerSet'> = fromSpec(
  z.object({
    parentRef: reference.extend({ group: text.default(GATEWAY_GROUP), kind: text.default('Gateway') }),
    listeners: listOf(listener),
  }),
);

export const backendTlsPolicy: FieldsSchema<'BackendTLSPolicy'> = fromSpec(
  z
    .object({
      targetRefs: listOf(reference.extend({ sectionName: optionalText })),
      validation: z.object({
        hostname: text,
        caCertificateRefs: listOf(reference),
        wellKnownCACertificates: optionalText,
        subjectAltNames: listOf(z.object({ type: text, hostname: optionalText, uri: optionalText })),
      }),
    })
    .transform(({ targetRefs, validation }) => ({ targetRefs, ...validation })),
);

export const referenceGrant: FieldsSchema<'ReferenceGrant'> = fromSpec(
  z.object({
    from: listOf(z.object({ group: text.default(''), kind: text, namespace: text })),
    to: listOf(z.object({ group: text.default(''), kind: text, name: optionalText })),
  }),
);
