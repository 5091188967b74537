import { isIngressModel } from '../../model/routing-model.ts';
import type { IngressModel, RouteModel, RuleFault } from '../../model/routing-model.ts';

/** Why a host is refused, if it is. It is empty for any host. */
type WhyNot = (host: string, isChallenge: boolean) => string | undefined;

function hostFault(rule: number, host: string, why: string | undefined): RuleFault[] {
  return why ? [{ rule, host, message: `is not served, as ${why}` }] : [];
}

function ofIngress(ingress: IngressModel, whyNot: WhyNot): Partial<IngressModel> {
  const { rules, entries, criteria } = ingress;
  const hostAliases = criteria.hostAliases.filter((alias) => !whyNot(alias, false));
  const ruleFaults = criteria.hostAliases.flatMap((alias) =>
    hostFault(rules[0]?.index ?? 0, alias, whyNot(alias, false)),
  );
  const hostless = new Set<number>();
  const kept = rules.filter(({ index }) => {
    const { host = '', role } = entries[index] ?? {};
    const aliased = role !== 'challenge' && criteria.hostAliases.length > 0;
    const own = host || !aliased ? hostFault(index, host, whyNot(host, role === 'challenge')) : [];
    ruleFaults.push(...own);
    if (own.length > 0) hostless.add(index);
    // With no host left it would take every host.
    return (own.length === 0 && (host || !aliased)) || (aliased && hostAliases.length > 0);
  });
  return {
    rules: kept,
    entries: entries.map((entry, index) => (hostless.has(index) ? { ...entry, host: '' } : entry)),
    criteria: { ...criteria, hostAliases },
    ruleFaults,
  };
}

function ofRoute({ bindings, rules }: RouteModel, whyNot: WhyNot): Partial<RouteModel> {
  const kept = bindings.filter(({ host = '' }) => !whyNot(host, false));
  const ruleFaults = bindings.flatMap(({ host = '' }) => hostFault(rules[0]?.index ?? 0, host, whyNot(host, false)));
  return { bindings: kept, rules: kept.length > 0 ? rules : [], ruleFaults };
}

/** The route on its other hosts, with a fault for each that it may not have. */
export function withoutHosts<M extends RouteModel>(route: M, whyNot: WhyNot): M {
  const { ruleFaults = [], ...rest } = isIngressModel(route) ? ofIngress(route, whyNot) : ofRoute(route, whyNot);
  return ruleFaults.length > 0
    ? { ...route, ...rest, ruleFaults: [...(route.ruleFaults ?? []), ...ruleFaults] }
    : route;
}
