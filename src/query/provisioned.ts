// Pods are not configuration, so those of a provisioned Gateway follow a rollback later, or not at all.
import type { Core } from '../machines/core.ts';
import { describeKey, objectKey } from '../model/keys.ts';

export interface MissingPods {
  /** They went with their Gateway, and nothing that a rollback serves can own new ones. */
  readonly forGood: boolean;
  readonly text: string;
}

/** The provisioned Gateways that the orders hold at a version for which no pods run. */
export function missingPods({ fleets, brake: { edits } }: Core): MissingPods[] {
  return fleets.flatMap(({ settings: { dedicated }, compiler }): MissingPods | [] => {
    const key = dedicated && objectKey('Gateway', dedicated.namespace, dedicated.name);
    if (!key || !edits.has(key) || !compiler.translation.provisions.get(key)?.wanted) return [];
    const { served, latest } = edits.of(key);
    if (served?.uid !== latest?.uid)
      return { forGood: true, text: `${describeKey(key)} was deleted with its pods: apply it again, and resume it` };
    const { status } = compiler.finding(key).verdict ?? {};
    const waiting = status?.shape === 'gateway' && status.conditions.find(({ type }) => type === 'Programmed');
    return waiting ? { forGood: false, text: `${describeKey(key)} does not serve it all yet: ${waiting.message}` } : [];
  });
}
