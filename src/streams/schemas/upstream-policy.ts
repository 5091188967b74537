import { z } from 'zod';
import { sortedRecord } from '../plain-data.ts';
import { LABEL_KEY } from '../metadata.ts';
import { fromSpec, integer, optionalText, text, type FieldsSchema } from './common.ts';

const count = integer.optional();

const hash = z.object({
  input: optionalText,
  header: optionalText,
  cookie: optionalText,
  cookiePath: optionalText,
  queryArg: optionalText,
  uriCapture: optionalText,
});

const threshold = { httpStatuses: z.array(integer).optional(), interval: count };

const check = z.object({
  type: optionalText,
  healthy: z.object({ ...threshold, successes: count }).optional(),
  unhealthy: z.object({ ...threshold, httpFailures: count, tcpFailures: count, timeouts: count }).optional(),
});

const activeCheck = check.extend({
  concurrency: count,
  timeout: count,
  httpPath: optionalText,
  httpsSni: optionalText,
  httpsVerifyCertificate: z.boolean().optional(),
  headers: z
    .record(text.regex(LABEL_KEY), z.array(text))
    .transform((headers) => sortedRecord(Object.entries(headers)))
    .optional(),
});

export const kongUpstreamPolicy: FieldsSchema<'KongUpstreamPolicy'> = fromSpec(
  z.object({
    algorithm: optionalText,
    slots: count,
    hashOn: hash.optional(),
    hashOnFallback: hash.optional(),
    stickySessions: z.object({ cookie: text, cookiePath: text.default('/') }).optional(),
    healthchecks: z.object({ active: activeCheck.optional(), passive: check.optional(), threshold: count }).optional(),
  }),
);
