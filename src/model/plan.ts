import type { ObjectKey } from './keys.ts';
import type { SealedJson } from './sealed.ts';
import type { Table } from './table.ts';

/** Top-level sections of Kong's declarative format, in the order they are written. */
export const SECTIONS = [
  'services',
  'routes',
  'upstreams',
  'targets',
  'certificates',
  'snis',
  'ca_certificates',
  'consumers',
  'keyauth_credentials',
  'basicauth_credentials',
  'hmacauth_credentials',
  'jwt_secrets',
  'oauth2_credentials',
  'acls',
  'plugins',
  'vaults',
  'licenses',
] as const;

export type Section = (typeof SECTIONS)[number];

export const CREDENTIAL_SECTIONS = SECTIONS.filter((section) => /_(?:credentials|secrets)$/.test(section));

/** The sections that decide where a request goes, and which plugins it meets. */
export const ROUTING_SECTIONS: ReadonlySet<Section> = new Set(['routes', 'services', 'plugins']);

/** Flat layout: references (`service`, `route`, `upstream`, `consumer`, `certificate`) are id strings. */
export interface EntityBody {
  readonly id: string;
  readonly [field: string]: SealedJson | undefined;
}

export interface Entity {
  readonly section: Section;
  readonly body: EntityBody;
  /** Who is blamed when Kong refuses this entity. */
  readonly owner: ObjectKey;
  /** For one that was read back from a node, and so has no owner: the object that its tags name. */
  readonly madeFor?: ObjectKey;
  /** Who is blamed instead when the error is about one of these top-level fields. */
  readonly fieldOwners?: Readonly<Record<string, ObjectKey>>;
  /** The smallest piece of the owner that yields it, such as one match of a route. */
  readonly part?: string;
  /** A plugin that traffic must not get past. */
  readonly guard?: true;
  /** For a credential: the tenant whose it is, unless it counts everywhere. */
  readonly tenant?: string;
}

/** The object that an entity stands for, whether it was compiled or read back from a node. */
export function objectOf({ madeFor, owner }: Entity): string {
  return madeFor ?? owner;
}

/**
 * Entities that come and go together. A route object yields one fragment, with its Kong routes and their plugins, and
 * the services that only it uses. An entity id is in one fragment only.
 */
export interface Fragment {
  readonly key: string;
  readonly entities: readonly Entity[];
  /** Every object whose decided version took effect here: the owners, and any other that shaped an entity. */
  readonly uses: readonly ObjectKey[];
  /** For an upstream's targets: where they come from, so that they can be kept current once no route names it. */
  readonly upstream?: UpstreamBackends;
}

export interface UpstreamBackends {
  readonly name: string;
  readonly backends: readonly {
    readonly service: ObjectKey;
    readonly port: number;
    readonly transport?: 'UDP';
    readonly weight: number;
  }[];
}

/** The key of an upstream's fragment, and of its targets'. */
export function upstreamKey(name: unknown): string {
  return `upstream:${String(name)}`;
}

/** What about a node changes the bytes it is sent. */
export interface Profile {
  readonly id: string;
  readonly flavor: 'expressions' | 'traditional' | 'traditional_compatible';
  /** Whether `pre-function` and `post-function` run the code that they are given. */
  readonly lua: boolean;
  /** That code may not pick an upstream or resolve a name, as `untrusted_lua` is `strict`. */
  readonly strictLua?: true;
  /** It is Kong Enterprise, which takes a licence. */
  readonly enterprise?: true;
  /** The companion plugin runs Lockstep's own filters, with or without `lua`. */
  readonly hasFilters?: true;
  /** It also runs the filters that need Kong's internals, which `Extension` lists. */
  readonly hasExtensions?: true;
  /** The companion plugin applies changes, so the node is never sent a whole configuration. */
  readonly takesDeltas?: true;
  /** Which of `BUILDING_BLOCKS` the node has. */
  readonly plugins: readonly string[];
}

export function runsFilters({ lua, hasFilters }: Profile): boolean {
  return lua || hasFilters === true;
}

/** The plugins that Lockstep itself configures. */
export const BUILDING_BLOCKS = [
  'correlation-id',
  'post-function',
  'pre-function',
  'redirect',
  'request-termination',
  'request-transformer',
  'response-transformer',
] as const;

/** A whole configuration for one profile, less the marker, which is made from the bytes of the rest. */
export interface Plan {
  readonly profile: Profile;
  readonly config: Table<Fragment>;
  /** Upstream targets, under the key of their upstream's fragment. Apart, so that an endpoint change is known as one. */
  readonly targets: Table<Fragment>;
}

/** Without the targets. */
export function entitiesIn(plan: Plan | undefined): Entity[] {
  return plan?.config.flat().flatMap(({ entities }) => entities) ?? [];
}

/** The host of the marker route. No user's route may match it. */
export const MARKER_HOST = 'lockstep.invalid';

/** Under the expressions router the marker has this priority, and every other route a lower one. */
export const MARKER_PRIORITY = 2 ** 31 - 1;
