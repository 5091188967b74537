import { describeKey, keyOf } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import { sizeOf } from '../../model/sealed.ts';
import type { SealedJson } from '../../model/sealed.ts';
import type { TranslationSettings } from '../../model/translation.ts';
import { invalidField } from '../faults.ts';
import { closed } from '../kong/index.ts';
import { calledBy } from '../../model/routing-model.ts';
import type {
  Criteria,
  Entrance,
  MatchModel,
  Origin,
  PluginModel,
  RouteOptions,
  RuleModel,
} from '../../model/routing-model.ts';
import { sum } from '../values.ts';
import { excessOf } from './limits.ts';
import type { Limit } from './limits.ts';

// Estimates the most that lowering a route could produce, without lowering it.

/** Enough of a route to tell what it costs. */
export interface Costed {
  readonly origin: Origin;
  readonly rules: readonly RuleModel[];
  readonly options?: RouteOptions;
  /** Only an Ingress has these, and it has one Kong route for all the matches of a rule. */
  readonly criteria?: Criteria;
  /** On how many hosts each rule answers. */
  readonly hosts: number;
  /** What each of its Kong routes needs to check client certificates. */
  readonly entrances?: readonly Entrance[];
}

/** An entity's id, name and tags. */
const ENTITY_BYTES = 300;
const SEGMENTS_PER_MATCH = 16;
const CHARACTERS_PER_MATCH = 256;
/** Kong compiles `\w` and its like for all of Unicode. */
const CLASS_CHARACTERS = 20;
const PLUGINS_WEIGHED = 8;

const bytesOf = (data: unknown): number => sizeOf(data as SealedJson);

/** Each level of a path is indexed, so a long one counts as several. */
function weightOf({ path: { value } }: MatchModel): number {
  return Math.ceil(Math.max(value.split('/').length / SEGMENTS_PER_MATCH, value.length / CHARACTERS_PER_MATCH));
}

/** About how long a pattern is once `{n}` is written out. */
function expandedLength(pattern: string): number {
  const groups = [0];
  let last = 0;
  for (const [token, count] of pattern.matchAll(/\{(?:\d*,)?(\d+),?\}|\[(?:\\.|[^\]\\]){1,256}\]|\\?./gs)) {
    if (token === '(') {
      groups.push(0);
      continue;
    }
    const atom = /\\[wWpP]/.test(token) ? CLASS_CHARACTERS : 1;
    const added = count ? last * (Number(count) - 1) : token === ')' && groups.length > 1 ? (groups.pop() ?? 0) : atom;
    last = count ? last + added : added;
    groups.push((groups.pop() ?? 0) + Math.max(added, 0));
  }
  return sum(groups, (length) => length);
}

function patternsOf({ path, headers, query }: MatchModel, criteria: Criteria | undefined): string[] {
  const conditions = [...headers, ...query, ...(criteria?.headers.flatMap(({ values }) => values) ?? [])];
  return [...(path.type === 'regex' ? [path] : []), ...conditions.filter(({ regex }) => regex)].map(
    ({ value }) => value,
  );
}

/** How many Kong routes the rule comes to. */
function routesFor({ matches }: RuleModel, { hosts, criteria }: Costed): number {
  return hosts * (criteria ? 1 : matches.length);
}

export function pluginsOf({ plugins, action }: RuleModel): readonly PluginModel[] {
  return action.type === 'forward' && action.plugins.length > 0 ? [...plugins, ...action.plugins] : plugins;
}

/** How many entities a plugin of the rule's, or of its Service's, comes to. */
export function copiesOf(plugin: PluginModel, rule: RuleModel, route: Costed): number {
  return (plugin.consumers?.length ?? 1) * (rule.plugins.includes(plugin) ? routesFor(rule, route) : 1);
}

export function pluginBytes({ config, origin, type, instanceName, protocols }: PluginModel): number {
  return ENTITY_BYTES + sizeOf(config) + bytesOf([origin.tags, type, instanceName, protocols]);
}

function ruleBytes(rule: RuleModel, route: Costed): number {
  const { matches, action, requestHeaders, responseHeaders, cors } = rule;
  const ofAction =
    action.type === 'forward' ? [action.rewrite, action.options, action.shares, ...(action.mirrors ?? [])] : action;
  const repeated = [route.origin.tags, route.options, route.criteria, requestHeaders, responseHeaders, cors, ofAction];
  return (
    route.hosts * bytesOf(matches) +
    routesFor(rule, route) * (ENTITY_BYTES + bytesOf(repeated) + (route.entrances ? bytesOf(route.entrances) : 0)) +
    sum(pluginsOf(rule), (plugin) => copiesOf(plugin, rule, route) * pluginBytes(plugin))
  );
}

function backendsOf(rule: RuleModel): string[] {
  return calledBy(rule).map(({ origin, port }) => `${keyOf(origin)} ${port}`);
}

/** Measured in this order, since passing the earlier limits bounds the time that the later measures take. */
const MEASURES: readonly (readonly [Limit, (route: Costed) => number])[] = [
  [
    'matches',
    ({ rules, hosts, criteria }) =>
      hosts * (criteria?.methods?.length ?? 1) * sum(rules, ({ matches }) => sum(matches, weightOf)),
  ],
  ['backends', ({ rules }) => new Set(rules.flatMap(backendsOf)).size],
  [
    'entities',
    (route) =>
      sum(route.rules, (rule) => routesFor(rule, route) + sum(pluginsOf(rule), (one) => copiesOf(one, rule, route))),
  ],
  ['routeBytes', (route) => sum(route.rules, (rule) => ruleBytes(rule, route))],
  [
    'repetitions',
    ({ rules, hosts, criteria }) =>
      hosts *
      sum(rules, ({ matches }) =>
        sum(
          matches.flatMap((one) => patternsOf(one, criteria)),
          expandedLength,
        ),
      ),
  ],
];

/** Why the route is too large, if it is. It names the plugin that makes up most of it. */
export function routeExcess(settings: TranslationSettings, route: Costed): string | undefined {
  for (const [limit, measure] of MEASURES) {
    const amount = measure(route);
    const excess = excessOf(settings, route.origin.namespace, limit, amount);
    if (!excess) continue;
    const without = (key: string): Costed => ({
      ...route,
      rules: route.rules.map((rule) => ({
        ...rule,
        plugins: rule.plugins.filter(({ origin }) => keyOf(origin) !== key),
      })),
    });
    const keys = new Set(route.rules.flatMap(({ plugins }) => plugins.map(({ origin }) => keyOf(origin))));
    const main = [...keys].slice(0, PLUGINS_WEIGHED).find((key) => measure(without(key)) < amount / 2);
    return `${main ? `with ${describeKey(main)} on each of its Kong routes, ` : ''}the route ${excess}`;
  }
  return undefined;
}

/** The fault of a route that is too large, and whether it is small enough to close match by match. */
export function checkSize(settings: TranslationSettings, route: Costed): { faults: Fault[]; isClosable: boolean } {
  const excess = routeExcess(settings, route);
  if (!excess) return { faults: [], isClosable: true };
  const isClosable = !routeExcess(settings, { ...route, rules: route.rules.map(closed) });
  return { faults: [invalidField(route.origin, 'spec.rules', excess)], isClosable };
}
