import { digestOf } from '../../model/digest.ts';
import { isStreamKind } from '../../model/kinds.ts';
import type { GRPCMatch, HTTPMatch } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Draft } from '../../model/overlay.ts';
import { widenedForCriteria, withCriteria } from '../annotations/matches.ts';
import { hostAliasesOf, readRouteAnnotations } from '../annotations/route.ts';
import type { RouteAnnotations } from '../annotations/route.ts';
import { INSTALL_COMPANION } from '../extensions.ts';
import { invalidField } from '../faults.ts';
import { mergeFindings, routingDraft } from '../findings.ts';
import type { Findings, RoutingDraft } from '../findings.ts';
import { ANY_HOST, hostnameProblem } from '../hostnames.ts';
import { originOf, tagFaults, withAgeOf } from '../origin.ts';
import type { Attached } from '../plugins/attach.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import type { MatchModel, Origin, RouteOptions, RuleModel } from '../../model/routing-model.ts';
import { closeOversizedRules } from '../tenants/oversized.ts';
import { checkSize } from '../tenants/route-cost.ts';
import type { Route } from './attachment.ts';
import { destinationOf } from './backends.ts';
import { narrowsMore, retainedRules, rulesInCommon } from './closing.ts';
import { readFilters } from './filters.ts';
import type { Rule } from './filters.ts';
import { InvalidRule, unlessInvalid } from './invalid.ts';
import { overriddenChanges } from './kongs-headers.ts';
import { readMatch } from './matches.ts';
import { readMirrors } from './mirrors.ts';
import { extensionsOf } from './references.ts';
import { readRetry } from './retries.ts';

export interface RouteDraft extends RoutingDraft {
  readonly origin: Origin;
  readonly options?: RouteOptions;
  /** Its host names and aliases. */
  readonly hosts: readonly string[];
  /** An invalid match is widened if it has a guard, or else left out. A rule that a fault names may be used only closed. */
  readonly rules: readonly RuleModel[];
  /** The rules that are wrong in themselves, whatever they refer to, each with its reason for `Accepted`. */
  readonly invalid: readonly { readonly rule: number; readonly reason: string }[];
}

interface RuleDraft extends Findings {
  readonly model: RuleModel;
  readonly reason?: string;
}

/** What the route's annotations add to each rule. */
type Annotated = Attached & Pick<RouteAnnotations, 'criteria' | 'wider'>;

const SERVICES_DISAGREE = 'the Services must agree on protocol, konghq.com annotations, TLS policy and plugins';
const POLICIES_DIFFER =
  "the Services share one upstream and name different KongUpstreamPolicies, so Kong's default balancing is used";
const NO_RETRY = `it has no effect; set the annotation konghq.com/retries on the Service, or ${INSTALL_COMPANION}`;
const EVERY_CALL: GRPCMatch = { headers: [] };
const EVERY_CONNECTION: HTTPMatch = { path: { type: 'PathPrefix', value: '/' }, headers: [], queryParams: [] };

function matchesOf(route: Route, rule: Rule, index: number): readonly (HTTPMatch | GRPCMatch)[] {
  if (!isStreamKind(route.kind))
    return route.kind === 'GRPCRoute' && rule.matches.length === 0 ? [EVERY_CALL] : rule.matches;
  if (index > 0) throw new InvalidRule('backendRefs', 'only the first rule gets connections: list the backends there');
  return [EVERY_CONNECTION];
}

/** Calls `onInvalid` for each invalid match. */
function readMatches(
  { hasPcre }: RoutingDeps,
  written: readonly (HTTPMatch | GRPCMatch)[],
  { criteria: strict, wider }: Annotated,
  guarded: boolean,
  onInvalid: (error: InvalidRule) => void,
): MatchModel[] {
  const criteria = (guarded && wider?.criteria) || strict;
  return written.flatMap((asked, index) => {
    const match = readMatch(asked, index, hasPcre, onInvalid);
    if (!criteria || (match.written && !guarded)) return [];
    return (
      unlessInvalid(() => withCriteria(match, criteria), onInvalid) ??
      (guarded ? widenedForCriteria(match, criteria) : [])
    );
  });
}

