import { isIngressModel } from '../routing-model.ts';
import type { IngressModel, Refusal, RouteModel } from '../routing-model.ts';

/** Why a host is refused, if it is. It is empty for any host. */
type WhyNot = (host: string, isChallenge: boolean) => string | undefined;

function refusal(rule: number, host: string, why: string | undefined): Refusal[] {
  return why ? [{ rule, host, message: `is not served, as ${why}` }] : [];
}

function ofIngress(ingress: IngressModel, whyNot: WhyNot): Partial<IngressModel> {
  const { rules, entries, criteria } = ingress;
  const hostAliases = criteria.hostAliases.filter((alias) => !whyNot(alias, false));
  const refusals = criteria.hostAliases.flatMap((alias) => refusal(rules[0]?.index ?? 0, alias, whyNot(alias, false)));
  const hostless = new Set<number>();
  const kept = rules.filter(({ index }) => {
    const { host = '', role } = entries[index] ?? {};
    const aliased = role !== 'challenge' && criteria.hostAliases.length > 0;
    const own = host || !aliased ? refusal(index, host, whyNot(host, role === 'challenge')) : [];
    refusals.push(...own);
    if (own.length > 0) hostless.add(index);
    // With no host left it would take every host.
    return (own.length === 0 && (host || !aliased)) || (aliased && hostAliases.length > 0);
  });
  return {
    rules: kept,
    entries: entries.map((entry, index) => (hostless.has(index) ? { ...entry, host: '' } : entry)),
    criteria: { ...criteria, hostAliases },
    refusals,
  };
}

function ofRoute({ bindings, rules }: RouteModel, whyNot: WhyNot): Partial<RouteModel> {
  const kept = bindings.filter(({ host = '' }) => !whyNot(host, false));
  const refusals = bindings.flatMap(({ host = '' }) => refusal(rules[0]?.index ?? 0, host, whyNot(host, false)));
  return { bindings: kept, rules: kept.length > 0 ? rules : [], refusals };
}

/** The route on its other hosts, with a refusal for each that it may not have. */
export function withoutHosts<M extends RouteModel>(route: M, whyNot: WhyNot): M {
  const { refusals = [], ...rest } = isIngressModel(route) ? ofIngress(route, whyNot) : ofRoute(route, whyNot);
  return refusals.length > 0 ? { ...route, ...rest, refusals: [...(route.refusals ?? []), ...refusals] } : route;
}
