import type { Memo } from '../../model/derive/index.ts';
import { PLUGINS_ANNOTATION } from '../../model/guard-annotations.ts';
import { describeKey, keyOf, objectKey } from '../../model/keys.ts';
import type { ObjectKey, ObjectName } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Decision, Draft, Fault, SecretReader } from '../../model/overlay.ts';
import { sizeOf } from '../../model/sealed.ts';
import type { TranslationInputs, TranslationSettings } from '../../model/translation.ts';
import { annotationField, invalidField } from '../faults.ts';
import type { MayRefer } from '../grants.ts';
import { hasOurClass } from '../ingress-class.ts';
import { listAnnotation, MAX_LIST_ITEMS, originOf, tagFaults } from '../origin.ts';
import type { PluginModel } from '../../model/routing-model.ts';
import { limitFaults } from '../tenants/limits.ts';
import { isWithheld, privilegeFaults, withheldFault } from '../tenants/privileges.ts';
import { classOf } from './classes.ts';
import { assembleConfig } from './config.ts';
import type { Plugin } from './config.ts';

export const PLUGINS_FIELD = annotationField(PLUGINS_ANNOTATION);

export interface PluginDraft extends Draft {
  readonly model: PluginModel;
  readonly global: boolean;
}

/** What a plugin reference resolves to. `asked` is the KongPlugin that it names, whether or not that exists. */
export type Location = { readonly asked: ObjectKey } & (
  | { readonly found: ObjectKey }
  | { readonly found?: undefined; readonly kind: 'missing' | 'forbidden'; readonly message: string }
);

export interface PluginCatalog {
  readonly decisions: Memo<Decision<PluginDraft>>;
  /** Finds a plugin that exists. It drafts nothing, so no Secret is fetched. */
  readonly locate: (referrer: ObjectName, reference: string) => Location;
  /** The same, but it also finds a deleted plugin during its settle time. */
  readonly resolve: (referrer: ObjectName, reference: string) => Location;
}

/** The names in an object's annotation. Those past the limit are not looked up, and the object is refused. */
export function pluginReferences(referrer: ClusterObject): string[] {
  return listAnnotation(referrer, PLUGINS_ANNOTATION).slice(0, MAX_LIST_ITEMS);
}

export function isGlobal(plugin: Plugin): boolean {
  return plugin.kind === 'KongClusterPlugin' && plugin.labels['global'] === 'true';
}

export function isGuard(plugin: Plugin): boolean {
  return !plugin.disabled && classOf(plugin.plugin) === 'guard';
}

function draftPlugin(settings: TranslationSettings, plugin: Plugin, readSecret: SecretReader): PluginDraft {
  const { config, faults } = isWithheld(settings, plugin)
    ? { config: {}, faults: [withheldFault(plugin)] }
    : assembleConfig(plugin, readSecret);
  const { plugin: type, protocols, instanceName } = plugin;
  const guard = isGuard(plugin);
  const unnamed: Fault[] = type ? [] : [invalidField(plugin, 'plugin', 'is required')];
  return {
    faults: [
      ...unnamed,
      ...faults,
      ...privilegeFaults(settings, plugin, faults.length > 0 ? undefined : config),
      ...limitFaults(settings, plugin, 'config', 'pluginBytes', sizeOf(config)),
      ...tagFaults(plugin),
    ],
    guards: { '*': guard ? [type] : [] },
    global: isGlobal(plugin),
    model: {
      origin: originOf(plugin),
      type,
      guard,
      config,
      enabled: !plugin.disabled,
      protocols,
      ...(instanceName && { instanceName }),
    },
  };
}

export function pluginCatalog(inputs: TranslationInputs, mayRefer: MayRefer): PluginCatalog {
  const { store, overlay } = inputs;
  const decisions = overlay.onDemand<Plugin['kind'], PluginDraft>(
    'plugin',
    {
      kinds: ['KongPlugin', 'KongClusterPlugin'],
      retention: (earlier) => (isGlobal(earlier) && isGuard(earlier) ? 'always' : 'allowed'),
      keptAfterDelete: true,
    },
    (plugin, readSecret) => draftPlugin(inputs.settings, plugin, readSecret),
  );

  function search(referrer: ObjectName, reference: string, keptAfterDelete: (key: ObjectKey) => boolean): Location {
    const colon = reference.indexOf(':');
    const name = reference.slice(colon + 1);
    const namespace = colon > 0 ? reference.slice(0, colon) : referrer.namespace;
    const target = { kind: 'KongPlugin', namespace, name } as const;
    const asked = keyOf(target);
    if (!mayRefer(referrer, target)) {
      return { asked, kind: 'forbidden', message: `no ReferenceGrant allows the use of ${describeKey(asked)}` };
    }
    const found = [asked, objectKey('KongClusterPlugin', '', name)].find((key) => {
      const plugin = store.get(key);
      return plugin ? plugin.kind === 'KongPlugin' || hasOurClass(inputs, plugin) : keptAfterDelete(key);
    });
    const message = `${describeKey(asked)} does not exist, nor a KongClusterPlugin of that name and our class`;
    return found ? { asked, found } : { asked, kind: 'missing', message };
  }

  return {
    decisions,
    locate: (referrer, reference) => search(referrer, reference, () => false),
    resolve: (referrer, reference) => search(referrer, reference, (key) => decisions.get(key).served !== undefined),
  };
}
