import type { Logger } from 'pino';
import { Gauge } from 'prom-client';
import type { KongReader } from '../../adapters/kong/reader.ts';
import { messageOf } from '../../model/failure.ts';
import type { Cancel } from '../clock.ts';
import type { StartRunnable } from '../runnable.ts';
import { CHANGES, type RouteChange } from './compare.ts';
import { Comparison, type ShadowReport } from './comparison.ts';

const MOST_ROUTES_LOGGED = 100;
const logger = 'shadow';

function lineOf({ change, route, differences = [], why }: RouteChange): string {
  const detail = why ?? differences.map(({ what }) => what).join(', ');
  return `Route ${route} would be ${change}${detail && `: ${detail}`}`;
}

function otherLinesOf(report: ShadowReport): string[] {
  if (report.state !== 'compared') return [];
  return [
    ...report.refused.map(({ object, why }) => `${object} would be refused: ${why}`),
    ...report.keptOut.map(({ message }) => message),
  ];
}

function countsOf(report: ShadowReport): Record<string, number> {
  if (report.state !== 'compared') return {};
  const counts = CHANGES.map(
    (change) => [change, report.routes.filter((one) => one.change === change).length] as const,
  );
  return { ...Object.fromEntries(counts), unchanged: report.unchanged };
}

/** Logs only what is new since the report before. */
function logChanges(log: Logger, report: ShadowReport, before: ShadowReport): void {
  if (report.state === 'waiting') {
    if (before.state !== 'waiting' || before.why !== report.why) log.warn({ logger }, `No comparison: ${report.why}`);
    return;
  }
  const logged = new Set(before.state === 'compared' ? before.routes.map(lineOf) : []);
  const fresh = report.routes.filter((route) => !logged.has(lineOf(route)));
  for (const route of fresh.slice(0, MOST_ROUTES_LOGGED)) {
    log[route.change === 'added' ? 'info' : 'warn']({ logger, object: route.object }, lineOf(route));
  }
  const othersLogged = new Set(otherLinesOf(before));
  const others = otherLinesOf(report).filter((line) => !othersLogged.has(line));
  for (const line of others.slice(0, MOST_ROUTES_LOGGED)) log.warn({ logger }, line);
  const summary = (one: ShadowReport): string =>
    Object.entries(countsOf(one))
      .map(([change, count]) => `${count} ${change}`)
      .join(', ');
  if (fresh.length > 0 || summary(report) !== summary(before)) {
    log.info({ logger }, `Against what ${report.gateway} serves, routes would be: ${summary(report)}`);
  }
}

/** Reports how the routes that the core wants differ from those that Kong serves. */
export function shadowReporter(openReader: () => KongReader): StartRunnable {
  return (deps, registry) => {
    const { clock, log, settings } = deps;
    const reader = openReader();
    const comparison = new Comparison(deps, reader);
    const closing = new AbortController();
    const gauge = new Gauge({
      name: 'lockstep_shadow_routes',
      help: 'Routes by what would become of them. There is no series while there is no comparison.',
      labelNames: ['change'],
      registers: [registry],
    });
    let report: ShadowReport = { state: 'waiting', why: 'not everything is loaded yet' };
    let cancel: Cancel;

    async function refresh(): Promise<void> {
      const started = clock.now();
      const next = await comparison
        .report(closing.signal)
        .catch((error: unknown): ShadowReport => ({ state: 'waiting', why: messageOf(error) }));
      if (closing.signal.aborted) return;
      if (next && next !== report) {
        logChanges(log, next, report);
        report = next;
        gauge.reset();
        for (const [change, count] of Object.entries(countsOf(report))) gauge.set({ change }, count);
      }
      // The gateway carries real traffic, so it is read for a fifth of the time at most.
      schedule(Math.max(settings.probeIntervalMs, 4 * (clock.now() - started)));
    }
    function schedule(waitMs: number): void {
      cancel = clock.at(clock.now() + waitMs, () => void refresh());
    }

    log.info({ logger }, 'Shadow mode: no Lease is taken, and nothing is written or pushed');
    schedule(settings.probeIntervalMs);
    return {
      routes: (app) => void app.get('/api/shadow', () => ({ ...report, counts: countsOf(report) })),
      close() {
        closing.abort();
        cancel();
        reader.close();
      },
    };
  };
}
