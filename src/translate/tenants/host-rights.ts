import type { Collection } from '../../model/derive/index.ts';
import type { NamespaceRule } from '../../model/objects/index.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { admits } from '../gateways/namespaces.ts';
import type { Gateways } from '../gateways/placement.ts';
import { ANY_HOST, coveringNames } from '../hostnames.ts';
import { reservedFor } from './reservations.ts';
import type { Reservations } from './reservations.ts';
import { isTrusted, trustRemedy } from './trust.ts';

/** A listener with a hostname, and whose routes it takes. */
interface ListenerRule {
  readonly namespace: string;
  readonly allowed: NamespaceRule;
}

export interface HostRights extends Reservations {
  /** Keyed by hostname. */
  readonly listeners: Collection<readonly ListenerRule[]>;
  /** A tracked read of why an Ingress may not use a host, if so. An ACME challenge is exempt from listeners' rules. */
  readonly whyNotIngress: (namespace: string, host: string, isChallenge?: boolean) => string | undefined;
}

/** An Ingress names no Gateway, so it may use a listener's host if its namespace could attach a route there. */
export function hostRights(
  { graph, store, settings }: TranslationInputs,
  reservations: Reservations,
  { placed }: Gateways,
): HostRights {
  const listeners = graph.index('host.listeners', placed, ({ owner: { namespace }, listeners: all }) =>
    all.flatMap(({ open, scheme, host, namespaces: allowed }) =>
      open && scheme?.startsWith('http') && host !== ANY_HOST ? [[host, { namespace, allowed }] as const] : [],
    ),
  );

  function whyNotIngress(namespace: string, written: string, isChallenge = false): string | undefined {
    const host = written || ANY_HOST;
    if (isTrusted(settings, namespace)) return undefined;
    if (!reservations.allows(namespace, host)) return reservedFor(written || 'every host', namespace);
    const narrowest = (isChallenge ? [] : coveringNames(host))
      .map((name) => listeners.get(name)?.filter((listener) => reservations.allows(listener.namespace, host)))
      .find((found) => found?.length);
    if (!narrowest || narrowest.some((one) => admits(store, one.allowed, one.namespace, namespace))) return undefined;
    return `${host} belongs to a listener whose allowedRoutes leave out this namespace: admit it there, or ${trustRemedy(namespace)}`;
  }

  return { ...reservations, listeners, whyNotIngress };
}
