import type { Kind } from './kinds.ts';
import type { Member } from './node.ts';
import type { TranslationSettings } from './translation.ts';

export interface CompileSettings extends TranslationSettings {
  readonly fallback: 'retain' | 'exclude';
  readonly settleMs: number;
}

/** On every object that Lockstep keeps. */
export const OWN_LABELS = { 'app.kubernetes.io/managed-by': 'lockstep' };
export const FIELD_MANAGER = 'lockstep';

/** Of a ConfigMap and a Secret that Lockstep keeps. */
export interface Place {
  readonly namespace: string;
  readonly name: string;
}

export interface Discovery {
  readonly namespace: string;
  readonly name: string;
  readonly portNames: readonly string[];
  /** `name` is then a Gateway's, and every Service that is labelled with it counts. */
  readonly byGatewayLabel?: true;
}

export interface ElectionSettings {
  readonly namespace: string;
  readonly name: string;
  readonly leaseMs: number;
  readonly renewDeadlineMs: number;
  readonly retryMs: number;
}

/** Everything, apart from its inputs, that the core's decisions depend on. Plain data, with no secret in it. */
export interface Settings extends CompileSettings {
  /** Names this replica in the Lease. */
  readonly identity: string;
  readonly kinds: readonly Kind[];
  /** All namespaces when empty. */
  readonly namespaces: readonly string[];
  readonly secretLabelSelector?: string;
  readonly configMapLabelSelector?: string;
  /** With discovery only the leader pushes. With fixed nodes every replica does. */
  readonly fleet: { readonly discovery: Discovery } | { readonly fixed: readonly Member[] };
  /** Without it, this replica always leads. */
  readonly election?: ElectionSettings;
  /** Names the ConfigMap and the Secret. Without it, fallback remembers only until the process ends. */
  readonly ledger?: Place;
  /** Names the ConfigMap with the operators' orders, and the first Secret of the history. */
  readonly brake?: Place;
  /** By which a dedicated fleet's Services name the Admin API, most preferred first. */
  readonly adminPortNames?: readonly string[];
  /** The most nodes of a fleet that may reload at once while they take traffic. No limit when absent. */
  readonly maxConcurrentPushes?: number;
  readonly probeIntervalMs: number;
  /** The most entities to vet before a push. 0 turns vetting off. */
  readonly vetLimit: number;
  readonly updateStatus: boolean;
  readonly emitEvents: boolean;
  /** The controller's own pod, which Events about pushes are recorded on. */
  readonly pod?: { readonly namespace: string; readonly name: string };
}
