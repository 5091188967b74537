import type { ObjectKey } from './keys.ts';
import type { ClusterObject } from './objects/index.ts';

/** On the brake's ConfigMap it pauses the installation, and on a gateway's pod it has that pod left alone. */
export const PAUSED_ANNOTATION = 'lockstep.internal/paused';

/** Of the brake's ConfigMap and Secret, which lie beside the Lease. */
export const brakeName = (electionId: string): string => `${electionId}-brake`;

/** The text of the annotation, unless it says no. */
export function pausedBecause(annotations: unknown): string | undefined {
  const value: unknown = (annotations as Record<string, unknown> | null | undefined)?.[PAUSED_ANNOTATION];
  return typeof value === 'string' && !/^(false|)$/i.test(value.trim()) ? value : undefined;
}

export interface Original {
  readonly key: ObjectKey;
  /** Absent for an object that was created during the pause. */
  readonly object?: ClusterObject;
}

/** What a replica that starts during a pause needs in order to hold the same edits. */
export interface SavedPause {
  /** Tells this pause from an earlier one. */
  readonly reason: string;
  /** The edited objects, as they were when the pause began. */
  readonly originals: readonly Original[];
}
