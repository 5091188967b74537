import { keyOf } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { presence } from '../indexes.ts';
import { hasOurClass } from '../ingress-class.ts';
import type { PluginModel } from '../../model/routing-model.ts';
import type { AllowedTenants } from '../tenants/allowed-tenants.ts';
import { tenantOf } from '../tenants/trust.ts';
import { pluginReferences } from './catalog.ts';
import type { PluginCatalog } from './catalog.ts';
import { fitsConsumer } from './classes.ts';

/** Tracked reads of which consumers name a plugin. */
export interface ConsumerReferences {
  /** Whether a consumer in this namespace names it. */
  readonly from: (plugin: PluginModel, namespace: string) => boolean;
  /**
   * Whether a consumer that matters to this namespace names it. For a KongPlugin that is any consumer, since naming it
   * needs the owner's grant. Any tenant can name a KongClusterPlugin, so there only admitted consumers count.
   */
  readonly within: (plugin: PluginModel, namespace: string) => boolean;
}

/** A broken consumer still counts. Otherwise the plugin meant for it would apply to every caller. */
export function consumerReferences(
  inputs: TranslationInputs,
  catalog: PluginCatalog,
  allowedTenants: AllowedTenants,
): ConsumerReferences {
  const { graph, store, settings } = inputs;
  const named = graph.each('consumer.named-plugins', store.all('KongConsumer'), (consumer) => {
    const references = pluginReferences(consumer);
    if (references.length === 0 || consumer.controlPlane || !hasOurClass(inputs, consumer)) return undefined;
    const keys = references.flatMap((reference) => catalog.resolve(consumer, reference).found ?? []);
    const { namespace } = consumer;
    return keys.flatMap((key) => [key, `${key} ${namespace}`, `${key} ${tenantOf(settings, namespace)}`]);
  });
  const referenced = presence(graph, 'plugin.named-by-consumers', named, (keys) => keys);
  const isForConsumers = ({ type, origin }: PluginModel, ...by: string[]): boolean =>
    fitsConsumer(type) && referenced.get([keyOf(origin), ...by].join(' ')) !== undefined;
  return {
    from: isForConsumers,
    within: (plugin, namespace) =>
      plugin.origin.kind === 'KongPlugin'
        ? isForConsumers(plugin)
        : allowedTenants.within(namespace).some((tenant) => isForConsumers(plugin, tenant)),
  };
}
