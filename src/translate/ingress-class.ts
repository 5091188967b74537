import type { ClusterObject } from '../model/objects/index.ts';
import type { TranslationInputs } from '../model/translation.ts';

/** An object that names no class is ours when our IngressClass is the cluster's default. */
export function hasOurClass({ store, settings }: TranslationInputs, object: ClusterObject): boolean {
  const named = object.annotations['kubernetes.io/ingress.class'];
  if (named) return named === settings.ingressClass;
  const ours = store.find('IngressClass', '', settings.ingressClass);
  return ours?.annotations['ingressclass.kubernetes.io/is-default-class'] === 'true';
}
