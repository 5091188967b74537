import { uuid5 } from '../../model/digest.ts';
import type { Origin } from '../../model/routing-model.ts';

const KIC_NAMESPACE = 'fd02801f-0957-4a15-a55a-c8d9606f30b5';

const namespaces = new Map<string, string>();

/** KIC's id for an entity. `type` is its section, and `key` its name or whatever else is unique in that section. */
export function entityId(type: string, key: string): string {
  const namespace = namespaces.get(type) ?? uuid5(KIC_NAMESPACE, type);
  namespaces.set(type, namespace);
  return uuid5(namespace, key);
}

/** KIC's tags, in its order. */
export function tagsOf(origin: Origin, ruleNames: readonly string[] = []): string[] {
  const slash = origin.apiVersion.lastIndexOf('/');
  const facts = [
    ['name', origin.name],
    ['namespace', origin.namespace],
    ['kind', origin.kind],
    ['uid', origin.uid],
    ['group', origin.apiVersion.slice(0, Math.max(slash, 0))],
    ['version', origin.apiVersion.slice(slash + 1)],
    ...ruleNames.map((name) => ['named-route-rule', name]),
  ];
  const tags = facts.filter(([, value]) => value).map(([label, value]) => `k8s-${label}:${value}`);
  return [...new Set([...tags, ...origin.tags])];
}
