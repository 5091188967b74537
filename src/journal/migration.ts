import type { Snapshot } from 'xstate';
import type { ActorState } from '../machines/actor-runner.ts';
import type { HeldEdit } from '../machines/brake/held-edits.ts';
import { History } from '../machines/brake/history.ts';
import type { CompileSnapshot } from '../machines/compile/state.ts';
import type { Checkpoint } from '../machines/core.ts';
import { NO_EFFECTS } from '../machines/effects.ts';
import type { Effects } from '../machines/effects.ts';
import type { FleetState } from '../machines/fleet.ts';
import type { GatewayContext, Mismatch } from '../machines/gateway/context.ts';
import { contentIdsOf } from '../machines/revisions.ts';
import type { RevisionsState } from '../machines/revisions.ts';
import { initialContext } from '../machines/rollout/context.ts';
import type { RolloutContext } from '../machines/rollout/context.ts';
import { pauseOfAll } from '../model/brake.ts';
import type { Quarantined } from '../model/ledger.ts';
import type { Member } from '../model/node.ts';
import type { ObjectSnapshot } from '../model/overlay.ts';
import type { WatchSpec } from '../model/requests.ts';
import type { InEffect, Revision } from '../model/revision.ts';
import { EMPTY_TABLE } from '../model/table.ts';
import type { Table } from '../model/table.ts';
import type { NodeProgress } from '../model/verdict.ts';

// Brings up to date the checkpoints of releases in which config sync was one actor.

interface OldActor<C = object> {
  readonly snapshot: Snapshot<unknown> & { readonly context: C };
  readonly fired: Effects['deadlines'];
}

interface OldSync extends Pick<RolloutContext, 'fleet' | 'wanted' | 'accepted' | 'acceptedInFull' | 'superseded'> {
  readonly deadlines: Effects['deadlines'];
  readonly pushesHeld: string | undefined;
}

type OldRows = Table<Omit<InEffect, 'snapshot'> & { readonly edition: ObjectSnapshot }>;

interface OldRevisions extends Pick<RevisionsState, 'builds' | 'latest'> {
  readonly revisions: readonly (Pick<Revision, 'number' | 'at' | 'fallback' | 'plans'> & { editions: OldRows })[];
  readonly latestInFull: number;
}

interface OldGateway extends Pick<GatewayContext, 'wanted' | 'lastError'> {
  readonly mismatch: { readonly why: string; readonly editions: Mismatch['snapshots'] } | undefined;
}

interface OldFleet extends Pick<FleetState, 'reporter' | 'secrets' | 'authority' | 'leftAlone'> {
  readonly bench: Pick<CompileSnapshot, 'objects' | 'fleet' | 'quarantine' | 'settling'> &
    Pick<CompileSnapshot['saved'], 'globals' | 'signatures'> & {
      readonly shared: readonly Quarantined[];
      readonly accepted: OldRows;
      readonly revisions: OldRevisions;
    };
  readonly sync: OldActor<OldSync>;
  readonly nodes: readonly { readonly member: Member; readonly host: OldActor<OldGateway> }[];
  readonly progress: readonly NodeProgress[];
  readonly promised: number;
}

interface OldCheckpoint extends Pick<Checkpoint, 'at' | 'toldWeaknesses' | 'stopping'> {
  readonly board: Checkpoint['dispatcher'];
  readonly leadership: OldActor;
  readonly watches: Pick<Checkpoint['watches'], 'heardAt'> & { hosts: readonly { spec: WatchSpec; host: OldActor }[] };
  readonly brake: {
    readonly edits: readonly (Omit<HeldEdit, 'served'> & { readonly original: HeldEdit['served'] })[];
    readonly host: OldActor<{ readonly reason: string | undefined }>;
  };
  readonly fleets: Omit<Checkpoint['fleets'], 'fleets'> & {
    readonly fleets: readonly (Pick<Checkpoint['fleets']['fleets'][number], 'gateway'> & { state: OldFleet })[];
  };
}

function rowsOf(table: OldRows): Table<InEffect> {
  return table.map((shard) => shard.map(({ edition, ...row }) => ({ ...row, snapshot: edition })));
}

function actorOf(name: string, { snapshot, fired }: OldActor): ActorState {
  return { snapshot, fired: { [name]: fired } };
}

function gatewayOf({ snapshot, fired }: OldActor<OldGateway>): OldActor {
  const { wanted, lastError, mismatch: old } = snapshot.context;
  const mismatch = old && { why: old.why, configId: '', snapshots: old.editions };
  const refused = !old && lastError?.kind === 'rejection' ? wanted : undefined;
  return { snapshot: { ...snapshot, context: { ...snapshot.context, mismatch, refused, gateFailures: 0 } }, fired };
}

