import { entitiesIn } from '../../model/plan.ts';
import type { Entity, Plan } from '../../model/plan.ts';
import { lookUp } from '../../model/table.ts';
import type { ShellDeps } from '../deps.ts';
import type { Handlers } from './handler.ts';
import { surveyOf } from './survey.ts';

type KongRequest = 'probe' | 'recognise' | 'survey' | 'vet' | 'post' | 'confirm';

/** With `--upstream-per-service` an upstream is named after its rule, whose backends an edit may have changed. */
const NAMED_BY_BACKENDS = /\.(svc|split)$/;

export function kongRequests({ core, kong, vault }: ShellDeps): Handlers<KongRequest> {
  /** The plan's secrets stay in the vault for as long as it is in use, even if the core drops it. */
  async function withPlan<T>(fleet: string, build: string, use: (plan: Plan) => Promise<T>): Promise<T> {
    const plan = core.plan(fleet, build);
    if (!plan) throw new Error(`fleet ${fleet} has no build ${build}`);
    const release = vault.pin(() => plan);
    try {
      return await use(plan);
    } finally {
      release();
    }
  }

  return {
    async probe({ node, describe, knownHash }, signal) {
      const status = await kong.status(node, signal);
      if (!status.ok || (!describe && status.hash === knownHash)) return status;
      const described = await kong.describe(node, signal);
      return described.ok ? { ...status, facts: described.facts } : described;
    },

    async recognise({ fleet, hash, builds }) {
      for (const build of builds) {
        const plan = core.plan(fleet, build);
        const rendering = plan && kong.render(plan);
        if (rendering?.hash === hash) return { ok: true, match: { build, rendering } };
      }
      return { ok: true };
    },

    survey: ({ fleet, node, hash, build, wait }, signal) =>
      withPlan(fleet, build, async (plan) => {
        const entities = new Map(entitiesIn(plan).map((one) => [one.body.id, one]));
        const read = await kong.survey(node, new Set(entities.keys()), signal);
        if (!read.ok) return read;
        // The last leader's push may not have reached every worker, and a push on top of it would mix three versions.
        if (read.marker) await kong.confirm(node, { ...wait, marker: read.marker }, signal);
        const status = await kong.status(node, signal);
        if (!status.ok) return status;
        if (status.hash !== hash) return { ok: true };
        const resendable =
          !!read.marker && !!read.listing.upstreams?.every(({ name }) => NAMED_BY_BACKENDS.test(String(name)));
        return {
          ok: true,
          found: { ...surveyOf(read.listing, entities, vault), ...(resendable && { resendable }) },
        };
      }),

    vet: ({ fleet, node, build, entities, blameCrashes }, signal) =>
      withPlan(fleet, build, (plan) =>
        kong.vet(
          node,
          entities.flatMap(({ fragment, id }) => entityIn(plan, fragment, id) ?? []),
          signal,
          { blameCrashes },
        ),
      ),

    post: ({ fleet, node, build, flatten, delta }, signal) =>
      withPlan(fleet, build, (plan) => {
        if (!delta) return kong.post(node, plan, { flatten }, signal);
        const held = delta.base && core.plan(fleet, delta.base.build);
        const base = delta.base && held && { plan: held, hash: delta.base.hash };
        return kong.delta(node, plan, { base, targetsOnly: delta.targetsOnly }, signal);
      }),

    // The request's `node` is both where to ask and what is known of the node.
    confirm: (request, signal) => kong.confirm(request.node, request, signal).then((seen) => ({ ok: true, ...seen })),
  };
}

function entityIn(plan: Plan, fragment: string, id: string): Entity | undefined {
  return lookUp(plan.config, fragment)?.entities.find(({ body }) => body.id === id);
}
