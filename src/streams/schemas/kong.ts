import { z } from 'zod';
import type { SecretKeyReference } from '../../model/objects/index.ts';
import { fromSpec, listOf, optionalText, text, type FieldsSchema } from './common.ts';

/** All but `config`, which is free-form and is sealed as it is read. */
function pluginFields(secretKeyRef: z.ZodType<SecretKeyReference>): FieldsSchema<'KongPlugin'> {
  const source = z.object({ secretKeyRef }).transform((from) => from.secretKeyRef);
  return z
    .object({
      plugin: text,
      configFrom: source.optional(),
      configPatches: listOf(z.object({ path: text, valueFrom: source })),
      disabled: z.boolean().default(false),
      protocols: listOf(text),
      instance_name: optionalText,
      ordering: z.looseObject({}).default({}),
    })
    .transform(({ instance_name: instanceName, ordering, ...fields }) => ({
      ...fields,
      ...(instanceName && { instanceName }),
      ...(Object.keys(ordering).length > 0 && { ordered: true as const }),
    }));
}

export const kongPlugin = pluginFields(z.object({ name: text, key: text }));
export const kongClusterPlugin = pluginFields(z.object({ namespace: text, name: text, key: text }));

const controlPlaneRef = z.object({ type: text.default('kic') }).prefault({});

export const kongConsumer: FieldsSchema<'KongConsumer'> = z
  .object({
    username: optionalText,
    custom_id: optionalText,
    credentials: listOf(text),
    consumerGroups: listOf(text),
    spec: z.object({ controlPlaneRef }).prefault({}),
  })
  .transform(({ username, custom_id: customId, spec, ...fields }) => ({
    ...(username && { username }),
    ...(customId && { customId }),
    ...(spec.controlPlaneRef.type !== 'kic' && { controlPlane: spec.controlPlaneRef.type }),
    ...fields,
  }));

/** All but `config`, as for a plugin. */
export const kongVault: FieldsSchema<'KongVault'> = fromSpec(
  z
    .object({
      backend: text,
      prefix: text,
      description: optionalText,
      tags: listOf(text),
      controlPlaneRef,
    })
    .transform(({ controlPlaneRef: { type }, ...spec }) => ({ ...spec, controlPlane: type })),
);

/** The licence itself is sealed as it is read. */
export const kongLicense: FieldsSchema<'KongLicense'> = z
  .object({ enabled: z.boolean().default(true), rawLicenseString: text })
  .transform(({ enabled }) => ({ enabled }));
