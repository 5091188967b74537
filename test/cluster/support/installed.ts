// For controllers that run as pods of an installation, under its ServiceAccount.
import { Metrics } from '../harness/metrics.ts';
import { Controller } from '../harness/controller.ts';
import { waitFor, type Cluster, type Pod } from '../harness/index.ts';

/** Waits until a Deployment's pods are all of its newest template and Ready, and the old ones are gone. */
export function rolledOut(cluster: Cluster, namespace: string, name: string): Promise<Pod[]> {
  return waitFor(`the pods of ${name} to be Ready`, async () => {
    const { metadata, spec, status } = await cluster.api.get('Deployment', `${namespace}/${name}`);
    const pods = cluster.pods
      .all()
      .filter((pod) => pod.object.metadata.namespace === namespace && pod.name.startsWith(`${name}-`));
    return (
      status.observedGeneration === metadata['generation'] &&
      [status.updatedReplicas, pods.length].every((count) => count === spec.replicas) &&
      pods.every((pod) => pod.ready && !pod.terminating) &&
      pods
    );
  });
}

export const daemonOf = (pod: Pod): Controller => new Controller(pod.container().process, pod.address);

/** How many requests, of anyone, RBAC has not allowed so far. */
export async function refusedRequests(cluster: Cluster): Promise<number> {
  const metrics = new Metrics(await cluster.kubectl(['get', '--raw', '/metrics']));
  return metrics.sum('authorization_attempts_total', { result: 'no-opinion' });
}

/** The API server's refusal of an object, once the webhook is in force. Nothing is stored. */
export function refusalOf(cluster: Cluster, object: object): Promise<string> {
  return waitFor('a refusal', () =>
    cluster.kubectl(['create', '--dry-run=server', '--validate=false', '-f', '-'], JSON.stringify(object)).then(
      () => false,
      (error: Error) => error.message.includes('denied the request') && error.message,
    ),
  );
}
