import { dequal } from 'dequal/lite';
import { Routing } from '../../fallback/routing.ts';
import { groupBy } from '../../model/group.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import { CREDENTIAL_SECTIONS } from '../../model/plan.ts';
import { EMPTY_TABLE } from '../../model/table.ts';
import { count } from '../text.ts';
import { Configuration, type KongRoute } from '../trace/configuration.ts';
import { handle, withoutRoute } from '../trace/handling.ts';
import { tracer, type Served } from '../trace/index.ts';
import { parseRequest, type Request } from '../trace/request.ts';
import { ruleBehind } from '../trace/rules.ts';
import { describeTie } from '../trace/summary.ts';
import { Lines } from './lines.ts';
import { otherLines } from './others.ts';
import { Sampler, type Sample, type Scope } from './samples.ts';
import { changesBetween, type Treatment } from './treatment.ts';
import type { Change, Line, RequestDiff, Side } from './types.ts';

export type { Change, Line, RequestDiff } from './types.ts';

/** About half a minute's worth. */
const MOST_SAMPLES = 1_000_000;

function sideOf(served: Served): Side {
  const configuration = new Configuration(served.plan);
  const keptOut = groupBy(
    served.plan.config === EMPTY_TABLE ? [] : served.translated.translation.keptOut(),
    ({ route }) => route,
  );
  const credentials = CREDENTIAL_SECTIONS.flatMap((section) => configuration.all(section));
  return {
    served,
    configuration,
    routing: new Routing(served.plan),
    keptOut: new Map([...keptOut].map(([route, all]) => [route, all.map(({ namespace }) => namespace)])),
    tenants: new Set(credentials.flatMap(({ tenant }) => tenant ?? [])),
  };
}

function changedRoutes({ configuration: before }: Side, { configuration: after }: Side): Set<string> {
  const differs = (route: KongRoute): boolean => {
    const now = after.find('routes', route.body.id) as KongRoute | undefined;
    return !now || !dequal(before.partsOf(route), after.partsOf(now));
  };
  const added = after.routes.filter(({ body }) => !before.find('routes', body.id));
  return new Set([...before.routes.filter(differs), ...added].map(({ body }) => body.id));
}

function treatmentOn(side: Side, match: ReturnType<Configuration['route']>, request: Request): Treatment {
  if (!match) return { side, ...withoutRoute(request) };
  const { translated, plan } = side.served;
  const parts = side.configuration.partsOf(match.route);
  const rule = ruleBehind(translated, match.route, request, plan.profile.flavor);
  return { side, parts, rule, ...handle(parts, match, request, plan.profile.flavor) };
}

function diffFleet(before: Side, after: Side, ports: Scope['ports']): RequestDiff {
  const changed = changedRoutes(before, after);
  const unjudged = new Set<string>();
  const onUnjudged = (requests: string, why: string): void => void unjudged.add(`${requests}: ${why}`);
  const lines = new Lines();

  function compare({ request: example, candidates }: Sample): void {
    const request = parseRequest(example);
    const [olds = [], news = []] = [before, after].map(({ configuration }, index) =>
      candidates[index]?.map((id) => configuration.find('routes', id) as KongRoute),
    );
    const [was, is] = [before.configuration.route(request, olds), after.configuration.route(request, news)];
    const isChanged = (route: KongRoute | undefined): boolean => changed.has(route?.body.id ?? '');
    const tied = is && after.configuration.tiedWith(is.route, request, news);
    if (tied && [is.route, tied].some(isChanged))
      onUnjudged(`${request.host}, with ${describeKey(is.route.owner)}`, describeTie(tied));
    if (was ?? is) lines.noteServed(example);
    if (was?.route.body.id === is?.route.body.id && !isChanged(is?.route)) return;

    const treatments = [treatmentOn(before, was, request), treatmentOn(after, is, request)] as const;
    const changes = changesBetween(...treatments, request);
    if (changes.length > 0) lines.add(example, request, treatments, changes);
  }

  const sampler = new Sampler({ sides: [before.routing, after.routing], changed, ports, onUnjudged });
  let left = MOST_SAMPLES;
  for (const sample of sampler.samples()) {
    if (left-- === 0) {
      onUnjudged(
        sample.request.url,
        `from here on, there are over ${count(MOST_SAMPLES, 'kind')} of request to compare`,
      );
      break;
    }
    compare(sample);
  }
  const others = otherLines(before, after).map((line) => ({ ...line, fleet: after.served.fleet }));
  return { lines: [...lines.all(), ...others], unjudged: [...unjudged] };
}

/** Requests that are new to one fleet may have come from another. */
function acrossFleets(lines: readonly Line[], before: readonly Served[], after: readonly Served[]): Line[] {
  const [traceBefore, traceAfter] = [tracer(before), tracer(after)];
  return lines.map((line) => {
    if (line.before || !line.after || !line.example) return line;
    const request = parseRequest(line.example);
    const [was, is] = [traceBefore(request), traceAfter(request, line.fleet)];
    const lost = is.backends.length > 0 ? was.guards.filter((guard) => !is.guards.includes(guard)) : [];
    const from =
      was.rule && parseKey(was.rule.object).namespace !== parseKey(line.after.object).namespace && was.rule.object;
    const changes: Change[] = [
      ...(lost.length > 0
        ? [{ text: `needed ${lost.join(', ')} in fleet ${was.fleet}`, risk: 'loses a guard' } as const]
        : []),
      ...(from
        ? [{ text: `went to ${describeKey(from)} in fleet ${was.fleet}`, risk: 'other namespace' } as const]
        : []),
    ];
    return { ...line, changes: [...line.changes, ...changes] };
  });
}

export const hasRisk = ({ changes }: Line): boolean => changes.some(({ risk }) => risk);

/** What changes for requests between two sets of fleets. `ports` are those of the listeners, by scheme. */
export function diffRequests(before: readonly Served[], after: readonly Served[], ports: Scope['ports']): RequestDiff {
  const fleets = [...new Map([...before, ...after].map((one) => [one.fleet, one])).values()];
  const diffs = fleets.map((some) => {
    const none = { ...some, plan: { ...some.plan, config: EMPTY_TABLE, targets: EMPTY_TABLE } };
    const [was, is] = [before, after].map((all) => sideOf(all.find(({ fleet }) => fleet === some.fleet) ?? none));
    return diffFleet(was as Side, is as Side, ports);
  });
  const lines = diffs.flatMap((one) => one.lines);
  return {
    lines: (fleets.length > 1 ? acrossFleets(lines, before, after) : lines).sort(
      (a, b) => Number(hasRisk(b)) - Number(hasRisk(a)) || compareText(a.requests, b.requests),
    ),
    unjudged: diffs.flatMap(({ unjudged }) => unjudged),
  };
}
