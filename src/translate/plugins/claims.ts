import { PLUGINS_ANNOTATION } from '../../model/guard-annotations.ts';
import { keyOf } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { hasOurClass } from '../ingress-class.ts';
import { listAnnotation } from '../origin.ts';
import type { PluginModel } from '../routing-model.ts';
import type { PluginCatalog } from './catalog.ts';
import { fitsConsumer } from './classes.ts';

/** A tracked read of whether a consumer names the plugin: one of `namespace`, or without that, any. */
export type IsClaimed = (plugin: PluginModel, namespace?: string) => boolean;

/** A consumer that is left out still counts, or the plugin that was meant for it would widen to every caller. */
export function consumerClaims(inputs: TranslationInputs, catalog: PluginCatalog): IsClaimed {
  const { graph, store } = inputs;
  const named = graph.each('consumer.named-plugins', store.all('KongConsumer'), (consumer) => {
    const references = listAnnotation(consumer, PLUGINS_ANNOTATION);
    if (references.length === 0 || consumer.controlPlane || !hasOurClass(inputs, consumer)) return undefined;
    const keys = references.flatMap((reference) => catalog.resolve(consumer, reference).found ?? []);
    return keys.flatMap((key) => [key, `${key} ${consumer.namespace}`]);
  });
  const counts = graph.tally('plugin.claims', named, (claims) => claims);
  const claimed = graph.each('plugin.claimed', counts, (): true => true);
  return ({ type, origin }, namespace) =>
    fitsConsumer(type) &&
    claimed.get(namespace === undefined ? keyOf(origin) : `${keyOf(origin)} ${namespace}`) !== undefined;
}
