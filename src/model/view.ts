import type { Order } from './brake.ts';
import type { ObjectKey } from './keys.ts';
import type { Weakness } from './notes.ts';
import type { Hold } from './verdict.ts';

export interface ReadinessCheck {
  readonly name: string;
  readonly ok: boolean;
  /** Why not. It may quote the API server, so it is for `?verbose` only. */
  readonly detail?: string;
}

export interface WatchView {
  readonly id: string;
  readonly state: string;
  /** It has been listed, or found not to be installed. */
  readonly loaded: boolean;
  /** Since when changes may have been missed. */
  readonly staleSince?: number;
  readonly lastHeardAt?: number;
  readonly error?: string;
}

export interface GatewayView {
  readonly id: string;
  readonly name: string;
  readonly url: string;
  readonly state: 'discovered' | 'pending' | 'ready' | 'terminating';
  /** The state inside `ready`. */
  readonly activity?: string;
  readonly version?: string;
  readonly flavor?: string;
  readonly takesDeltas: boolean;
  readonly gate: string;
  /** Why its readiness gate cannot be set. */
  readonly gateError?: string;
  /** Services send it traffic. Always true for a fixed node. */
  readonly podReady: boolean;
  /** Its pod is Ready, or is about to be. */
  readonly takesTraffic: boolean;
  /** Since when its Admin API has not answered, unless it may still be starting. */
  readonly downSince?: number;
  /** An annotation on its pod says not to push to it. */
  readonly leftAlone: boolean;
  /** It waits its turn under the cap on concurrent pushes. */
  readonly queued: boolean;
  readonly wantedRevision?: number;
  /** The build that the wanted revision comes to for this node, whose plan gives the wanted hash. */
  readonly wantedBuild?: string;
  readonly runningRevision?: number;
  /** It has only part of `runningRevision`: a step of a staged push, or not on every worker yet. */
  readonly partial: boolean;
  readonly runningHash?: string;
  /** False if the marker could not be read, and after a wait we assumed that it serves. */
  readonly confirmed: boolean;
  /** Since when it has not served the wanted revision. */
  readonly differsSince?: number;
  readonly lastError?: { readonly kind: 'rejection' | 'transport'; readonly message: string; readonly at: number };
}

export interface PauseView {
  readonly reason: string;
  readonly since: number;
  readonly heldEdits: readonly ObjectKey[];
  /** Oldest first. The first has `reason`. */
  readonly orders: readonly Order[];
}

export interface FleetView {
  readonly name: string;
  /** `namespace/name` of the Gateway that it is dedicated to. Absent for the shared fleet. */
  readonly gateway?: string;
  readonly compiling: string;
  readonly isolating: string;
  readonly reporting: string;
  readonly revision?: number;
  /** Why no edit is being pushed. */
  readonly pushesHeld?: string;
  readonly gateways: readonly GatewayView[];
  readonly holds: readonly (Hold & { readonly since: number })[];
  readonly statusBacklog: number;
}

export interface LeadershipView {
  readonly state: string;
  /** This replica's name. */
  readonly identity: string;
  readonly leading: boolean;
  /** Whom the Lease named when it was last read, though it may have run out. */
  readonly holder?: string;
  /** The replica that leads now, if this one knows of any. */
  readonly leader?: string;
  /** Why calls about the Lease fail. */
  readonly error?: string;
}

/** The core as the probes, metrics and inspector see it. Plain JSON. */
export interface CoreView {
  readonly at: number;
  readonly leadership: LeadershipView;
  readonly readiness: readonly ReadinessCheck[];
  readonly watches: readonly WatchView[];
  readonly weaknesses: readonly Weakness[];
  /** Present while the installation is paused. */
  readonly pause?: PauseView;
  /** Whether this replica has changes in its history that it is about to save. */
  readonly savingHistory: boolean;
  /** The shared fleet comes first. */
  readonly fleets: readonly FleetView[];
}