function snapshotOf(value: unknown, context: object, children = {}): Snapshot<unknown> {
  const snapshot = { status: 'active', value, context: { ...NO_EFFECTS, ...context }, children, historyValue: {} };
  return snapshot as unknown as Snapshot<unknown>;
}

/** A checkpoint was taken only between compilations and searches, so each child starts at rest. */
function syncOf({ sync, authority: { leading }, promised }: OldFleet): ActorState {
  const { fleet, wanted, accepted, acceptedInFull, superseded, pushesHeld: blocker, deadlines } = sync.snapshot.context;
  const { alarm } = deadlines;
  const snapshots = {
    compile: snapshotOf('idle', { fleet, leading, loaded: true, deadlines: alarm ? { alarm } : {} }),
    rollout: snapshotOf(
      {
        intake: 'idle',
        edits: blocker ? { blocked: blocker.startsWith('Kong refuses') ? 'noCulprit' : 'globalGuard' } : 'flowing',
      },
      { ...initialContext(fleet), wanted, accepted, acceptedInFull, superseded, promised, blocker },
    ),
    reporting: snapshotOf(leading ? { writing: { status: 'flowing', ledger: 'saved' } } : 'standby', {
      fleet,
      unvetted: [],
      unsaved: [],
      flavorsKnown: true,
      ledgerFailures: 0,
    }),
  };
  const children = Object.entries(snapshots).map(([src, snapshot]) => [src, { src, snapshot }] as const);
  return { snapshot: snapshotOf(leading ? 'leading' : 'standby', { fleet }, Object.fromEntries(children)), fired: {} };
}

function fleetOf(old: OldFleet): FleetState {
  const { revisions, globals, signatures, shared, ...compile } = old.bench;
  const { fleet, accepted } = old.sync.snapshot.context;
  return {
    ...old,
    revisions: {
      ...revisions,
      desired: revisions.latestInFull,
      revisions: revisions.revisions.map(({ editions, ...rest }) => ({
        ...rest,
        ...contentIdsOf(rest),
        snapshots: rowsOf(editions),
        endpoints: EMPTY_TABLE,
      })),
    },
    compile: {
      ...compile,
      accepted: rowsOf(compile.accepted),
      acceptedRevisions: accepted === undefined ? [] : [accepted],
      retired: [],
      localAddresses: [],
      saved: { globals, signatures, leaders: shared, wereGlobal: globals ?? [], retained: [] },
    },
    sync: syncOf(old),
    nodes: old.nodes.map(({ member, host }) => ({
      member,
      actor: actorOf(`${fleet}/gateway/${member.id}`, gatewayOf(host)),
    })),
    names: { next: [], inFlight: [], unanswered: [] },
    progress: { progress: old.progress, describing: false },
  };
}

/** The brake had one reason, and no history. */
function brakeOf({ host: { snapshot }, edits }: OldCheckpoint['brake']): Checkpoint['brake'] {
  const { reason, ...context } = snapshot.context;
  const value = { loaded: { edits: reason === undefined ? 'flowing' : 'paused', history: 'following' } };
  const orders = reason === undefined ? [] : [pauseOfAll(reason)];
  return {
    actor: {
      snapshot: snapshotOf(value, { ...context, ...NO_EFFECTS, place: undefined, orders, unsaved: {}, failures: 0 }),
      fired: {},
    },
    edits: edits.map(({ original: served, ...edit }) => ({ ...edit, served })),
    history: new History().save(),
    recorder: { unserved: [], progress: '' },
    rewound: false,
  };
}

export function migrated(checkpoint: Checkpoint | OldCheckpoint): Checkpoint {
  if (!('board' in checkpoint)) return checkpoint;
  const { board, leadership, watches, brake, fleets } = checkpoint;
  return {
    ...checkpoint,
    dispatcher: { ...board, calls: board.calls.filter(([, { caller }]) => !/\/config-sync$|^brake$/.test(caller)) },
    leadership: actorOf('leadership', leadership),
    watches: {
      ...watches,
      actors: watches.hosts.map(({ spec, host }) => ({ spec, actor: actorOf(`watch/${spec.id}`, host) })),
    },
    brake: brakeOf(brake),
    fleets: { ...fleets, fleets: fleets.fleets.map(({ gateway, state }) => ({ gateway, state: fleetOf(state) })) },
  };
}
