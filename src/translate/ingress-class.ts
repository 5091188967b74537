import type { Collection } from '../model/derive/index.ts';
import { describeKey, keyOf, objectKey } from '../model/keys.ts';
import { KONG_GROUP } from '../model/kinds.ts';
import type { ClusterObject, IngressClass, IngressClassParameters } from '../model/objects/index.ts';
import type { TranslationInputs } from '../model/translation.ts';
import type { Verdict } from '../model/verdict.ts';
import { warningsVerdict } from './conditions.ts';
import { invalidField } from './faults.ts';

export function classNamedBy(object: ClusterObject): string | undefined {
  const inSpec = object.kind === 'Ingress' ? object.ingressClassName : undefined;
  return object.annotations['kubernetes.io/ingress.class'] || inSpec || undefined;
}

/** An object that names no class is ours when our IngressClass is the cluster's default. */
export function hasOurClass({ store, settings }: TranslationInputs, object: ClusterObject): boolean {
  const named = classNamedBy(object);
  if (named) return named === settings.ingressClass;
  const ours = store.find('IngressClass', '', settings.ingressClass);
  return ours?.annotations['ingressclass.kubernetes.io/is-default-class'] === 'true';
}

type Switch = 'serviceUpstream' | 'enableLegacyRegexDetection';

export interface ClassParameters {
  /** A tracked read. */
  readonly isOn: (name: Switch) => boolean;
  readonly verdicts: Collection<Verdict>;
}

export function classParameters({ graph, store, settings }: TranslationInputs): ClassParameters {
  /** The parameters, or why the class has none though it names some. */
  function find({ parameters: named }: IngressClass): IngressClassParameters | string | undefined {
    if (!named) return undefined;
    if (named.apiGroup !== KONG_GROUP || named.kind !== 'IngressClassParameters' || !named.namespace) {
      return `must name IngressClassParameters of the group ${KONG_GROUP}, with their namespace`;
    }
    const key = objectKey('IngressClassParameters', named.namespace, named.name);
    const found = store.all('IngressClassParameters').get(key);
    if (!found) return `${describeKey(key)} does not exist`;
    return found.defect ? `${describeKey(key)}: ${found.defect}` : found;
  }

  const switches = graph.memo('class.parameter', (name) => {
    const ours = store.find('IngressClass', '', settings.ingressClass);
    const found = ours && find(ours);
    return typeof found === 'object' && found[name as Switch];
  });
  const verdicts = graph.each('ingress-class.verdict', store.all('IngressClass'), (ours): Verdict | undefined => {
    const found = ours.name === settings.ingressClass ? find(ours) : undefined;
    if (typeof found !== 'string') return undefined;
    const warnings = [invalidField(ours, 'spec.parameters', `${found}, so the defaults apply`)];
    return warningsVerdict(keyOf(ours), warnings, ours.generation);
  });
  return { isOn: (name) => switches.get(name), verdicts };
}
