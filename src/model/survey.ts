import type { Entity, Fragment, Plan } from './plan.ts';
import { withChanges } from './table.ts';

/** What a node has that this process did not send, told as its difference from a plan. */
export interface Survey {
  /** The node's entities that the plan lacks or has otherwise, with their secrets sealed. */
  readonly others: readonly Entity[];
  /** The ids of the plan's entities that the node lacks or has otherwise. */
  readonly lacks: readonly string[];
}

const SURVEYED = 'surveyed';

/** The node's configuration, as far as planning a push needs it. */
export function surveyedPlan({ profile, config, targets }: Plan, { others, lacks }: Survey): Plan {
  const lacking = new Set(lacks);
  const thinned = config.flat().flatMap((fragment): [string, Fragment][] => {
    const entities = fragment.entities.filter(({ body }) => !lacking.has(body.id));
    return entities.length < fragment.entities.length ? [[fragment.key, { ...fragment, entities }]] : [];
  });
  const fragmentOf = (ofTargets: boolean): [string, Fragment] => [
    SURVEYED,
    { key: SURVEYED, uses: [], entities: others.filter(({ section }) => (section === 'targets') === ofTargets) },
  ];
  return {
    profile,
    config: withChanges(config, [...thinned, fragmentOf(false)]),
    targets: withChanges(targets, [fragmentOf(true)]),
  };
}
