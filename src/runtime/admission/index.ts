import { Counter } from 'prom-client';
import { serveAdmission, type AdmissionOptions, type Proposal, type Ruling } from '../../adapters/http/admission.ts';
import type { Fleet } from '../../machines/fleet.ts';
import { messageOf } from '../../model/failure.ts';
import type { StartRunnable } from '../runnable.ts';
import { AdmissionCache } from './cache.ts';
import { pauseWarning, reviewWrite, type Review } from './review.ts';

/** Well within the 10 s that the API server waits by default, and short enough not to be felt. */
const DEADLINE_MS = 2000;

/** Most writes to these have nothing to do with Kong, so an incomplete check gives no warning. */
const GENERAL_KINDS = new Set(['Secret', 'Service', 'Namespace', 'ConfigMap']);

export type WebhookOptions = Pick<AdmissionOptions, 'address' | 'keyPair'> & { readonly deadlineMs?: number };

/** The admission webhook. Whatever goes wrong in it, the object is let in. */
export function admissionWebhook({ deadlineMs = DEADLINE_MS, ...options }: WebhookOptions): StartRunnable {
  return async (deps, registry) => {
    const { core, clock, log } = deps;
    const logger = 'webhook';
    /** The shared fleet comes first. */
    const caches = new Map<Fleet, AdmissionCache>();
    const reviews = new Counter({
      name: 'lockstep_admission_reviews_total',
      help: 'Writes that the webhook was asked about, by outcome: allowed, warned, refused or unjudged.',
      labelNames: ['outcome'],
      registers: [registry],
    });

    function followFleets(): void {
      const { fleets } = core;
      for (const [fleet, cache] of caches) {
        if (fleets.includes(fleet)) continue;
        cache.close();
        caches.delete(fleet);
      }
      for (const fleet of fleets) if (!caches.has(fleet)) caches.set(fleet, new AdmissionCache(deps, fleet));
    }

    /** A write is refused if any fleet could not serve it. */
    async function reviewInEveryFleet(proposal: Proposal, signal: AbortSignal): Promise<Review> {
      const all = await Promise.all([...caches.values()].map((cache) => reviewWrite(deps, cache, proposal, signal)));
      const warnings = [
        ...new Set([...all.flatMap((one) => one.warnings), pauseWarning(deps, proposal.object) ?? []].flat()),
      ];
      // Only the shared fleet's `unchecked` counts, or one tenant's fleet without pods would warn every writer.
      return all.find(({ refusal }) => refusal) ?? { ...all[0], warnings };
    }

    async function review(proposal: Proposal): Promise<Ruling> {
      const deadline = new AbortController();
      const cancel = clock.at(clock.now() + deadlineMs, () => deadline.abort());
      const { refusal, warnings, unchecked } = await reviewInEveryFleet(proposal, deadline.signal)
        .catch((error: unknown): Review => {
          log.error({ logger }, `Letting an object in because of a bug in Lockstep: ${messageOf(error)}`);
          return { warnings: [], unchecked: 'of an internal error' };
        })
        .finally(cancel);
      reviews.inc({
        outcome: refusal ? 'refused' : unchecked ? 'unjudged' : warnings.length > 0 ? 'warned' : 'allowed',
      });
      if (refusal) log.info({ logger }, `Refused a write: ${refusal}`);
      const warn = unchecked && !GENERAL_KINDS.has(proposal.object.kind ?? '');
      return { refusal, warnings: warn ? [...warnings, `not fully checked, because ${unchecked}`] : warnings };
    }

    followFleets();
    const server = await serveAdmission({
      ...options,
      judge: review,
      onReload(problem) {
        if (problem) log.warn({ logger }, `The webhook keeps its old certificate: ${problem}`);
        else log.info({ logger }, 'The webhook has a new certificate');
      },
    });
    log.info({ logger, url: server.url }, 'The admission webhook listens');
    return {
      observe(input) {
        followFleets();
        for (const cache of caches.values()) cache.observe(input);
      },
      close() {
        for (const cache of caches.values()) cache.close();
        return server.close();
      },
    };
  };
}
