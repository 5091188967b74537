import type { LabelSelector, NamespaceRule, StringMap } from '../../model/objects/index.ts';
import type { Store } from '../../model/store.ts';

function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: StringMap): boolean {
  const terms = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return [...terms, ...matchExpressions].every(({ key, operator, values = [] }) => {
    const exists = Object.hasOwn(labels, key);
    const listed = exists && values.includes(labels[key] ?? '');
    return { In: listed, NotIn: !listed, Exists: exists, DoesNotExist: !exists }[operator] === true;
  });
}

/** Whether a rule written in `ownNamespace` lets objects of `otherNamespace` attach. */
export function admits(
  store: Store,
  { from, selector }: NamespaceRule,
  ownNamespace: string,
  otherNamespace: string,
): boolean {
  if (from === 'Same') return otherNamespace === ownNamespace;
  if (from !== 'Selector') return from === 'All';
  // Refuse a namespace whose labels are unknown: a `NotIn` may be meant to exclude it.
  const namespace = store.find('Namespace', '', otherNamespace);
  return !!selector && !!namespace && !namespace.defect && selects(selector, namespace.labels);
}
