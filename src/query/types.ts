import type { ObjectKey } from '../model/keys.ts';
import type { TracedPlugin } from '../model/trace.ts';
import type { Condition } from '../model/verdict.ts';
import type { ShownEntity } from './plans.ts';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'idle';

/** How a fleet or the installation is doing, in one line. */
export interface Health {
  readonly tone: Tone;
  readonly text: string;
}

/** A known reason for which some or all of a route's requests fail. */
export interface RouteFailure {
  /** The cause, and what callers get. */
  readonly text: string;
  readonly fix?: string;
}

/**
 * What fallback has made of an object.
 * - `serving`: not held back itself. `retained`: its last accepted version serves.
 * - `closed`: it fails closed. `dropped`: nothing of it is in the configuration. `missing`: there is no such object.
 * - `paused`: an edit to it waits for the end of a pause.
 */
export type ObjectState = 'serving' | 'retained' | 'closed' | 'dropped' | 'missing' | 'paused';

/** The state of an object, taking into account how far the gateways have come. */
export type Standing =
  | 'serving'
  /** As written, and on its way to the gateways. */
  | 'pending'
  /** Nothing holds it back, yet requests to it fail. */
  | 'failing'
  | 'retained'
  | 'closed'
  | 'waiting'
  /** It is ours, and its conditions say why it is not served. */
  | 'refused'
  /** It yields no Kong entity of its own, but is in use. */
  | 'in-use'
  /** It is not ours, or nothing of ours refers to it. */
  | 'unused'
  | 'unknown'
  | 'loading';

/** One link of the chain from cause to effect. It has a time and a step while the history still has them. */
export interface Link {
  readonly text: string;
  readonly at?: number;
  readonly seq?: number;
}

export interface ShownCondition extends Condition {
  /** The listener or parent that it is about. */
  readonly scope?: string;
}

export interface Dependency {
  readonly key: ObjectKey;
  /** The object that needs it, where that is not the one explained. */
  readonly via?: ObjectKey;
  readonly state: 'present' | 'missing' | 'retained' | 'closed' | 'waiting';
}

export interface NodeStanding {
  readonly name: string;
  readonly state: string;
  readonly takesTraffic: boolean;
  readonly revision?: number;
  /** `unknown`: it runs no revision that this replica can name. */
  readonly serves: 'current' | 'earlier' | 'closed' | 'nothing' | 'unknown';
  readonly generation?: number;
}

/** Plain JSON. */
export interface Explanation {
  readonly key: ObjectKey;
  readonly at: number;
  readonly standing: Standing;
  readonly verdict: string;
  /** For a route: each known reason for which requests to it fail. */
  readonly failures: readonly string[];
  readonly generation?: number;
  /** Present when this replica does not lead. */
  readonly standby?: { readonly leader?: string; readonly text: string };
  readonly chain: readonly Link[];
  readonly fixes: readonly string[];
  /** For a route: every plugin that runs on some rule of it, in order. */
  readonly plugins: readonly TracedPlugin[];
  readonly conditions: readonly ShownCondition[];
  /** In the newest revision, with the upstreams and targets that its services use. */
  readonly entities: readonly ShownEntity[];
  readonly dependsOn: readonly Dependency[];
  /** The objects that are held back because of it. */
  readonly holdsBack: readonly ObjectKey[];
  readonly nodes: readonly NodeStanding[];
}
