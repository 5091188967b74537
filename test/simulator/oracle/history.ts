import type { RawObject } from '../../../src/model/ports/cluster.ts';
import type { ObjectChange } from '../../../src/sandbox/cluster/index.ts';
import { FLAWS, flawTag, METHODS_ANNOTATION, PLUGINS_ANNOTATION, TAGS_ANNOTATION, type Flaw } from '../manifests.ts';
import type { Scene } from '../scene.ts';
import { listIn, matchesOf, spellMatch, type Match } from './matches.ts';

/** An object as a tenant wrote it, or its deletion. */
export interface Version {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** Of the three above. */
  readonly key: string;
  readonly edit: number;
  readonly at: number;
  readonly resourceVersion: number;
  readonly uid: string | undefined;
  readonly created: string;
  readonly generation: number;
  readonly flaw: Flaw | 'malformed' | 'deleted' | undefined;
  /** Those that its annotation names. */
  readonly plugins: readonly string[];
  readonly matches: readonly Match[];
  readonly previous: Version | undefined;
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

export const keyOf = (kind: string, namespace: string | undefined, name: string): string =>
  `${kind} ${namespace ? `${namespace}/` : ''}${name}`;

/** The version and those before it, newest first. */
export function lineage(version: Version | undefined): Version[] {
  return version ? [version, ...lineage(version.previous)] : [];
}

export function spellVersion({ key, edit, flaw, plugins, matches }: Version): string {
  if (flaw === 'deleted') return `${key} is deleted`;
  const content = matches.length > 0 ? matches.map(spellMatch) : plugins.map((name) => `+${name}`);
  return `${key}@${edit}${flaw ? `, broken (${flaw})` : ''}${content.length > 0 ? `: ${content.join(', ')}` : ''}`;
}

/** Every version of the tenants' objects, read from the cluster as it changes. */
export class History {
  /** Oldest first. */
  readonly versions: Version[] = [];
  /** The versions that a rollback held and that have not been Programmed since, each with the edit served in its place. */
  readonly rolledBack = new Map<Version, number>();
  readonly #latest = new Map<string, Version>();
  readonly #behind = new WeakMap<object, Version | undefined>();
  /** The resourceVersion at which status first said so, by uid and generation. */
  readonly #programmed = new Map<string | undefined, Map<number, number>>();
  readonly #scene: Scene;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  latest(key: string): Version | undefined {
    return this.#latest.get(key);
  }

  /** The version that a Kong entity was made from. */
  behind({ tags }: { readonly tags?: readonly string[] }): Version | undefined {
    if (!tags || this.#behind.has(tags)) return tags && this.#behind.get(tags);
    const key = keyOf(tagged(tags, 'k8s-kind:') ?? '', tagged(tags, 'k8s-namespace:'), tagged(tags, 'k8s-name:') ?? '');
    const edit = Number(tagged(tags, 'edit-'));
    const version = lineage(this.latest(key)).find((each) => each.edit === edit);
    this.#behind.set(tags, version);
    return version;
  }

  /** The resourceVersion at which status first vouched for this very version, and for no earlier one of its generation. */
  programmedAt({ uid, generation, previous }: Version): number | undefined {
    const first = previous?.uid !== uid || previous?.generation !== generation;
    return first ? this.#programmed.get(uid)?.get(generation) : undefined;
  }

  record({ type, resource, object }: ObjectChange): void {
    if (resource === 'HTTPRoute') this.#noteStatus(object);
    const tags = listIn(object, TAGS_ANNOTATION);
    if (tags.length === 0) return;
    const { namespace = '', name, uid, resourceVersion, generation, creationTimestamp } = object.metadata;
    const key = keyOf(resource, namespace, name);
    const previous = this.latest(key);
    const edit = Number(tagged(tags, 'edit-'));
    const deleted = type === 'DELETED';
    if (!deleted && previous?.edit === edit) return;
    const malformed = listIn(object, METHODS_ANNOTATION).some((method) => method.includes(' '));
    const flaw = FLAWS.find((each) => tags.includes(flawTag(each))) ?? (malformed ? 'malformed' : undefined);
    const version: Version = {
      kind: resource,
      namespace,
      name,
      key,
      uid,
      previous,
      edit: deleted ? -1 : edit,
      at: this.#scene.clock.now(),
      created: String(creationTimestamp),
      resourceVersion: Number(resourceVersion),
      generation: Number(generation),
      flaw: deleted ? 'deleted' : flaw,
      plugins: deleted ? [] : listIn(object, PLUGINS_ANNOTATION),
      matches: deleted ? [] : matchesOf(object),
    };
    this.versions.push(version);
    this.#latest.set(key, version);
    if (version.edit !== 0) this.#scene.tell('tenant', () => spellVersion(version));
  }

  #noteStatus(route: RawObject): void {
    const { uid, resourceVersion } = route.metadata;
    const generation = programmedIn(route);
    for (const held of this.rolledBack.keys())
      if (held.uid === uid && held.generation === generation) this.rolledBack.delete(held);
    const known = this.#programmed.get(uid) ?? new Map<number, number>();
    if (generation && !known.has(generation)) this.#programmed.set(uid, known.set(generation, Number(resourceVersion)));
  }
}
