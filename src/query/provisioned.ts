// Where the pods of a provisioned Gateway are not those that it asks for.
import type { Core } from '../machines/core.ts';
import type { Fleet } from '../machines/fleet.ts';
import { dedicatedGateway } from '../model/fleets.ts';
import { describeKey, type ObjectKey } from '../model/keys.ts';
import type { Condition } from '../model/verdict.ts';

export interface MissingPods {
  /** They went with their Gateway, and nothing that a rollback serves can own new ones. */
  readonly forGood: boolean;
  readonly text: string;
}

function conditionsOf({ compiler }: Fleet, gateway: ObjectKey): readonly Condition[] {
  const { status } = compiler.finding(gateway).verdict ?? {};
  return status?.shape === 'gateway' ? status.conditions : [];
}

/** Why the fleet's pods and Services cannot be made or updated. Those that it has go on serving. */
export function provisioningFailure(fleet: Fleet): { key: ObjectKey; text: string } | undefined {
  const key = dedicatedGateway(fleet.settings);
  const conditions = key ? conditionsOf(fleet, key) : [];
  const failure = conditions.find(({ reason }) => reason === 'InvalidParameters' || reason === 'NoResources');
  return key && failure && { key, text: failure.message };
}

/**
 * The provisioned Gateways that the orders hold at a version for which no pods run. Pods are not configuration, so
 * they follow a rollback later, or not at all.
 */
export function missingPods({ fleets, brake: { edits } }: Core): MissingPods[] {
  return fleets.flatMap((fleet): MissingPods | [] => {
    const key = dedicatedGateway(fleet.settings);
    if (!key || !edits.has(key) || !fleet.compiler.translation.provisions.get(key)?.wanted) return [];
    const { served, latest } = edits.of(key);
    if (served?.uid !== latest?.uid)
      return { forGood: true, text: `${describeKey(key)} was deleted with its pods: apply it again, and resume it` };
    const waiting = conditionsOf(fleet, key).find(({ type }) => type === 'Programmed');
    return waiting ? { forGood: false, text: `${describeKey(key)} does not serve it all yet: ${waiting.message}` } : [];
  });
}
