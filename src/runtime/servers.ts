import { diagnosticsRoutes, metricsRoutes, probeRoutes } from '../adapters/http/index.ts';
import type { DiagnosticsSource, Routes } from '../adapters/http/index.ts';
import { guard } from '../inspector/index.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import { memoised } from '../model/memoised.ts';
import type { Plan } from '../model/plan.ts';
import type { FleetView } from '../model/view.ts';
import { expiriesIn } from '../query/index.ts';
import type { Metrics } from './metrics/index.ts';
import type { ShellDeps } from './deps.ts';

export const SERVER_NAMES = ['probes', 'metrics', 'inspector'] as const;

/** A server that is left out is off. */
export type PerServer<T> = { [Name in (typeof SERVER_NAMES)[number]]?: T };

export function serverRoutes(
  { core, kong, clock }: ShellDeps,
  metrics: Metrics,
  inspector: { readonly host: string; readonly token?: string; readonly routes: readonly Routes[] },
): Required<PerServer<Routes>> {
  const hashOf = memoised((plan: Plan) => kong.render(plan).hash);
  function hashOfBuild(fleet: string, build: string): string | undefined {
    const plan = core.plan(fleet, build);
    return plan && hashOf(plan);
  }
  /** The core never sees a secret, so it cannot know the hash that a node should report. */
  function withWantedHashes(fleet: FleetView): FleetView {
    const gateways = fleet.gateways.map((gateway) => ({
      ...gateway,
      wantedHash: gateway.wantedBuild && hashOfBuild(fleet.name, gateway.wantedBuild),
    }));
    return { ...fleet, gateways };
  }
  const source: DiagnosticsSource = {
    view() {
      const view = core.view();
      return { ...view, fleets: view.fleets.map(withWantedHashes) };
    },
    diagnostics: () => core.diagnostics(DEFAULT_FLEET),
    object: (key) => core.object(key),
    hashOf,
  };
  return {
    probes: probeRoutes(() => core.view().readiness),
    metrics: metricsRoutes(() =>
      metrics.scrape({
        view: core.view(),
        now: clock.now(),
        expiries: core.fleets.flatMap(expiriesIn),
        hashOf: hashOfBuild,
      }),
    ),
    inspector(app) {
      guard(app, { host: inspector.host, token: inspector.token });
      for (const add of [diagnosticsRoutes(source), ...inspector.routes]) add(app);
    },
  };
}
