import type { Failure } from '../../model/failure.ts';
import type { Member, NodeFacts } from '../../model/node.ts';
import type { Note } from '../../model/notes.ts';
import type { NodeAddress, KongError, Rendering } from '../../model/ports/kong.ts';
import type { GatewayView } from '../../model/view.ts';
import type { Offer } from '../config-sync/events.ts';
import { NO_EFFECTS } from '../effects.ts';
import type { Done, Due, Effects, Noted, Stamped } from '../effects.ts';

export interface GatewayInput {
  readonly fleet: string;
  readonly member: Member;
  readonly probeIntervalMs: number;
}

/** What the node has taken, which it may not serve yet. */
export interface Loaded extends Rendering {
  readonly build: string;
  /** Absent until the marker has been looked for. */
  readonly confirmed?: boolean;
}

interface Attempt {
  readonly build: string;
  readonly startedAt: number;
  /** It changes only the targets of what the node has. */
  readonly endpointsOnly: boolean;
  /** Set once it has failed, as it may still land. */
  readonly rendering?: Rendering;
  /** It timed out, and the node's hash has not been steady since. */
  readonly mayLand?: boolean;
}

/** Why a node cannot have the wanted revision, when the fault is the node's. */
export interface Mismatch {
  readonly why: string;
  readonly configId: string;
  /** The snapshots it refused, if it said. */
  readonly snapshots: readonly { readonly key: string; readonly fingerprint: string }[];
}

export interface GatewayContext extends Effects, GatewayInput {
  readonly facts: NodeFacts | undefined;
  /** What the node last reported. Absent when it is empty. */
  readonly hash: string | undefined;
  readonly loaded: Loaded | undefined;
  /** What every worker serves. A trial has `altered` some fragments of that revision. */
  readonly serves:
    | { readonly revision: number; readonly withheld: readonly string[]; readonly altered?: readonly string[] }
    | undefined;
  /** It has served some revision in full since it was last found with something else. */
  readonly complete: boolean;
  /** The wanted revision at which `hash` was last found to be none of ours. */
  readonly foreignAt: number | undefined;
  /** A configuration that this process did not send, once it has been read back. */
  readonly surveyed: { readonly build: string; readonly resendable: boolean } | undefined;

  readonly wanted: number | undefined;
  /** The last wanted revision that the node was found to have. */
  readonly arrivedAt: number | undefined;
  readonly flatten: boolean;
  /** The revision that it has rejected, until rollout offers another. */
  readonly refused: number | undefined;
  /** The last push of endpoints alone that it rejected, which is not sent twice. */
  readonly refusedEndpoints: string | undefined;
  readonly mayPush: boolean;
  readonly leftAlone: boolean;
  readonly differsSince: number | undefined;

  /** The last post. */
  readonly attempt: Attempt | undefined;
  readonly loadMs: number;
  readonly restUntil: number;
  readonly failures: number;
  /** A failed push is logged only after a probe succeeds, so a node that is shutting down logs no failure. */
  readonly untold: Note | undefined;
  readonly steadyProbes: number;
  /** It stands until the node has a whole revision. */
  readonly mismatch: Mismatch | undefined;
  readonly lastError: GatewayView['lastError'];
  /** The first of the probes that have failed in a row. */
  readonly silentSince?: number;
  readonly unconfirmedWhy: string | undefined;

  readonly gate: 'unknown' | 'open' | 'shut' | 'absent';
  readonly gateError: Failure | undefined;
  readonly gateFailures: number;
  /** The gate could not be shut in time, and the push goes ahead without. */
  readonly gateWaived: boolean;
  /** It has not been probed since we may push, or since a delta failed. So what we know of it may be out of date. */
  readonly unprobed: boolean;
}

export type GatewayEvent = Stamped<
  | { type: 'start' }
  | { type: 'member'; member: Member }
  | { type: 'removed' }
  | { type: 'authority'; mayPush: boolean; leftAlone: boolean }
  /** There is room under the cap on concurrent pushes. */
  | { type: 'turn' }
  /** Rollout has had its reports. */
  | { type: 'heard' }
  | ({ type: 'want' } & Offer)
  /** Today's targets may have changed. */
  | { type: 'endpoints' }
  | { type: 'mismatch'; mismatch: Mismatch }
  | Done<'probe' | 'recognise' | 'survey' | 'post' | 'confirm' | 'gate'>
  | Due<'probe' | 'sync' | 'gate'>
>;

export type GatewayReport =
  | Noted
  | { readonly type: 'surveyed' }
  | { readonly type: 'accepted'; readonly revision: number }
  /** It has loaded a step that withholds part of its revision. */
  | { readonly type: 'stepped'; readonly build: string }
  | { readonly type: 'rejected'; readonly build: string; readonly objections: readonly KongError[] };

export function initialContext(input: GatewayInput): GatewayContext {
  return {
    ...NO_EFFECTS,
    ...input,
    facts: undefined,
    hash: undefined,
    loaded: undefined,
    serves: undefined,
    complete: false,
    foreignAt: undefined,
    surveyed: undefined,
    wanted: undefined,
    arrivedAt: undefined,
    flatten: true,
    refused: undefined,
    refusedEndpoints: undefined,
    mayPush: false,
    leftAlone: false,
    differsSince: undefined,
    attempt: undefined,
    loadMs: 0,
    restUntil: 0,
    failures: 0,
    untold: undefined,
    steadyProbes: 0,
    mismatch: undefined,
    lastError: undefined,
    unconfirmedWhy: undefined,
    gate: input.member.pod ? 'unknown' : 'absent',
    gateError: undefined,
    gateFailures: 0,
    gateWaived: false,
    unprobed: false,
  };
}

export function addressOf({ member: { url, serverName, tenant } }: GatewayContext): NodeAddress {
  return { url, ...(serverName && { serverName }), ...(tenant && { tenant }) };
}

export function subjectOf({ fleet, member }: GatewayContext): { fleet: string; gateway: string; url: string } {
  return { fleet, gateway: member.name, url: member.url };
}
