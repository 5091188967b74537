import type { SnapshotFrom } from 'xstate';
import type { NodeProgress } from '../../model/verdict.ts';
import type { GatewayView } from '../../model/view.ts';
import type { Revisions } from '../revisions.ts';
import type { GatewayMachine } from './machine.ts';
import { PROBES_BEFORE_WORRY } from './policy.ts';

// What the rest of the core reads from a gateway actor.

export type GatewaySnapshot = SnapshotFrom<GatewayMachine>;

const TROUBLES: Readonly<Record<string, string>> = {
  backoff: 'pushes to it are failing',
  uncertain: 'pushes to it are failing',
  incompatible: 'it refuses the configuration',
};

/** The name of the active child of a state value. */
export function activeName(value: unknown): string {
  return typeof value === 'string' ? value : (Object.keys(value as object)[0] ?? '');
}

export function lifecycleOf({ value }: GatewaySnapshot): GatewayView['state'] {
  return value === 'gone' ? 'terminating' : (activeName(value) as GatewayView['state']);
}

export function activityOf({ value }: GatewaySnapshot): string | undefined {
  return typeof value === 'object' && 'ready' in value ? activeName(value.ready.sync) : undefined;
}

/**
 * We hear late that a pod is Ready. So that status never gets ahead of it, a node counts from its first confirmation,
 * and still after a drift, which leaves its gate open.
 */
export function takesTraffic(snapshot: GatewaySnapshot): boolean {
  const { member, serves, gate, hash } = snapshot.context;
  const state = lifecycleOf(snapshot);
  const mayBeReady = serves !== undefined || (gate === 'open' && hash !== undefined);
  return state !== 'terminating' && (member.serving || (state === 'ready' && mayBeReady));
}

/** It has a configuration and is not incompatible with the fleet's, or is a Ready pod that has yet to tell us. */
export function isEstablished(snapshot: GatewaySnapshot): boolean {
  const { member, hash, mismatch } = snapshot.context;
  const state = lifecycleOf(snapshot);
  if (state === 'ready') return hash !== undefined && !mismatch;
  return state !== 'terminating' && member.pod !== undefined && member.serving;
}

function troubleOf(snapshot: GatewaySnapshot): string | undefined {
  const { leftAlone, lastError } = snapshot.context;
  if (leftAlone) return 'an annotation on its pod says to leave it alone';
  if (lifecycleOf(snapshot) === 'pending' && lastError) return 'its Admin API does not answer';
  return TROUBLES[activityOf(snapshot) ?? ''];
}

export function progressOf(snapshot: GatewaySnapshot): NodeProgress {
  const { member, serves } = snapshot.context;
  return {
    name: member.name,
    revision: serves?.revision,
    withheld: [...(serves?.withheld ?? []), ...(serves?.altered ?? [])],
    trouble: troubleOf(snapshot),
  };
}

/** A pod that has never answered, and is not Ready, gets time to start. */
function downSinceOf(snapshot: GatewaySnapshot): number | undefined {
  const { member, facts, failures, silentSince } = snapshot.context;
  const hasStarted = facts !== undefined || member.serving || failures >= PROBES_BEFORE_WORRY;
  return lifecycleOf(snapshot) === 'pending' && hasStarted ? silentSince : undefined;
}

/** A conflict is retried at once, and a pod that is not found is on its way out. */
function gateErrorOf({ context: { gateError } }: GatewaySnapshot): string | undefined {
  return gateError && !['conflict', 'not-found'].includes(gateError.reason) ? gateError.message : undefined;
}

export function viewOf(snapshot: GatewaySnapshot, revisions: Revisions): GatewayView {
  const { member, facts, wanted, loaded, serves, hash, gate, differsSince, lastError } = snapshot.context;
  const activity = activityOf(snapshot);
  const gateError = gateErrorOf(snapshot);
  const runningRevision =
    activity === 'serving' ? wanted : (serves?.revision ?? revisions.build(loaded?.build)?.revision);
  const isOnItsWay = activity !== undefined && activity !== 'serving' && runningRevision !== undefined;
  return {
    id: member.id,
    name: member.name,
    url: member.url,
    state: lifecycleOf(snapshot),
    activity,
    version: facts?.version,
    flavor: facts?.profile.flavor,
    takesDeltas: facts?.profile.takesDeltas === true,
    gate,
    gateError,
    podReady: member.serving,
    takesTraffic: takesTraffic(snapshot) && (member.serving || gateError === undefined),
    downSince: downSinceOf(snapshot),
    leftAlone: snapshot.context.leftAlone,
    queued: snapshot.hasTag('queued'),
    wantedRevision: wanted,
    wantedBuild: revisions.whole(wanted, facts?.profile.id)?.id,
    runningRevision,
    partial: isOnItsWay && (runningRevision === wanted || serves?.withheld.length !== 0),
    runningHash: hash,
    confirmed: loaded?.confirmed !== false,
    differsSince,
    lastError,
  };
}
