import { runsFilters } from '../../model/plan.ts';
import type { Entity, Profile } from '../../model/plan.ts';
import type { SealedJson, SealedObject } from '../../model/sealed.ts';
import { isClosed, servicePlugins } from '../../model/routing-model.ts';
import type { PluginModel, RuleModel } from '../../model/routing-model.ts';
import { distinctBy, isRecord } from '../values.ts';
import { luaOf } from './lua.ts';
import type { Extension, Filter } from './lua.ts';
import { ownPluginEntity, pluginEntities } from './plugins.ts';
import type { EntitySource, Named } from './plugins.ts';
import { Inexpressible } from './rule-faults.ts';

/** The most consumers for which one route repeats a plugin. */
const MAX_CONSUMERS = 100;

type Phase = 'access' | 'header_filter';
type FunctionPlugin = 'pre-function' | 'post-function';

export interface RoutePluginsDeps {
  readonly profile: Profile;
  /** The users' plugins on the Kong route, and on its service. */
  readonly onRoute: readonly PluginModel[];
  readonly onService: readonly PluginModel[];
  /** A tracked read of those that apply everywhere, to everyone or to some consumers. */
  readonly globals: () => readonly PluginModel[];
}

/** Lists are joined, the user's entries first. Undefined when both set one value, or the user's is opaque. */
function merge(theirs: SealedJson | undefined, ours: SealedJson | undefined): SealedJson | undefined {
  if (theirs === undefined || theirs === null) return ours;
  if (Array.isArray(theirs) && Array.isArray(ours)) return [...(theirs as SealedJson[]), ...(ours as SealedJson[])];
  if (!isRecord(theirs) || !isRecord(ours)) return undefined;
  const fields = Object.entries(ours).map(([field, value]) => [field, merge(theirs[field], value)] as const);
  return fields.every(([, value]) => value !== undefined) ? { ...theirs, ...Object.fromEntries(fields) } : undefined;
}

function isActive({ enabled, protocols }: PluginModel): boolean {
  return enabled && (protocols.length === 0 || protocols.some((protocol) => /^(http|grpc)/.test(protocol)));
}

/** For each type, the plugin that Kong runs on the rule when the consumer has none of its own. */
export function pluginsForEveryone(rule: RuleModel, globals: readonly PluginModel[]): PluginModel[] {
  if (isClosed(rule)) return [];
  const all = [...globals, ...servicePlugins(rule), ...rule.plugins];
  return distinctBy(
    all.filter((one) => isActive(one) && !one.consumers),
    ({ type }) => type,
  );
}

/**
 * The plugins of one Kong route. Kong runs only the most specific instance of a type, so a plugin that implements a
 * filter must also hold the config of any user's plugin of that type.
 */
export class RoutePlugins {
  readonly #deps: RoutePluginsDeps;
  readonly #added = new Map<string, { readonly config: SealedObject; readonly merged: readonly PluginModel[] }>();
  readonly #guards = new Set<string>();

  constructor(deps: RoutePluginsDeps) {
    this.#deps = deps;
  }

  get profile(): Profile {
    return this.#deps.profile;
  }

  /** Whether a filter would lack the functions that reach the network. */
  get isStrict(): boolean {
    const { strictLua, hasFilters } = this.#deps.profile;
    return !!strictLua && !hasFilters;
  }

  /** The users' plugins that may run on this route, the most specific first. */
  inEffect(): PluginModel[] {
    const { onRoute, onService, globals } = this.#deps;
    return [...onRoute, ...onService, ...globals()].filter(isActive);
  }

