import type { TranslationInputs } from '../../model/translation.ts';
import { presence } from '../indexes.ts';
import type { GlobalPlugins } from '../plugins/globals.ts';
import { outcomeOf } from '../routes/outcome.ts';
import type { RouteParts } from '../routes/outcome.ts';

/** A tracked read of whether the fleet serves a namespace's consumers. */
export type ConsumerScope = (namespace: string) => boolean;

/**
 * The shared fleet serves all. A tenant can read what its own Kong holds, so a dedicated fleet has only the consumers
 * of its Gateway's namespace, and of each namespace with a guarded route on that Gateway.
 */
export function consumerScope(
  { graph, settings }: TranslationInputs,
  parts: RouteParts,
  globals: GlobalPlugins,
): ConsumerScope {
  const { dedicated } = settings;
  if (!dedicated) return () => true;
  const guarded = graph.each('route.guarded', parts.attached.candidates, (candidate) => {
    const { decision, attachments } = outcomeOf(parts, candidate);
    const guards = (decision?.served ?? decision?.wanted)?.guards?.['*'] ?? [];
    const isGuarded = guards.length > 0 || globals.running().some(({ guard }) => guard);
    return attachments.length > 0 && isGuarded ? candidate.route.namespace : undefined;
  });
  const namespaces = presence(graph, 'namespace.guarded', guarded, (namespace) => [namespace]);
  return (namespace) => namespace === dedicated.namespace || namespaces.get(namespace) !== undefined;
}
