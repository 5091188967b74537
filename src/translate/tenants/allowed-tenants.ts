import type { ObjectName } from '../../model/keys.ts';
import { KINDS } from '../../model/kinds.ts';
import { sortedUnique } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { PLATFORM, tenantOf } from './trust.ts';

/** Tracked reads of the tenants whose consumers are admitted. Each list is sorted. */
export interface AllowedTenants {
  readonly of: (route: ObjectName) => readonly string[];
  /** On any route of the namespace. */
  readonly within: (namespace: string) => readonly string[];
}

const ROUTE_KINDS = ['HTTPRoute', 'GRPCRoute', 'Ingress'] as const;

/** A route admits its own namespace's consumers, the platform's, and those that a ReferenceGrant beside it names. */
export function tenantsAllowed({ graph, store, settings }: TranslationInputs): AllowedTenants {
  const granted = graph.index('consumer.grants', store.all('ReferenceGrant'), ({ namespace, from, to, defect }) => {
    const consumers = from.filter(({ group, kind }) => group === KINDS.KongConsumer.group && kind === 'KongConsumer');
    const routes = to.filter(({ group, kind }) =>
      ROUTE_KINDS.some((one) => one === kind && KINDS[one].group === group),
    );
    return (defect ? [] : consumers).flatMap((source) =>
      routes.map(
        ({ kind, name }) => [namespace, { tenant: tenantOf(settings, source.namespace), kind, name }] as const,
      ),
    );
  });

  function tenantsFor(namespace: string, route?: ObjectName): string[] {
    if (!settings.trustedNamespaces) return [PLATFORM];
    const grants = (granted.get(namespace) ?? []).filter(
      ({ kind, name }) => !route || (kind === route.kind && (name ?? route.name) === route.name),
    );
    return sortedUnique([PLATFORM, tenantOf(settings, namespace), ...grants.map(({ tenant }) => tenant)]);
  }
  return { of: (route) => tenantsFor(route.namespace, route), within: (namespace) => tenantsFor(namespace) };
}
