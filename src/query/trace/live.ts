import type { Core } from '../../machines/core.ts';
import type { Fleet } from '../../machines/fleet.ts';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import type { Plan } from '../../model/plan.ts';
import type { AskedRequest, Trace, TracedPlugin } from '../../model/trace.ts';
import type { FleetView } from '../../model/view.ts';
import { count, listNames } from '../text.ts';
import { Configuration } from './configuration.ts';
import { tracer, type Served } from './index.ts';
import { byPriority, inRunningOrder, showPlugins } from './plugins.ts';
import { parseRequest } from './request.ts';

/** What most of the gateways that take traffic have loaded, or else what they are meant to. */
function planOf({ revisions, rollout, nodes }: Fleet, { gateways }: FleetView): { plan?: Plan; revision?: number } {
  const builds = gateways.flatMap(({ id, takesTraffic, runningRevision }) => {
    const build = takesTraffic && revisions.build(nodes.get(id)?.context.loaded?.build);
    // A later revision with the same bytes is not pushed.
    return build ? { plan: build.plan, revision: runningRevision ?? build.revision } : [];
  });
  const votes = (revision: number): number => builds.filter((one) => one.revision === revision).length;
  const [common] = builds.toSorted((a, b) => votes(b.revision) - votes(a.revision) || b.revision - a.revision);
  const wanted = revisions.get(rollout.context.wanted);
  return common ?? { plan: Object.values(wanted?.plans ?? {})[0], revision: wanted?.number };
}

function notesOn({ gateways, revision: wanted, pushesHeld }: FleetView, revision: number | undefined): string[] {
  const inService = gateways.filter(({ takesTraffic }) => takesTraffic);
  const others = inService.filter(({ runningRevision }) => runningRevision !== revision).map(({ name }) => name);
  return [
    ...(inService.length === 0 ? ['No gateway takes traffic, so this is only what one would do.'] : []),
    ...(others.length > 0
      ? [`${count(others.length, 'gateway')} may answer otherwise, with another configuration: ${listNames(others)}.`]
      : []),
    ...(wanted !== revision ? [`Revision ${wanted} is on its way.`] : []),
    ...(pushesHeld ? [`No edit is being pushed: ${pushesHeld}.`] : []),
  ];
}

/** What a daemon's gateways do with a request. It only reads the core, and throws one line if it cannot answer. */
export function trace(core: Core, asked: AskedRequest): Trace {
  const request = parseRequest(asked);
  const view = core.view();
  const fleets = core.fleets.flatMap((fleet, index): Served[] => {
    const fleetView = view.fleets[index] as FleetView;
    const { plan, revision } = planOf(fleet, fleetView);
    const notes = notesOn(fleetView, revision);
    return plan ? [{ fleet: fleet.name, plan, revision, notes, translated: fleet.compiler, hasEndpoints: true }] : [];
  });
  if (fleets.length === 0)
    throw new Error('there is no configuration yet: the controller is loading, or no gateway has answered');
  const isThere = core.fleets.some(({ name }) => name === asked.fleet);
  if (isThere && !fleets.some(({ fleet }) => fleet === asked.fleet))
    throw new Error(`fleet "${asked.fleet}" has no configuration yet: none of its gateways has answered`);
  const found = tracer(fleets)(request, asked.fleet);
  const used = [
    found.rule?.object,
    ...found.plugins.map(({ source }) => source),
    ...found.backends.map(({ service }) => service),
  ];
  const paused = view.pause?.heldEdits.filter((key) => used.includes(key)) ?? [];
  return { ...found, notes: [...found.notes, ...paused.map((key) => `${describeKey(key)} has a paused edit.`)] };
}

/** Every plugin that runs on some rule of a route, in order. */
export function pluginsOfRoute(core: Core, key: ObjectKey): TracedPlugin[] {
  const { revisions, rollout } = core.fleetOf(key);
  const [plan] = Object.values(revisions.get(rollout.context.wanted)?.plans ?? {});
  if (!plan) return [];
  const configuration = new Configuration(plan);
  const rows = configuration.routes
    .filter(({ owner }) => owner === key)
    .flatMap((route) => {
      const protocol = route.body.protocols.some((one) => /^(tcp|tls|udp)/.test(one)) ? 'tcp' : 'http';
      return showPlugins(
        inRunningOrder([...configuration.partsOf(route).plugins, ...configuration.consumerPlugins], protocol),
      );
    });
  return [...new Map(rows.map((row) => [row.type + row.text, row])).values()].sort((a, b) =>
    byPriority(a.type, b.type),
  );
}
