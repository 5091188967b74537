import type { Cluster, KubeObject } from '../../harness/index.ts';

export type Condition = Record<string, any>;
/** An object's status, a listener's, or a route's under one parent. */
type Holder = { conditions?: Condition[]; [field: string]: any } | undefined;

export function conditionIn(holder: Holder, type: string): Condition | undefined {
  return holder?.conditions?.find((each) => each['type'] === type);
}

export function parentsOf(route: KubeObject): NonNullable<Holder>[] {
  return route['status']?.parents ?? [];
}

export function listenerOf(gateway: KubeObject, name: string): Holder {
  return gateway['status']?.listeners?.find((each: { name: string }) => each.name === name);
}

/** Whether each parent that the route names says that this generation is serving. */
export function isProgrammed(route: KubeObject): boolean {
  const serving = parentsOf(route).filter((parent) => {
    const { status, observedGeneration } = conditionIn(parent, 'Programmed') ?? {};
    return status === 'True' && observedGeneration === route.metadata['generation'];
  });
  return serving.length === route['spec'].parentRefs.length;
}

/** Waits until the route's first parent gives this generation that condition, and returns the condition. */
export async function routeCondition(cluster: Cluster, ref: string, type: string, status: string): Promise<Condition> {
  const find = (route: KubeObject): Condition => conditionIn(parentsOf(route)[0], type) ?? {};
  return find(
    await cluster.api.waitFor('HTTPRoute', ref, (route) => {
      const found = find(route);
      return found['status'] === status && found['observedGeneration'] === route.metadata['generation'];
    }),
  );
}
