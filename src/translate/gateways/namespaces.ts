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

/** Whether a rule written in the namespace `home` lets objects of `guest` attach. */
export function admits(store: Store, { from, selector }: NamespaceRule, home: string, guest: string): boolean {
  if (from === 'Same') return guest === home;
  if (from !== 'Selector') return from === 'All';
  // Labels that are not known could be the ones that a `NotIn` is there to keep out.
  const namespace = store.find('Namespace', '', guest);
  return !!selector && !!namespace && !namespace.defect && selects(selector, namespace.labels);
}