  /** Adds `config` to the route's plugin of this type. False, with nothing changed, when that cannot be done. */
  add(type: string, config: SealedObject): boolean {
    if (!this.#canRun(type)) return false;
    const ours = merge(this.#added.get(type)?.config, config);
    if (!isRecord(ours)) return false;

    const merged: PluginModel[] = [];
    for (const plugin of this.#userPlugins(type)) {
      const both = merge(plugin.config, ours);
      if (both === undefined) return false;
      merged.push({ ...plugin, config: both, protocols: [] });
    }
    if (merged.flatMap(({ consumers }) => consumers ?? []).length > MAX_CONSUMERS) return false;
    this.#added.set(type, { config: ours, merged });
    return true;
  }

  /** `post-function` runs last, and so after every guard. `pre-function` runs first. */
  addFilter(phase: Phase, filter: Filter, type: FunctionPlugin = 'post-function'): boolean {
    return this.add(type, { [phase]: [luaOf(filter, this.#deps.profile)] });
  }

  /** False, with nothing changed, if the node cannot run it or a user's plugin leaves no room. */
  addExtension(filter: readonly [Extension, Filter[1]], type: FunctionPlugin = 'post-function'): boolean {
    return this.profile.hasExtensions === true && this.addFilter('access', filter, type);
  }

  /**
   * Adds a filter that refuses some requests. False if the node runs none. Where it does, a user's plugin must not be able
   * to displace the check, so this throws `Inexpressible`.
   */
  addCheck(phase: Phase, filter: Filter, type: FunctionPlugin = 'post-function'): boolean {
    if (!this.#canRun(type)) return false;
    if (this.addFilter(phase, filter, type)) return true;
    throw new Inexpressible(
      `Lockstep must add a check to this rule's ${type} plugin, and cannot while that has configFrom or serves over ${MAX_CONSUMERS} consumers; write its code in config`,
    );
  }

  /** Has staged pushes and rollbacks treat the added plugin of this type as a guard. */
  markAsGuard(type: string): void {
    this.#guards.add(type);
  }

  entities(route: Named, source: EntitySource): Entity[] {
    const entities = this.#deps.onRoute
      .filter(({ type }) => !this.#added.has(type))
      .flatMap((plugin) => pluginEntities(plugin, { route }));
    for (const [type, { config, merged }] of this.#added) {
      const added = merged.flatMap((plugin) => pluginEntities(plugin, { route }));
      if (merged.every(({ consumers }) => consumers)) added.push(ownPluginEntity(type, config, route, source));
      entities.push(...(this.#guards.has(type) ? added.map((one): Entity => ({ ...one, guard: true })) : added));
    }
    return entities;
  }

  #canRun(type: string): boolean {
    const { profile } = this.#deps;
    return profile.plugins.includes(type) && (runsFilters(profile) || !type.endsWith('-function'));
  }

  /** For everyone, and for each consumer, the user's plugin that Kong would run. */
  #userPlugins(type: string): PluginModel[] {
    const plugins = this.inEffect().filter((plugin) => plugin.type === type);
    const forConsumers = onePerConsumer(plugins.filter(({ consumers }) => consumers?.length));
    return [...plugins.filter(({ consumers }) => !consumers).slice(0, 1), ...forConsumers];
  }
}

/** Whether a user's `request-termination` is known to answer every request. */
export function alwaysTerminates({ config }: PluginModel): boolean {
  return isRecord(config) && (config['trigger'] ?? null) === null;
}

/** Gives each consumer one plugin per type: the first in `ahead`, or else the first in `plugins`. */
export function onePerConsumer(plugins: readonly PluginModel[], ahead: readonly PluginModel[] = []): PluginModel[] {
  const taken = new Set<string>();
  const takeFree = ({ type, consumers = [] }: PluginModel): NonNullable<PluginModel['consumers']> =>
    consumers.filter(({ id }) => !taken.has(`${type} ${id}`) && taken.add(`${type} ${id}`));
  ahead.forEach(takeFree);
  return plugins.flatMap((plugin) => {
    const consumers = takeFree(plugin);
    if (consumers.length === (plugin.consumers?.length ?? 0)) return [plugin];
    return consumers.length > 0 ? [{ ...plugin, consumers }] : [];
  });
}
