import type { Collection } from '../model/derive/index.ts';
import type { ObjectKey } from '../model/keys.ts';
import { sortedUnique } from '../model/order.ts';
import type { Decision, Draft, Fault } from '../model/overlay.ts';
import type { RuleFault } from '../model/routing-model.ts';
import { distinctBy } from './values.ts';

/** What reading one part of an object turns up: an annotation, a rule or a backend. */
export interface Findings extends Pick<Draft, 'faults' | 'awaits'> {
  /** Every plugin that it or its Services name, usable or not. */
  readonly named: readonly ObjectKey[];
  /** Each guard by the name that asks for it, which stays the same while the plugin is missing or broken. */
  readonly guards: readonly string[];
  readonly warnings: readonly Fault[];
}

export const NO_FINDINGS: Findings = { named: [], guards: [], faults: [], warnings: [] };

export function mergeFindings(parts: readonly Partial<Findings>[]): Findings {
  const [named, guards] = [new Set<ObjectKey>(), new Set<string>()];
  const [faults, warnings, awaits]: [Fault[], Fault[], Fault[]] = [[], [], []];
  for (const part of parts) {
    part.named?.forEach((key) => named.add(key));
    part.guards?.forEach((guard) => guards.add(guard));
    part.faults?.forEach((fault) => faults.push(fault));
    part.warnings?.forEach((fault) => warnings.push(fault));
    part.awaits?.forEach((fault) => awaits.push(fault));
  }
  return { named: [...named], guards: [...guards], faults, warnings, ...(awaits.length > 0 && { awaits }) };
}

/** The part of a draft that an Ingress and a Gateway API route have in common. */
export type RoutingDraft = Draft & Pick<Findings, 'named' | 'warnings'>;

export function routingDraft(parts: readonly Partial<Findings>[], guards: Draft['guards']): RoutingDraft {
  const { named, faults, awaits, warnings } = mergeFindings(parts);
  return {
    faults: distinctBy(faults),
    ...(awaits && { awaits: distinctBy(awaits) }),
    ...(guards && { guards }),
    named: sortedUnique(named),
    warnings: distinctBy(warnings),
  };
}

/** The plugins that the wanted or the served version names. */
export function pluginsNamedBy({ wanted, served }: Partial<Decision<RoutingDraft>> = {}): ObjectKey[] {
  return [...new Set([...(wanted?.named ?? []), ...(served?.named ?? [])])];
}

/** What is found only once a route is lowered, by the route's key. */
export interface LoweringFindings {
  readonly ruleFaults: Collection<readonly RuleFault[]>;
  readonly overlaps: Collection<readonly Fault[]>;
}
