import type { ReadinessCheck } from '../../model/view.ts';
import type { Routes } from './listen.ts';

/** In the style of Kubernetes' own probes. Without `verbose`, a failing check is named but not explained. */
function report(probe: string, checks: readonly ReadinessCheck[], verbose: boolean): string {
  const passed = checks.every(({ ok }) => ok);
  if (passed && !verbose) return 'ok';
  const lines = checks.map(({ name, ok, detail }) => {
    if (ok) return `[+]${name} ok`;
    return `[-]${name} failed${verbose && detail ? `: ${detail.replaceAll(/\p{Cc}+/gu, ' ')}` : ''}`;
  });
  return `${[...lines, `${probe} check ${passed ? 'passed' : 'failed'}`].join('\n')}\n`;
}

export function probeRoutes(readiness: () => readonly ReadinessCheck[]): Routes {
  const probes = { healthz: () => [{ name: 'ping', ok: true }], readyz: readiness };
  return (app) => {
    for (const [probe, check] of Object.entries(probes)) {
      app.get<{ Querystring: { verbose?: string } }>(`/${probe}`, (request, reply) => {
        const checks = check();
        reply.code(checks.every(({ ok }) => ok) ? 200 : 500);
        return report(probe, checks, request.query.verbose !== undefined);
      });
    }
  };
}
