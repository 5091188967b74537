// What a controller writes to the cluster.
import { sleep, type Cluster, type Identity, type KubeObject } from '../harness/index.ts';
import { named } from './objects.ts';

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

export function warningsOn(cluster: Cluster, kind: string, ref: string): Promise<KubeObject[]> {
  const { name, namespace } = named(ref);
  const fieldSelector = `type=Warning,involvedObject.kind=${kind},involvedObject.name=${name}`;
  return cluster.api.list('Event', { namespace, fieldSelector });
}

/** Longer than a probe interval and a Gateway's first rests, so that a loop would show. */
const QUIET_MS = 3000;

/** The writes, Lease renewals aside, made during `action` and a while after it. */
export async function writesDuring(
  cluster: Cluster,
  action: () => unknown = () => {},
  identity?: Identity,
): Promise<Record<string, number>> {
  const before = cluster.writes(identity);
  await action();
  await sleep(QUIET_MS);
  const added = Object.entries(cluster.writes(identity)).map(
    ([key, count]) => [key, count - (before[key] ?? 0)] as const,
  );
  return Object.fromEntries(added.filter(([key, count]) => key !== 'leases' && count > 0));
}
