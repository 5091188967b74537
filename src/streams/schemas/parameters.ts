import { parse } from 'yaml';
import { z } from 'zod';
import type { ConfigMap } from '../../model/objects/index.ts';
import { PARAMETERS_KEY } from '../../model/provisioning.ts';

const LONGEST = 64 * 1024;

/** YAML reads a bare number as one. Kong writes its booleans as on and off. */
const setting = z
  .union([z.string(), z.number(), z.boolean()])
  .transform((value) => (typeof value === 'boolean' ? (value ? 'on' : 'off') : String(value)));
const quantity = setting.pipe(z.string().regex(/^\d+(\.\d+)?(m|[kMGT]|[KMGT]i)?$/, 'expected a quantity such as 500m'));
const quantities = z.strictObject({ cpu: quantity, memory: quantity }).partial();
const count = (least: number, most: number): z.ZodInt => z.int().min(least).max(most);

const parameters = z
  .strictObject({
    replicas: count(0, 1000).nullable(),
    workers: count(1, 64),
    resources: z.strictObject({ requests: quantities, limits: quantities }).partial(),
    serviceType: z.enum(['LoadBalancer', 'NodePort', 'ClusterIP']),
    externalTrafficPolicy: z.enum(['Cluster', 'Local']),
    logLevel: z.enum(['debug', 'info', 'notice', 'warn', 'error']),
    drainSeconds: count(1, 600),
    finishSeconds: count(1, 3600),
    image: z.string().min(1),
    companionPlugin: z.boolean(),
    fixedUser: z.boolean(),
    ipv6: z.boolean(),
    config: z.record(z.string().regex(/^[a-z][a-z0-9_]*$/), setting),
    podAnnotationPrefixes: z.array(z.string()),
    podSpec: z.record(z.string(), z.json()),
    serviceSpec: z.record(z.string(), z.json()),
  })
  .partial();

export function readParameters(text: string | undefined): Pick<ConfigMap, 'parameters'> {
  if (text === undefined) return {};
  const problem = (why: string): Pick<ConfigMap, 'parameters'> => ({ parameters: `${PARAMETERS_KEY}: ${why}` });
  if (text.length > LONGEST) return problem(`it is longer than ${LONGEST} characters`);
  try {
    const { data, error } = parameters.safeParse(parse(text, { logLevel: 'error' }) ?? {});
    if (data) return { parameters: data };
    const [first] = error.issues;
    return problem([first?.path.join('.'), first?.message].filter(Boolean).join(': '));
  } catch (error) {
    return problem(String((error as Error).message.split(/:?\n/)[0]));
  }
}
