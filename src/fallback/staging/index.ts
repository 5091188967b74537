import { dequal } from 'dequal/lite';
import { compareText } from '../../model/order.ts';
import type { EntityBody, Fragment, Plan } from '../../model/plan.ts';
import { differences, sameTable } from '../../model/table.ts';
import { isSafeStep } from '../step-check.ts';
import { assemble } from './assemble.ts';
import type { Step } from './assemble.ts';
import { Outline } from './outline.ts';
import { Planner } from './planner.ts';

function sameEntities(a: Plan, b: Plan): boolean {
  const changed = differences(a.config, b.config, dequal);
  const bodies = (fragments: (Fragment | undefined)[]): EntityBody[] =>
    fragments.flatMap((one) => one?.entities.map(({ body }) => body) ?? []).sort((x, y) => compareText(x.id, y.id));
  return dequal(bodies(changed.map(({ before }) => before)), bodies(changed.map(({ after }) => after)));
}

/** The next push on the way from `served` to `wanted`: the planner's first draft that makes progress and is safe. */
export function nextStep(served: Plan, wanted: Plan): Step {
  if (sameTable(served.config, wanted.config, dequal)) return { plan: wanted, withheld: [] };
  const [had, will] = [new Outline(served), new Outline(wanted)];
  for (const draft of new Planner(had, will).drafts()) {
    const step = assemble(draft, had, will);
    const getsOn = step.plan === wanted || !sameEntities(served, step.plan);
    if (getsOn && isSafeStep(served, step.plan, wanted)) return step;
  }
  throw new Error('closing the matches that move must be safe');
}