function draftRule(deps: RoutingDeps, route: Route, annotated: Annotated, rule: Rule, index: number): RuleDraft {
  const field = `spec.rules[${index}]`;
  const errors: InvalidRule[] = [];
  const onInvalid = (error: InvalidRule): void => void errors.push(error);

  const written = unlessInvalid(() => matchesOf(route, rule, index), onInvalid) ?? [];
  const filters = unlessInvalid(() => readFilters(route.kind, rule), onInvalid);
  const { action, disagree, mixedPolicies, ...backends } = destinationOf(deps, route, rule, filters?.backendHeaders);
  if (disagree) onInvalid(new InvalidRule('backendRefs', SERVICES_DISAGREE));

  const extensions = extensionsOf(rule.filters);
  const names = extensions.filter((extension) => typeof extension === 'string');
  const own = deps.attach.byFilter(route, annotated, names, `${field}.filters`);
  const foreign = extensions.filter((extension) => typeof extension !== 'string');
  // An extension of a kind we do not know, or on a backend, may be there to keep callers out.
  const unusable = [...foreign, ...rule.backendRefs.flatMap((backend) => extensionsOf(backend.filters ?? []))];
  const guards = sortedUnique([...own.guards, ...backends.guards, ...unusable.map(() => 'an unknown extension')]);
  const path = action.type === 'forward' ? action.options.path : undefined;
  const mirrored = filters && unlessInvalid(() => readMirrors(deps, route, rule, { field, guards, path }), onInvalid);
  const ignoresRetry = rule.retry && deps.extensions() === 'none';
  const retry = ignoresRetry ? undefined : unlessInvalid(() => readRetry(rule), onInvalid);
  const forward = {
    ...filters?.forward,
    ...(retry && { retry }),
    ...(mirrored?.mirrors[0] && { mirrors: mirrored.mirrors }),
  };
  const matches = readMatches(deps, written, annotated, guards.length > 0, onInvalid);
  const scoped = [
    ...errors.map((error) => invalidField(route, `${field}.${error.field}`, error.message)),
    ...foreign.map(({ message }) => invalidField(route, `${field}.filters`, message)),
    ...own.faults,
  ];
  const warnings = overriddenChanges(rule, deps.hasCompanion).map((message) =>
    invalidField(route, `${field}.filters`, message),
  );
  if (ignoresRetry) warnings.push(invalidField(route, `${field}.retry`, NO_RETRY));
  if (mixedPolicies) warnings.push(invalidField(route, `${field}.backendRefs`, POLICIES_DIFFER));

  return {
    model: {
      index,
      ...(rule.name && { name: rule.name }),
      matches,
      action: filters?.redirect ?? (action.type === 'forward' ? { ...action, ...forward } : action),
      ...filters?.headers,
      ...(filters?.cors && { cors: filters.cors }),
      ...(guards.length > 0 && { guards }),
      plugins: own.plugins,
    },
    reason: errors[0]?.reason,
    ...mergeFindings([
      { ...own, faults: scoped.map((fault) => ({ ...fault, rules: [index] })) },
      { ...backends, awaits: backends.awaits?.map((fault) => ({ ...fault, rules: [index] })) },
      { warnings },
      { warnings: mirrored?.warnings },
    ]),
    guards,
  };
}

function guardScopes(rules: readonly RuleDraft[]): Draft['guards'] {
  const all = sortedUnique(rules.flatMap(({ guards }) => guards));
  if (all.length === 0) return undefined;
  const scopes: Record<string, readonly string[]> = { '*': all };
  for (const { model, guards } of rules) {
    // Of two equal matches, the first takes the requests.
    for (const { index: _, ...content } of model.matches) scopes[digestOf(content)] ??= guards;
  }
  return scopes;
}

export function draftRoute(deps: RoutingDeps, route: Route): RouteDraft {
  const { options: strict, criteria, wider, ...annotations } = readRouteAnnotations(route);
  const annotated = { ...deps.attach.byAnnotation(route), criteria, wider };
  const rules = route.rules.map((rule, index) => draftRule(deps, route, annotated, rule, index));
  const guards = guardScopes(rules);
  const hosts = [...route.hostnames, ...hostAliasesOf(route)];
  const options = (guards && wider?.options) ?? strict;
  const hostnameFaults = route.hostnames.flatMap((name, index) => {
    const problem = hostnameProblem(name);
    return problem ? [invalidField(route, `spec.hostnames[${index}]`, problem)] : [];
  });
  const whole = { origin: originOf(route), rules: rules.map(({ model }) => model), options, hosts: hosts.length || 1 };
  const { faults: tooLarge, isClosable } = checkSize(deps.settings, whole);
  const faults = [...tooLarge, ...hostnameFaults, ...tagFaults(route)];
  return {
    ...routingDraft([{ faults }, annotations, annotated, ...rules], guards),
    origin: whole.origin,
    hosts: hosts.length > 0 ? hosts : [ANY_HOST],
    ...(isClosable && Object.keys(options).length > 0 && { options }),
    rules: isClosable ? whole.rules : closeOversizedRules(whole.rules, whole.hosts),
    invalid: rules.flatMap(({ model, reason }) => (reason ? [{ rule: model.index, reason }] : [])),
  };
}

/**
 * The earlier version, plus the wanted version's new guarded matches, closed. Undefined if the two share no host, or the
 * earlier annotations would narrow those matches, or close them for more SNIs.
 */
export function retainedRoute(earlier: RouteDraft, wanted: RouteDraft, onlyGuarded: boolean): RouteDraft | undefined {
  if (!wanted.guards) return earlier;
  const shared = wanted.hosts.filter((host) => earlier.hosts.includes(host));
  if (shared.length === 0 || narrowsMore(earlier.options, wanted.options)) return undefined;
  const rules = retainedRules(earlier.rules, wanted.rules, onlyGuarded);
  const addsSome = rules.length > earlier.rules.length;
  if (addsSome && narrowsMore(wanted.options, earlier.options)) return undefined;
  // Drop the hosts that the edit removes. There the closed matches would take other routes' requests, and the earlier
  // ones could outrank those that are closed on a new wildcard.
  const closesSome = addsSome || shared.length < wanted.hosts.length;
  if (!closesSome) return { ...earlier, rules };
  return { ...earlier, origin: withAgeOf(wanted.origin, earlier.origin), rules, hosts: shared };
}

export function routeInCommon(earlier: RouteDraft, wanted: RouteDraft): RouteDraft | undefined {
  if (narrowsMore(wanted.options, earlier.options)) return undefined;
  const hosts = earlier.hosts.filter((host) => wanted.hosts.includes(host));
  return { ...earlier, hosts, rules: rulesInCommon(earlier.rules, wanted.rules) };
}
