import type { GatewayPod } from './pods.ts';
import { request, type Reply } from './request.ts';

export interface SampleRequest {
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Any other status is a failure. */
  readonly expected: number;
}

const PERIOD_MS = 20;
const MOST_IN_FLIGHT = 32;

/** At most 50 requests a second, each on a fresh connection to a Ready pod. */
export class Traffic {
  readonly #pickPod: () => GatewayPod | undefined;
  readonly #samples: readonly SampleRequest[];
  readonly #inFlight = new Set<Promise<void>>();
  #timer: NodeJS.Timeout | undefined;
  #sent = 0;
  #answered = 0;
  #retried = 0;
  #failures = 0;
  #firstFailure = '';

  constructor(pickPod: () => GatewayPod | undefined, samples: readonly SampleRequest[]) {
    this.#pickPod = pickPod;
    this.#samples = samples;
  }

  get tally(): { readonly good: number; readonly failed: number } {
    return { good: this.#answered - this.#failures, failed: this.#failures };
  }

  start(): void {
    this.#timer ??= setInterval(() => {
      const sample = this.#samples[this.#sent++ % this.#samples.length];
      if (!sample || this.#inFlight.size >= MOST_IN_FLIGHT) return;
      const running = this.#run(sample).finally(() => this.#inFlight.delete(running));
      this.#inFlight.add(running);
    }, PERIOD_MS);
  }

  /** Waits for the requests that are under way now. */
  async drain(): Promise<void> {
    await Promise.all(this.#inFlight);
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await this.drain();
  }

  summary(): string {
    const retried = this.#retried > 0 ? ` (${this.#retried} sent again after being cut off by a killed pod)` : '';
    const first = this.#failures > 0 ? `; the first: ${this.#firstFailure}` : '';
    return `${this.#answered} requests${retried}, ${this.#failures} failed${first}`;
  }

  async #run(sample: SampleRequest): Promise<void> {
    const { status, body } = await this.#send(sample);
    this.#answered++;
    if (status === sample.expected) return;
    this.#failures++;
    this.#firstFailure ||= `GET ${sample.path} gave ${status || body}, not ${sample.expected}`;
  }

  /** No controller can save a request inside a pod that is killed, so that one is sent again, as a balancer would. */
  async #send(sample: SampleRequest): Promise<Pick<Reply, 'status' | 'body'>> {
    const pod = this.#pickPod();
    if (!pod) return { status: 0, body: 'no Ready pod' };
    const reply = await request(pod.gateway.proxyUrl + sample.path, sample.headers);
    if (reply.status !== 0 || !pod.ended) return reply;
    this.#retried++;
    return this.#send(sample);
  }
}
