import { dequal } from 'dequal/lite';
import { Routing } from '../../fallback/routing.ts';
import { groupBy } from '../../model/group.ts';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import { CREDENTIAL_SECTIONS } from '../../model/plan.ts';
import { EMPTY_TABLE } from '../../model/table.ts';
import type { AskedRequest } from '../../model/trace.ts';
import { faultsOf } from '../faults.ts';
import { Configuration, type KongRoute } from '../trace/configuration.ts';
import { handle, withoutRoute } from '../trace/handling.ts';
import type { Served } from '../trace/index.ts';
import { parseRequest, type Request } from '../trace/request.ts';
import { describeRequests, ruleBehind, showRule, type Rule } from '../trace/rules.ts';
import { describeTie } from '../trace/summary.ts';
import { describeFault } from '../wording.ts';
import { otherLines } from './others.ts';
import { Sampler, type Scope } from './samples.ts';
import { changesBetween, verbOf, type Treatment } from './treatment.ts';
import type { Change, Line, RequestDiff, Side } from './types.ts';

export type { Change, Line, RequestDiff } from './types.ts';

/** About half a minute's worth. */
const MOST_SAMPLES = 1_000_000;

interface Group {
  line: Line;
  readonly changes: Map<string, Change>;
  readonly schemes: Set<string>;
}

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

/** An edit to a route that fails on both sides, for want of an object, changes nothing here. In the cluster it may. */
function hiddenEdits({ served: before }: Side, { served: after }: Side): string[] {
  const lackOf = ({ translated }: Served, key: ObjectKey) =>
    faultsOf(translated.finding(key)).find(
      ({ effect, kind, message }) => effect !== 'none' && (kind === 'missing' || message.includes('does not exist')),
    );
  const keys = after.translated.translation.routes.flatMap((models) => [...models.entries()].map(([, { key }]) => key));
  return keys.flatMap((key) => {
    const lack =
      !dequal(before.translated.store.get(key), after.translated.store.get(key)) &&
      lackOf(before, key) &&
      lackOf(after, key);
    return lack ? `${describeKey(key)} is edited, and lacks something on both sides: ${describeFault(lack, key)}` : [];
  });
}

function diffFleet(before: Side, after: Side, ports: Scope['ports']): RequestDiff {
  const { fleet } = after.served;
  const sides = [before, after];
  const changed = changedRoutes(before, after);
  const unjudged = new Set(hiddenEdits(before, after));
  const onUnjudged = (requests: string, why: string): void => void unjudged.add(`${requests}: ${why}`);
  const groups = new Map<string, Group>();
  const served = new Set<string>();

  function compare(example: AskedRequest, request: Request, candidates: readonly (readonly string[])[]): void {
    const [olds = [], news = []] = sides.map(({ configuration }, index) =>
      candidates[index]?.map((id) => configuration.find('routes', id) as KongRoute),
    );
    const matches = [before.configuration.route(request, olds), after.configuration.route(request, news)];
    const winner = matches[1]?.route;
    const tied = winner && after.configuration.tiedWith(winner, request, news);
    if (tied && [winner, tied].some(({ body }) => changed.has(body.id)))
      onUnjudged(`${request.host}, with ${describeKey(winner.owner)}`, describeTie(tied));
    const [oldId, newId] = matches.map((match) => match?.route.body.id);
    const place = example.url.replace(/^\w+/, '');
    if (oldId ?? newId) served.add(request.protocol + place);
    if (oldId === newId && !changed.has(oldId ?? '')) return;
    const [was, is] = sides.map((side, index): Treatment => {
      const match = matches[index];
      if (!match) return { side, ...withoutRoute(request) };
      const { flavor } = side.served.plan.profile;
      const parts = side.configuration.partsOf(match.route);
      return {
        side,
        parts,
        rule: ruleBehind(side.served.translated, match.route, request, flavor),
        ...handle(parts, match, request, flavor),
      };
    }) as [Treatment, Treatment];
    const changes = changesBetween(was, is, request);
    if (changes.length === 0) return;

    const rules = [was.rule, is.rule].filter((rule) => rule !== undefined);
    const requests = rules.length > 0 ? describeRequests(rules as [Rule]) : request.host + request.path;
    const [from, to] = [was, is].map(({ side, rule }) => rule && showRule(side.served.translated, rule));
    const key = JSON.stringify([requests, from, to, verbOf(was), verbOf(is)]);
    const line = { requests, changes, fleet, before: from, after: to, example };
    const group = groups.get(key) ?? { line, changes: new Map<string, Change>(), schemes: new Set() };
    groups.set(key, group);
    group.schemes.add(request.protocol);
    const isBetter = changes.length > group.line.changes.length;
    if (isBetter) group.line = line;
    for (const change of changes)
      if (isBetter || !group.changes.has(change.text)) group.changes.set(change.text, change);
  }

  let count = 0;
  for (const { request, candidates } of new Sampler({
    sides: sides.map(({ routing }) => routing),
    changed,
    ports,
    onUnjudged,
  }).samples()) {
    if (++count > MOST_SAMPLES) {
      onUnjudged(
        request.url,
        `from here on, there are over ${MOST_SAMPLES.toLocaleString('en')} kinds of request to compare`,
      );
      break;
    }
    compare(request, parseRequest(request), candidates);
  }

  const lines = [...groups.values()].map(({ line, changes, schemes }) => {
    // Name the scheme only where the other one is served too, and fares otherwise.
    const url = line.example?.url ?? '';
    const other = url.replace(/^https?/, (scheme) => (scheme === 'http' ? 'https' : 'http'));
    const over =
      schemes.size === 1 && other !== url && served.has(other) ? ` over ${[...schemes].join().toUpperCase()}` : '';
    return { ...line, requests: line.requests + over, changes: [...changes.values()] };
  });
  return {
    lines: [...lines, ...otherLines(before, after).map((line) => ({ ...line, fleet }))],
    unjudged: [...unjudged],
  };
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
  return {
    lines: diffs
      .flatMap(({ lines }) => lines)
      .sort((a, b) => Number(hasRisk(b)) - Number(hasRisk(a)) || compareText(a.requests, b.requests)),
    unjudged: diffs.flatMap(({ unjudged }) => unjudged),
  };
}
