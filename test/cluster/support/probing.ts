import { onTestFinished } from 'vitest';
import { sleep, waitFor, type Gateways } from '../harness/index.ts';
import { answerOf, type Answer } from './answers.ts';

export interface Probe {
  /** A prefix, or that of request number `index`. */
  path: string | ((index: number) => string);
  headers?: Record<string, string>;
  allowed: Answer[];
}

export interface Findings {
  requests: number;
  /** How often a probe had an answer that it does not allow, by `PROBE: ANSWER`. */
  wrong: Record<string, number>;
}

export interface Probing {
  findings: Findings;
  /** Lets every probe finish a few more requests first. */
  stop(): Promise<Findings>;
}

const MAX_REQUESTS_PER_PROBE = 100_000;

/** Asks the Ready gateways in turn, on new connections. No URL repeats, so Kong's router cache hides nothing. */
export function startProbing(gateways: Gateways, probes: Record<string, Probe>, pauseMs: number): Probing {
  const findings: Findings = { requests: 0, wrong: {} };
  const counts = new Map(Object.keys(probes).map((name) => [name, 0]));
  const run = process.hrtime.bigint();
  let stopped = false;

  const ask = async ({ path, headers }: Probe, index: number): Promise<Answer> => {
    const ready = gateways.pods().filter((pod) => pod.ready);
    const pod = ready[index % ready.length];
    if (!pod) return 'no Ready gateway';
    const url = `${typeof path === 'string' ? path : path(index)}/${run}-${index}`;
    return gateways.proxy(pod, url, { headers, timeoutMs: 90_000 }).then(answerOf, String);
  };
  const lanes = Object.entries(probes).map(async ([name, probe]) => {
    for (let index = 0; !stopped && index < MAX_REQUESTS_PER_PROBE; index++) {
      const answer = await ask(probe, index);
      const finding = `${name}: ${answer}`;
      if (!probe.allowed.includes(answer)) findings.wrong[finding] = (findings.wrong[finding] ?? 0) + 1;
      findings.requests += 1;
      counts.set(name, index + 1);
      await sleep(pauseMs);
    }
  });

  const end = async (): Promise<void> => {
    stopped = true;
    await Promise.all(lanes);
  };
  onTestFinished(end);
  const stop = async (): Promise<Findings> => {
    const before = new Map(counts);
    await waitFor('more probes', () => [...before].every(([name, count]) => (counts.get(name) ?? 0) >= count + 4));
    await end();
    return findings;
  };
  return { findings, stop };
}
