import { keyOf } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { presence } from '../indexes.ts';
import { hasOurClass } from '../ingress-class.ts';
import type { PluginModel } from '../routing-model.ts';
import type { Audiences } from '../tenants/audiences.ts';
import { tenantOf } from '../tenants/trust.ts';
import { pluginReferences } from './catalog.ts';
import type { PluginCatalog } from './catalog.ts';
import { fitsConsumer } from './classes.ts';

/** Tracked reads of which consumers name a plugin. */
export interface Claims {
  /** Whether one of that very namespace does. */
  readonly from: (plugin: PluginModel, namespace: string) => boolean;
  /**
   * Whether one does that has a say in the namespace. Any tenant can name a KongClusterPlugin, so there only those have
   * that count on its routes. A KongPlugin takes its owner's grant.
   */
  readonly within: (plugin: PluginModel, namespace: string) => boolean;
}

/** A consumer that is left out still counts, or the plugin that was meant for it would widen to every caller. */
export function consumerClaims(inputs: TranslationInputs, catalog: PluginCatalog, audiences: Audiences): Claims {
  const { graph, store, settings } = inputs;
  const named = graph.each('consumer.named-plugins', store.all('KongConsumer'), (consumer) => {
    const references = pluginReferences(consumer);
    if (references.length === 0 || consumer.controlPlane || !hasOurClass(inputs, consumer)) return undefined;
    const keys = references.flatMap((reference) => catalog.resolve(consumer, reference).found ?? []);
    const { namespace } = consumer;
    return keys.flatMap((key) => [key, `${key} ${namespace}`, `${key} ${tenantOf(settings, namespace)}`]);
  });
  const claimed = presence(graph, 'plugin.named-by-consumers', named, (keys) => keys);
  const isClaimed = ({ type, origin }: PluginModel, ...by: string[]): boolean =>
    fitsConsumer(type) && claimed.get([keyOf(origin), ...by].join(' ')) !== undefined;
  return {
    from: isClaimed,
    within: (plugin, namespace) =>
      plugin.origin.kind === 'KongPlugin'
        ? isClaimed(plugin)
        : audiences.within(namespace).some((tenant) => isClaimed(plugin, tenant)),
  };
}
