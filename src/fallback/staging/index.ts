import { dequal } from 'dequal/lite';
import { compareText } from '../../model/order.ts';
import type { EntityBody, Fragment, Plan } from '../../model/plan.ts';
import { changesBetween, differences, sameTable, withChanges } from '../../model/table.ts';
import { narrowingFor } from '../narrowing.ts';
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

/** A step that was planned toward `narrowed`, with the rest of `wanted` put back. */
function withRest(step: Step, narrowed: Plan, wanted: Plan): Step {
  if (step.plan === narrowed) return { ...step, plan: wanted };
  const config = withChanges(wanted.config, changesBetween(narrowed.config, step.plan.config, Object.is));
  return { ...step, plan: { ...step.plan, config } };
}

/** The next push on the way from `served` to `wanted`: the planner's first draft that makes progress and is safe. */
export function nextStep(served: Plan, wanted: Plan): Step {
  if (sameTable(served.config, wanted.config, dequal)) return { plan: wanted, withheld: [] };
  const narrow = narrowingFor(served, wanted);
  const [had, will] = [new Outline(narrow(served)), new Outline(narrow(wanted))];
  for (const draft of new Planner(had, will).drafts()) {
    const step = withRest(assemble(draft, had, will), will.plan, wanted);
    const getsOn = step.plan === wanted || !sameEntities(served, step.plan);
    if (getsOn && isSafeStep(served, step.plan, wanted)) return step;
  }
  throw new Error('closing the matches that move must be safe');
}
