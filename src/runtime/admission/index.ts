import { Counter } from 'prom-client';
import { serveAdmission, type AdmissionOptions, type Proposal, type Ruling } from '../../adapters/http/admission.ts';
import { messageOf } from '../../model/failure.ts';
import type { StartRunnable } from '../runnable.ts';
import type { Judged } from './judge.ts';
import { Judges } from './judges.ts';

/** Well within the 10 s that the API server waits by default, and short enough not to be felt. */
const DEADLINE_MS = 2000;

/** Others write these for reasons of their own, and have no use for word of our troubles. */
const BYSTANDERS = new Set(['Secret', 'Service', 'Namespace', 'ConfigMap']);

export type WebhookOptions = Pick<AdmissionOptions, 'address' | 'keyPair'> & { readonly deadlineMs?: number };

/** The admission webhook. Whatever goes wrong in it, the object is let in. */
export function admissionWebhook({ deadlineMs = DEADLINE_MS, ...options }: WebhookOptions): StartRunnable {
  return async (surroundings, registry) => {
    const { clock, log } = surroundings;
    const logger = 'webhook';
    const judges = new Judges(surroundings);
    const reviews = new Counter({
      name: 'lockstep_admission_reviews_total',
      help: 'Writes that the webhook was asked about, by outcome: allowed, warned, refused or unjudged.',
      labelNames: ['outcome'],
      registers: [registry],
    });

    async function review(proposal: Proposal): Promise<Ruling> {
      const deadline = new AbortController();
      const cancel = clock.at(clock.now() + deadlineMs, () => deadline.abort());
      const { refusal, warnings, unjudged } = await judges
        .judge(proposal, deadline.signal)
        .catch((error: unknown): Judged => {
          log.error({ logger }, `Letting an object in because of a bug in Lockstep: ${messageOf(error)}`);
          return { warnings: [], unjudged: 'of an internal error' };
        })
        .finally(cancel);
      reviews.inc({
        outcome: refusal ? 'refused' : unjudged ? 'unjudged' : warnings.length > 0 ? 'warned' : 'allowed',
      });
      if (refusal) log.info({ logger }, `Refused a write: ${refusal}`);
      const worthTelling = unjudged && !BYSTANDERS.has(proposal.object.kind ?? '');
      return { refusal, warnings: worthTelling ? [...warnings, `not fully checked, because ${unjudged}`] : warnings };
    }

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
      observe: (input) => judges.observe(input),
      close() {
        judges.close();
        return server.close();
      },
    };
  };
}
