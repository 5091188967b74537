import { digestOf } from '../../model/digest.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { GRPCMatch, HTTPMatch } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Draft, Fault } from '../../model/overlay.ts';
import { withCriteria } from '../annotations/matches.ts';
import { readRouteAnnotations } from '../annotations/route.ts';
import { distinctFaults } from '../conditions.ts';
import { hostnameProblem } from '../hostnames.ts';
import { faultOf, originOf, tagFaults } from '../origin.ts';
import type { Attached, PluginAttacher } from '../plugins/attach.ts';
import type { Criteria, Origin, RouteOptions, RuleModel } from '../routing-model.ts';
import { isStreamRoute } from './attachment.ts';
import type { Route } from './attachment.ts';
import { destinationOf } from './backends.ts';
import type { BackendContext } from './backends.ts';
import { readTreatment } from './filters.ts';
import type { Rule } from './filters.ts';
import { InvalidRule } from './invalid.ts';
import { readMatch } from './matches.ts';
import { extensionsOf } from './references.ts';

export interface RouteContext extends BackendContext {
  readonly attach: PluginAttacher;
}

export interface RouteDraft extends Draft {
  readonly origin: Origin;
  readonly options?: RouteOptions;
  /** Less their invalid matches. One that a fault names may be used only closed. */
  readonly rules: readonly RuleModel[];
  /** The rules that are wrong in themselves, whatever they refer to, each with its reason for `Accepted`. */
  readonly invalid: readonly { readonly rule: number; readonly reason: string }[];
  /** The plugins that it or its Services name, usable or not. */
  readonly named: readonly ObjectKey[];
  readonly warnings: readonly Fault[];
}

interface RuleDraft extends Omit<Attached, 'plugins'> {
  readonly model: RuleModel;
  readonly reason?: string;
}

/** What the route's annotations add to each rule. Without `criteria`, no request can meet them. */
type Annotated = Attached & { readonly criteria?: Criteria };

const EVERY_CALL: GRPCMatch = { headers: [] };
const EVERY_CONNECTION: HTTPMatch = { path: { type: 'PathPrefix', value: '/' }, headers: [], queryParams: [] };

function matchesOf(route: Route, rule: Rule, index: number): readonly (HTTPMatch | GRPCMatch)[] {
  if (!isStreamRoute(route))
    return route.kind === 'GRPCRoute' && rule.matches.length === 0 ? [EVERY_CALL] : rule.matches;
  if (index > 0) throw new InvalidRule('backendRefs', 'only the first rule gets connections: list the backends there');
  return [EVERY_CONNECTION];
}

function draftRule(context: RouteContext, route: Route, annotated: Annotated, rule: Rule, index: number): RuleDraft {
  const field = `spec.rules[${index}]`;
  const errors: InvalidRule[] = [];
  function checked<T>(read: () => T): T[] {
    try {
      return [read()];
    } catch (error) {
      if (!(error instanceof InvalidRule)) throw error;
      errors.push(error);
      return [];
    }
  }

  const written = checked(() => matchesOf(route, rule, index)).flat();
  const { criteria } = annotated;
  const matches = written
    .flatMap((match, position) => checked(() => readMatch(match, position)))
    .flatMap((match) => (criteria ? checked(() => withCriteria(match, criteria)).flat() : []));
  const [treatment] = checked(() => readTreatment(route.kind, rule));
  const { action, disagree, ...backends } = destinationOf(context, route, rule, treatment?.backendHeaders);
  if (disagree) {
    errors.push(
      new InvalidRule(
        'backendRefs',
        'the Services must agree on protocol, konghq.com annotations, TLS policy and plugins',
      ),
    );
  }

  const extensions = extensionsOf(rule.filters);
  const names = extensions.filter((extension) => typeof extension === 'string');
  const own = context.attach.byFilter(route, annotated, names, `${field}.filters`);
  const foreign = extensions.filter((extension) => typeof extension !== 'string');
  const scoped = [
    ...errors.map((error) => faultOf(route, 'invalid', `${field}.${error.field}`, error.message)),
    ...foreign.map(({ message }) => faultOf(route, 'invalid', `${field}.filters`, message)),
    ...own.faults,
  ];

  return {
    model: {
      index,
      ...(rule.name && { name: rule.name }),
      matches,
      action: treatment?.redirect ?? (action.type === 'forward' ? { ...action, ...treatment?.forward } : action),
      ...treatment?.headers,
      ...(treatment?.cors && { cors: treatment.cors }),
      plugins: own.plugins,
    },
    reason: errors[0]?.reason,
    named: [...own.named, ...backends.named],
    // A filter of a kind we do not know may be there to keep callers out.
    guards: sortedUnique([...own.guards, ...backends.guards, ...foreign.map(() => 'an unknown extension')]),
    faults: [...scoped.map((fault) => ({ ...fault, rules: [index] })), ...backends.faults],
    warnings: [...own.warnings, ...backends.warnings],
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

export function draftRoute(context: RouteContext, route: Route): RouteDraft {
  const { options, criteria, ...annotations } = readRouteAnnotations(route);
  const annotated = { ...context.attach.byAnnotation(route), criteria };
  const rules = route.rules.map((rule, index) => draftRule(context, route, annotated, rule, index));
  const hostnameFaults = route.hostnames.flatMap((name, index) => {
    const problem = hostnameProblem(name);
    return problem ? [faultOf(route, 'invalid', `spec.hostnames[${index}]`, problem)] : [];
  });
  const parts = [{ ...annotations, named: [] }, annotated, ...rules];
  return {
    faults: distinctFaults([...hostnameFaults, ...tagFaults(route), ...parts.flatMap(({ faults }) => faults)]),
    guards: guardScopes(rules),
    origin: originOf(route),
    ...(Object.keys(options).length > 0 && { options }),
    rules: rules.map(({ model }) => model),
    invalid: rules.flatMap(({ model, reason }) => (reason ? [{ rule: model.index, reason }] : [])),
    named: sortedUnique(parts.flatMap(({ named }) => named)),
    warnings: distinctFaults(parts.flatMap(({ warnings }) => warnings)),
  };
}
