import type { Failure, Outcome } from '../failure.ts';
import type { Member, NodeFacts } from '../node.ts';
import type { Entity, Plan, Section } from '../plan.ts';

export type NodeAddress = Pick<Member, 'url' | 'serverName' | 'tenant'>;

/** Facts about the bytes of a plan, with its secrets filled in. */
export interface Rendering {
  /** What a node reports as `configuration_hash` once it has taken the plan. */
  readonly hash: string;
  /** What the marker route answers. */
  readonly marker: string;
  readonly bytes: number;
}

/** One error from Kong, with every secret taken out of its text. */
export interface KongError {
  /** Absent when the reply does not say, for certain, which entity it means. */
  readonly entity?: { readonly section: Section; readonly id: string };
  readonly field?: string;
  readonly message: string;
}

export type PostResult = { readonly rendering: Rendering } &
  /** With `serving`, every worker has switched to it, so there is no need to look for the marker. */
  (
    | { readonly ok: true; readonly verdict: 'loaded' | 'unchanged'; readonly serving?: true }
    /** A verdict on content: a 400, or the 500 that Kong gives for some configurations while otherwise healthy. */
    | {
        readonly ok: true;
        readonly verdict: 'rejected';
        readonly status: number;
        readonly objections: readonly KongError[];
      }
    | Failure
  );

export interface DeltaOptions {
  /** What the node was last known to have. Without it, the node is asked. */
  readonly base?: { readonly plan: Plan; readonly hash: string };
  /** The rest of the plan was only read back from the node, and must be left as it is there. */
  readonly targetsOnly?: true;
}

export interface ConfirmOptions {
  readonly marker: string;
  readonly node: Pick<NodeFacts, 'workers' | 'listeners' | 'profile'>;
  /** If the marker cannot be read at all, how long to wait before assuming that the node serves. Journals store this name. */
  readonly assumeServingMs: number;
  /** How long to go on while the proxy answers, but not yet with this marker from every worker. */
  readonly patienceMs: number;
}

export type Confirmation = { readonly confirmed: true } | { readonly confirmed: false; readonly why: string };

/** An entity as the Admin API lists it, secrets included. */
export type KongEntity = Readonly<Record<string, unknown>>;

/** Some of what a node has, by section. */
export type Listing = { readonly [S in Section]?: readonly KongEntity[] };

/** Kong's Admin API, and the marker on its proxy port. Each call is one attempt under a deadline. */
export interface KongPort {
  /** `hash` is absent for a node with no configuration. */
  status(node: NodeAddress, signal: AbortSignal): Promise<Outcome<{ readonly hash?: string }>>;
  describe(node: NodeAddress, signal: AbortSignal): Promise<Outcome<{ readonly facts: NodeFacts }>>;
  /** For the tenants' nodes with this server name, in place of the installation's certificates. All are PEM. */
  useTls(serverName: string, tls: Readonly<Record<'ca' | 'cert' | 'key', string>> | undefined): void;
  render(plan: Plan): Rendering;
  post(node: NodeAddress, plan: Plan, options: { readonly flatten: boolean }, signal: AbortSignal): Promise<PostResult>;
  /** Sends the companion plugin what the node lacks of the plan. It fails as `conflict` if the node has another base. */
  delta(node: NodeAddress, plan: Plan, options: DeltaOptions, signal: AbortSignal): Promise<PostResult>;
  confirm(node: NodeAddress, options: ConfirmOptions, signal: AbortSignal): Promise<Confirmation>;
  /** Checks routes and plugins against the node's schemas, changing nothing there. */
  vet(
    node: NodeAddress,
    entities: readonly Entity[],
    signal: AbortSignal,
    options?: { blameCrashes?: boolean },
  ): Promise<Outcome<{ readonly objections: readonly KongError[] }>>;
  /**
   * Reads back a node's routes, services, plugins, upstreams and consumers, and of each credential only its `consumer`.
   * Targets and the certificates that services name come only for ids that are not `known`. The marker's entities are
   * left out, and its text is given instead.
   */
  survey(
    node: NodeAddress,
    known: ReadonlySet<string>,
    signal: AbortSignal,
  ): Promise<Outcome<{ readonly listing: Listing; readonly marker?: string }>>;
  close(): void;
}
