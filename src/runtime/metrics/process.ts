import { collectDefaultMetrics, type Registry } from 'prom-client';

const DAY_MS = 86_400_000;
const SAMPLED = ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99'];

/**
 * Node's usual metrics, without those that sample the event loop: waking for that 100 times a second would be most of
 * an idle controller's CPU. `nodejs_eventloop_lag_seconds` is measured at each scrape, and stays.
 */
export function collectProcessMetrics(register: Registry): void {
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: DAY_MS });
  for (const name of SAMPLED) register.removeSingleMetric(`nodejs_eventloop_lag_${name}_seconds`);
}
