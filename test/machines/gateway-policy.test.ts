import { expect, it } from 'vitest';
import { servesDuring } from '../../src/machines/gateway/policy.ts';
import { Revisions } from '../../src/machines/revisions.ts';
import { planOf } from '../fallback/staging/support.ts';
import { route } from '../support/manifests.ts';

it('what a trial alters stops counting as served once it is sent, unlike what an edit alters', () => {
  const revisions = new Revisions();
  const [, trial, edit] = [undefined, 1, undefined].map((trialOf, index) => {
    const plan = planOf([route('same'), route('changing', { path: `/v${index}` })]);
    const compiled = { plans: { [plan.profile.id]: plan }, snapshots: [], endpoints: plan.targets } as never;
    return revisions.whole(revisions.add(compiled, { at: 0, fallback: false, trialOf }, true).number, plan.profile.id)!;
  });
  const serves = { revision: 1, withheld: [] };
  const context = { serves, facts: { profile: edit!.plan.profile } } as never;
  expect([trial, edit].map((build) => servesDuring(build!, context, { revisions } as never))).toEqual([
    { ...serves, altered: ['HTTPRoute/default/changing'] },
    serves,
  ]);
});
