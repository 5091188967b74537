import { groupBy } from '../../model/group.ts';
import { coversHost } from '../../model/hosts.ts';
import { MARKER_HOST } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import { bindingsFor } from '../../model/routing-model.ts';
import type {
  Binding,
  MatchModel,
  Origin,
  RouteModel,
  RouteOptions,
  RuleFault,
  RuleModel,
} from '../../model/routing-model.ts';
import { Inexpressible, matchFault, unlessThrown } from './rule-faults.ts';
import { closed, pathAlone, widen } from './widening.ts';

/** One Kong route as a router flavor wants it: where it matches, and for which rule. It says nothing of the action. */
export interface Placement {
  readonly name: string;
  /** Several only when they do the same. */
  readonly rules: readonly [RuleModel, ...RuleModel[]];
  readonly match: MatchModel;
  /** What is blamed if Kong refuses it, when that is not `match`. */
  readonly part?: string;
  readonly bindings: readonly Binding[];
  /** In place of the route's. */
  readonly options?: RouteOptions;
  /** The Kong route's fields that decide what it matches. */
  readonly fields: SealedObject;
  /** What the name of its service begins with. */
  readonly serviceStem: string;
  /** Whether the part of the path that Kong matches is the match's prefix, so that `strip_path` removes just that. */
  readonly matchesPrefix: boolean;
  /** Kong redirects plain HTTP to HTTPS itself, which is all the rule asks for. */
  readonly upgradeOnly?: true;
}

export interface Placed {
  readonly placements: readonly Placement[];
  readonly ruleFaults: readonly RuleFault[];
}

export function stemOf({ kind, namespace, name }: Origin): string {
  return `${kind.toLowerCase()}.${namespace}.${name}`;
}

/** The key is empty for any host. */
export function bindingsByHost(route: RouteModel, rule: RuleModel): Map<string, Binding[]> {
  return groupBy(bindingsFor(route, rule), ({ host = '' }) => host);
}

export function coversMarker(host: string): boolean {
  return host !== '' && coversHost(host, MARKER_HOST);
}

/** What is blamed if Kong refuses the match. */
export function partOf(rule: RuleModel, match: MatchModel): string {
  return `${rule.index}.${match.index}${match.unvetted ? '.wider' : ''}`;
}

/**
 * Runs `lower` on every match. If it throws, only that match is affected: it is dropped if it has no guard, and
 * otherwise widened and closed.
 */
export function lowerMatches<T>(
  route: RouteModel,
  lower: (rule: RuleModel, match: MatchModel) => readonly T[],
  hostsOf: (rule: RuleModel) => readonly string[] = (rule) => bindingsFor(route, rule).map(({ host = '' }) => host),
): { results: T[]; ruleFaults: RuleFault[] } {
  const results: T[] = [];
  const ruleFaults: RuleFault[] = [];
  for (const rule of route.rules) {
    const reserved = hostsOf(rule).some(coversMarker);
    for (const match of rule.matches) {
      try {
        if (reserved) throw new Inexpressible(`the host ${MARKER_HOST} is reserved; use another hostname`);
        results.push(...lower(rule, match));
      } catch (error) {
        ruleFaults.push(matchFault(rule.index, match.index, !!rule.guards, error));
        if (!rule.guards) continue;
        const tryClosed = (wider: MatchModel): readonly T[] | undefined =>
          unlessThrown(() => lower(closed(rule), wider));
        // With more than a path, it might outrank the marker.
        const wider = reserved ? pathAlone(match) : widen(match, (part) => tryClosed(part) !== undefined);
        results.push(...(tryClosed(wider) ?? []));
      }
    }
  }
  return { results, ruleFaults };
}
