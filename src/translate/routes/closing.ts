import type { ObjectKey } from '../../model/keys.ts';
import { ALL_PARTS } from '../../model/overlay.ts';
import type { Decision, Draft, Fault } from '../../model/overlay.ts';
import type { Waiting } from '../../model/translation.ts';
import { closed, literalAround, literalPrefix, withoutPatterns } from '../kong/index.ts';
import type { Binding, MatchModel, RouteModel, RouteOptions, RuleModel } from '../../model/routing-model.ts';

// The rules of a route that is held back. Every guarded match stays, closed if need be, so that its requests cannot
// reach another route.

const lacksPart = (faults: readonly Fault[]): boolean => faults.some(({ kind }) => kind === 'missing');

/** `rules` are those of the wanted version. */
export function waitingOf(
  rules: readonly RuleModel[],
  { mode, faults, served }: Decision<Draft>,
  hostsOf: (rule: RuleModel) => readonly string[],
): { readonly waiting?: Waiting } {
  if (mode === 'close' || !(lacksPart(faults) || (mode === 'use' && served.awaits))) return {};
  const prefixes = rules.flatMap((rule) => {
    const paths = rule.guards ? rule.matches.map(({ path }) => literalPrefix(literalAround(path).value)) : [];
    return hostsOf(rule).flatMap((host) => paths.map((path) => ({ host: host.endsWith('*') ? '' : host, path })));
  });
  return { waiting: { prefixes, served: mode !== 'omit' } };
}

/** `rules` are those of the version that the decision serves, or else of the wanted one. */
export function rulesInEffect(
  key: ObjectKey,
  rules: readonly RuleModel[],
  { mode, served, faults }: Decision<unknown>,
): readonly RuleModel[] {
  if (served) return rules;
  if (mode === 'omit') return lacksPart(faults) ? [] : rules.flatMap((rule) => closeAdded(rule, [], rule.index));
  const refused = new Set(faults.flatMap(({ culprit, parts = [] }) => (culprit === key ? parts : [])));
  return rules
    .map((rule): RuleModel => {
      if (!refused.has(ALL_PARTS) && !faults.some((fault) => fault.rules?.includes(rule.index) ?? true)) return rule;
      const matches = rule.matches.flatMap((match) => {
        const part = `${rule.index}.${match.index}`;
        if (!refused.has(part) && !refused.has(ALL_PARTS)) return [match];
        return rule.guards && !refused.has(`${part}.wider`) ? [withoutPatterns(match)] : [];
      });
      return closed({ ...rule, matches });
    })
    .filter(({ matches }) => matches.length > 0);
}

function requestsOf({ path, method, headers, query }: MatchModel): string {
  return JSON.stringify([path.type, path.value, path.partial, method, headers, query]);
}

/** Those matches of a guarded rule that `served` lacks, as a closed rule that Kong is sure to accept. */
function closeAdded(rule: RuleModel, served: readonly RuleModel[], index: number): RuleModel[] {
  const had = new Set(served.flatMap(({ matches }) => matches.map(requestsOf)));
  const matches = rule.guards ? rule.matches.filter((match) => !had.has(requestsOf(match))) : [];
  return matches.length > 0 ? [closed({ ...rule, index, matches: matches.map(withoutPatterns) })] : [];
}

/**
 * The `earlier` rules, and after them the `wanted` guarded matches that they lack, closed. With `onlyGuarded`, an earlier
 * match that lacks a guard is closed too.
 */
export function retainedRules(
  earlier: readonly RuleModel[],
  wanted: readonly RuleModel[],
  onlyGuarded: boolean,
  onOneHost: (earlier: RuleModel, wanted: RuleModel) => boolean = () => true,
): RuleModel[] {
  const kept = earlier.map((rule) => {
    const asksMore = (other: RuleModel): boolean => !!other.guards?.some((guard) => !rule.guards?.includes(guard));
    const stricter = onlyGuarded ? wanted.filter((other) => onOneHost(rule, other) && asksMore(other)) : [];
    const unguarded = new Set(stricter.flatMap(({ matches }) => matches.map(requestsOf)));
    return { ...rule, matches: rule.matches.filter((match) => !unguarded.has(requestsOf(match))) };
  });
  const added = wanted.flatMap((rule) =>
    closeAdded(
      rule,
      kept.filter((other) => onOneHost(other, rule)),
      earlier.length + rule.index,
    ),
  );
  return [...kept, ...added];
}

/** The `earlier` rules with only the matches that `wanted` has too. */
export function rulesInCommon(
  earlier: readonly RuleModel[],
  wanted: readonly RuleModel[],
  onOneHost: (earlier: RuleModel, wanted: RuleModel) => boolean = () => true,
): RuleModel[] {
  return earlier.map((rule) => {
    const asked = new Set(wanted.flatMap((other) => (onOneHost(rule, other) ? other.matches.map(requestsOf) : [])));
    return { ...rule, matches: rule.matches.filter((match) => asked.has(requestsOf(match))) };
  });
}

/** A retained version on its `own` bindings, and the `wanted` guarded matches, closed, on the hosts that the edit adds. */
export function withAddedHosts(
  own: Pick<RouteModel, 'rules' | 'bindings'>,
  wanted: Pick<RouteModel, 'rules' | 'bindings'>,
): Pick<RouteModel, 'rules' | 'bindings'> {
  const hostsOf = (bindings: readonly Binding[]): string[] => bindings.map(({ host = '' }) => host);
  const ownHosts = hostsOf(own.bindings);
  const added = wanted.bindings.filter(({ host = '' }) => !ownHosts.includes(host));
  const next = Math.max(...own.rules.map(({ index }) => index + 1), 0);
  const closing = wanted.rules.flatMap((rule) => closeAdded({ ...rule, hosts: hostsOf(added) }, [], next + rule.index));
  if (added.length === 0 || closing.length === 0) return own;
  return {
    rules: [...own.rules.map((rule) => ({ ...rule, hosts: ownHosts })), ...closing],
    bindings: [...own.bindings, ...added],
  };
}

/** Whether the `earlier` annotations may keep out a request that the `wanted` ones take. */
export function narrowsMore<T extends Pick<RouteOptions, 'snis'> & { readonly methods?: readonly string[] }>(
  earlier: T | undefined,
  wanted: T | undefined,
): boolean {
  return (['snis', 'methods'] as const).some((field) => {
    const [had, asked] = [earlier?.[field], wanted?.[field]];
    return had !== undefined && !asked?.every((value) => had.includes(value));
  });
}
