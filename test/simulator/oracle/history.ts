import type { RawObject } from '../../../src/model/ports/cluster.ts';
import type { MemoryCluster, ObjectChange } from '../../../src/sandbox/cluster/index.ts';
import { FLAWS, flawTag, GUARDED_BACKEND, PLUGINS, PLUGINS_ANNOTATION, TAGS_ANNOTATION } from '../manifests.ts';
import type { Flaw } from '../manifests.ts';

/** What a version of a route asks for, for one request. */
export interface Demand {
  readonly backend: string;
  /** By name, with the backend's own. */
  readonly plugins: readonly string[];
}

/** An object as a tenant wrote it, or its deletion. */
export interface Version {
  readonly name: string;
  readonly edit: number;
  readonly resourceVersion: number;
  readonly uid: string | undefined;
  readonly generation: number;
  readonly flaw: Flaw | 'deleted' | undefined;
  /** For a route: longest path first. */
  readonly rules: readonly (Demand & { readonly path: string })[];
}

interface RawRule {
  readonly matches: readonly { readonly path: { readonly value: string } }[];
  readonly backendRefs: readonly { readonly name: string }[];
  readonly filters: readonly { readonly extensionRef: { readonly name: string } }[];
}

function listIn({ metadata }: RawObject, annotation: string): string[] {
  return (metadata['annotations'] as Record<string, string> | undefined)?.[annotation]?.split(',') ?? [];
}

interface RouteStatus {
  readonly parents?: readonly {
    readonly conditions: readonly { type: string; status: string; observedGeneration: number }[];
  }[];
}

/** The generation that a route's status calls Programmed. */
export function programmedIn(route: RawObject | undefined): number | undefined {
  const { parents = [] } = (route?.['status'] ?? {}) as RouteStatus;
  const conditions = parents.flatMap((parent) => parent.conditions);
  return conditions.find(({ type, status }) => type === 'Programmed' && status === 'True')?.observedGeneration;
}

export function tagged(tags: readonly string[] | undefined, prefix: string): string | undefined {
  return tags?.find((tag) => tag.startsWith(prefix))?.slice(prefix.length);
}

function rulesOf(route: RawObject): Version['rules'] {
  const { rules = [] } = (route['spec'] ?? {}) as { rules?: readonly RawRule[] };
  const read = rules.map(({ matches, backendRefs, filters }) => {
    const backend = backendRefs[0]?.name ?? '';
    const plugins = [
      ...listIn(route, PLUGINS_ANNOTATION),
      ...filters.map(({ extensionRef }) => extensionRef.name),
      ...(backend === GUARDED_BACKEND.name ? [GUARDED_BACKEND.plugin] : []),
    ];
    return { path: matches[0]?.path.value ?? '/', backend, plugins };
  });
  return read.sort((a, b) => b.path.length - a.path.length);
}

const covers = (prefix: string, path: string): boolean =>
  prefix === '/' || (path.startsWith(prefix) && (path[prefix.length] ?? '/') === '/');

/** Every rule that matches, best first. */
export function rulesFor(version: Version | undefined, path: string): Demand[] {
  return version?.rules.filter((rule) => covers(rule.path, path)) ?? [];
}

export function demandOf(version: Version | undefined, path: string): Demand | undefined {
  return version?.rules.find((rule) => covers(rule.path, path));
}

export const guardsIn = (plugins: readonly string[]): string[] => plugins.filter((name) => PLUGINS[name]?.guard);

/** Every version of the tenants' objects, read from the cluster as it changes. */
export class History {
  readonly #versions = new Map<string, Version[]>();
  /** The resourceVersion at which status first said so, by uid and generation. */
  readonly #programmed = new Map<string | undefined, Map<number, number>>();

  constructor(cluster: MemoryCluster) {
    cluster.onChange((change) => this.#record(change));
  }

  /** Oldest first. */
  of(kind: string, name: string): readonly Version[] {
    return this.#versions.get(`${kind}/${name}`) ?? [];
  }

  /** The version that a Kong entity was made from. */
  behind(kind: string, tags: readonly string[] | undefined): Version | undefined {
    const edit = Number(tagged(tags, 'edit-'));
    return this.of(kind, tagged(tags, 'k8s-name:') ?? '').find((version) => version.edit === edit);
  }

  /** What is wrong with these plugins and their Secrets at present. */
  flawsOf(plugins: readonly string[]): Version['flaw'][] {
    return plugins.flatMap((plugin) => this.#makingUp(plugin).flatMap((all) => all.at(-1)?.flaw ?? []));
  }

  /** Every version of the plugins and Secrets that this version of a route needs. */
  neededBy({ rules }: Version): Version[] {
    return rules.flatMap(({ plugins }) => plugins).flatMap((plugin) => this.#makingUp(plugin).flat());
  }

  /** Whether some object is broken at present in a way that Kong will not name. */
  get hasUnnamedFlaw(): boolean {
    return [...this.#versions.values()].some((versions) => versions.at(-1)?.flaw === 'unnamed');
  }

  /** Whether this version of a route, or anything it needs, has been broken or missing at any time. */
  everUnsound(route: Version): boolean {
    return [route, ...this.neededBy(route)].some(({ flaw }) => flaw !== undefined);
  }

  everProgrammed({ uid }: Version): boolean {
    return this.#programmed.has(uid);
  }

  /** The resourceVersion at which status first vouched for this very version, and for no earlier one of its generation. */
  programmedAt(version: Version): number | undefined {
    const { name, uid, generation } = version;
    const first = this.of('HTTPRoute', name).find((other) => other.uid === uid && other.generation === generation);
    return first === version ? this.#programmed.get(uid)?.get(generation) : undefined;
  }

  /** The versions of a plugin, and of its Secret. */
  #makingUp(plugin: string): (readonly Version[])[] {
    return [this.of('KongPlugin', plugin), this.of('Secret', plugin)];
  }

  #noteStatus(route: RawObject): void {
    const { uid, resourceVersion } = route.metadata;
    const generation = programmedIn(route);
    const known = this.#programmed.get(uid) ?? new Map<number, number>();
    if (generation && !known.has(generation)) this.#programmed.set(uid, known.set(generation, Number(resourceVersion)));
  }

  #record({ type, resource, object }: ObjectChange): void {
    if (resource === 'HTTPRoute') this.#noteStatus(object);
    const tags = listIn(object, TAGS_ANNOTATION);
    if (tags.length === 0) return;
    const { name, uid, resourceVersion, generation } = object.metadata;
    const versions = this.of(resource, name);
    const edit = Number(tagged(tags, 'edit-'));
    const deleted = type === 'DELETED';
    if (!deleted && versions.at(-1)?.edit === edit) return;
    const version: Version = {
      name,
      uid,
      edit: deleted ? -1 : edit,
      resourceVersion: Number(resourceVersion),
      generation: Number(generation),
      flaw: deleted ? 'deleted' : FLAWS.find((flaw) => tags.includes(flawTag(flaw))),
      rules: deleted ? [] : rulesOf(object),
    };
    this.#versions.set(`${resource}/${name}`, [...versions, version]);
  }
}
