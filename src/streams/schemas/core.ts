import { z } from 'zod';
import { compareText } from '../../model/order.ts';
import { integer, listOf, optionalText, text, type FieldsSchema } from './common.ts';

const portFields = { name: text.default(''), protocol: text.default('TCP') };

const servicePort = z
  .object({
    ...portFields,
    port: integer,
    targetPort: z.union([integer, text]).optional(),
    appProtocol: optionalText,
  })
  .transform(({ targetPort, ...port }) => ({ ...port, targetPort: targetPort || port.port }));

const loadBalancer = z.object({ ingress: listOf(z.object({ ip: optionalText, hostname: optionalText })) });

export const service: FieldsSchema<'Service'> = z
  .object({
    spec: z
      .object({
        type: text.default('ClusterIP'),
        ports: listOf(servicePort),
        clusterIP: optionalText,
        clusterIPs: listOf(text),
        externalName: optionalText,
      })
      .prefault({}),
    status: z.object({ loadBalancer: loadBalancer.prefault({}) }).prefault({}),
  })
  .transform(({ spec: { clusterIP, clusterIPs, ...spec }, status }) => ({
    ...spec,
    clusterIPs: clusterIPs.length === 0 && clusterIP ? [clusterIP] : clusterIPs,
    loadBalancer: status.loadBalancer.ingress.flatMap(({ ip, hostname }) => [ip || [], hostname || []].flat()),
  }));

const conditions = z
  .object({
    ready: z.boolean().default(true),
    serving: z.boolean().optional(),
    terminating: z.boolean().default(false),
  })
  .transform(({ ready, serving = ready, terminating }) => ({ ready, serving, terminating }));

/** With the pods behind the endpoints, which only discovery needs. */
export const fullEndpointSlice = z.object({
  metadata: z
    .object({ labels: z.object({ 'kubernetes.io/service-name': text.default('') }).prefault({}) })
    .prefault({}),
  addressType: text,
  // A port without a number stands for all ports, and gives nothing to connect to.
  ports: listOf(z.object({ ...portFields, port: integer.optional() })).transform((ports) =>
    ports.flatMap(({ name, port, protocol }) => (port === undefined ? [] : [{ name, port, protocol }])),
  ),
  endpoints: listOf(
    z.object({
      addresses: listOf(text),
      conditions: conditions.prefault({}),
      targetRef: z
        .object({ kind: optionalText, namespace: optionalText, name: optionalText, uid: optionalText })
        .optional(),
    }),
  ),
});

export const endpointSlice: FieldsSchema<'EndpointSlice'> = fullEndpointSlice.transform((slice) => ({
  serviceName: slice.metadata.labels['kubernetes.io/service-name'],
  addressType: slice.addressType,
  ports: slice.ports,
  endpoints: slice.endpoints
    .flatMap(({ addresses: [address], conditions }) => (address ? [{ address, ...conditions }] : []))
    .sort((a, b) => compareText(a.address, b.address)),
}));
