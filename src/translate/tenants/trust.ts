import type { TranslationSettings } from '../../model/translation.ts';

type Trust = Pick<TranslationSettings, 'trustedNamespaces' | 'dedicated'>;

/** The tenant name that all trusted namespaces share. Any other tenant is named by its namespace. */
export const PLATFORM = '*';

/** Cluster-scoped objects have the empty namespace. */
export function isTrusted({ trustedNamespaces, dedicated }: Trust, namespace: string): boolean {
  return namespace === '' || namespace === dedicated?.namespace || (trustedNamespaces?.includes(namespace) ?? true);
}

export function tenantOf(settings: Trust, namespace: string): string {
  return isTrusted(settings, namespace) ? PLATFORM : namespace;
}

/** Whether the fleet's Kong is run by a tenant, who can read all that it is sent. */
export function isRunByTenant({ trustedNamespaces, dedicated }: Trust): boolean {
  return dedicated !== undefined && !isTrusted({ trustedNamespaces }, dedicated.namespace);
}

export function trustRemedy(namespace: string): string {
  return `add ${namespace} to --trusted-namespaces`;
}
