import type { Api } from './api.ts';
import { waitFor } from './wait.ts';

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

export interface ServiceAccountOptions {
  name: string;
  namespace?: string;
  /** Granted across the cluster. */
  rules?: PolicyRule[];
  /** Granted in the account's own namespace. */
  namespaceRules?: PolicyRule[];
}

const RBAC = 'rbac.authorization.k8s.io';

/** Creates or changes a ServiceAccount with these rights, and waits until they are in force. */
export async function applyServiceAccount(
  api: Api,
  { name, namespace = 'default', rules = [], namespaceRules = [] }: ServiceAccountOptions,
): Promise<{ user: string; token: string }> {
  const user = `system:serviceaccount:${namespace}:${name}`;
  await api.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } });

  const grant = async (kind: string, metadata: { name: string }, granted: PolicyRule[]): Promise<void> => {
    // The authorizer learns of roles by a watch. A right that only this version of the role has shows when it did.
    const [group, resource] = ['harness.test', `version-${process.hrtime.bigint()}`];
    const marker = { apiGroups: [group], resources: [resource], verbs: ['get'] };
    await api.apply({ apiVersion: `${RBAC}/v1`, kind, metadata, rules: [...granted, marker] });
    await api.apply({
      apiVersion: `${RBAC}/v1`,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind, name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    });
    await waitFor(`the rights of ${user}`, async () => {
      const spec = { user, resourceAttributes: { namespace, group, resource, verb: 'get' } };
      return (await api.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status.allowed;
    });
  };
  const local = { name, namespace };
  await grant('ClusterRole', { name: `${namespace}-${name}` }, rules);
  await grant('Role', local, namespaceRules);

  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  const { status } = await api.call('POST', path, { spec: { expirationSeconds: 86_400 } });
  return { user, token: status.token };
}
