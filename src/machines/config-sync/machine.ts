import { emit, forwardTo, setup } from 'xstate';
import type { SnapshotFrom } from 'xstate';
import { compileMachine } from '../compile/machine.ts';
import type { CompileDeps } from '../compile/machine.ts';
import { NO_EFFECTS } from '../effects.ts';
import type { Effects } from '../effects.ts';
import { reportingMachine } from '../reporting/machine.ts';
import type { ReportingDeps } from '../reporting/machine.ts';
import type { RolloutDeps } from '../rollout/context.ts';
import { rolloutMachine } from '../rollout/machine.ts';
import type { SyncEvent } from './events.ts';

export type SyncDeps = CompileDeps & RolloutDeps & ReportingDeps;
export type SyncMachine = ReturnType<typeof syncMachine>;
export type NodeOrder = SyncEvent<'rollout.offer' | 'rollout.endpoints' | 'rollout.incompatible'>;

export interface SyncChildren {
  readonly compile: SnapshotFrom<ReturnType<typeof compileMachine>>;
  readonly rollout: SnapshotFrom<ReturnType<typeof rolloutMachine>>;
  readonly reporting: SnapshotFrom<ReturnType<typeof reportingMachine>>;
}

/**
 * One for each fleet. Compile turns objects into revisions, rollout gets the nodes there, and reporting writes the
 * outcome to the cluster. They talk only through this chart, and nothing leads from reporting back to the other two.
 */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function syncMachine(deps: SyncDeps) {
  return setup({
    types: {} as { context: Effects & { fleet: string }; input: string; events: SyncEvent; emitted: NodeOrder },
    actors: { compile: compileMachine(deps), rollout: rolloutMachine(deps), reporting: reportingMachine(deps) },
    actions: {
      toCompile: forwardTo('compile'),
      toRollout: forwardTo('rollout'),
      toReporting: forwardTo('reporting'),
      toNodes: emit(({ event }) => event as NodeOrder),
    },
  }).createMachine({
    id: 'config-sync',
    context: ({ input }) => ({ ...NO_EFFECTS, fleet: input }),
    invoke: [
      { id: 'compile', src: 'compile', input: ({ context }) => context.fleet },
      { id: 'rollout', src: 'rollout', input: ({ context }) => context.fleet },
      { id: 'reporting', src: 'reporting', input: ({ context }) => context.fleet },
    ],
    on: {
      'cluster.changed': { actions: ['toCompile', 'toReporting'] },
      'cluster.*': { actions: 'toCompile' },
      'node.*': { actions: 'toRollout' },
      'nodes.pushed': { actions: 'toReporting' },
      'nodes.progressed': { actions: ['toRollout', 'toReporting'] },

      'compile.revision': { actions: ['toReporting', 'toRollout'] },
      'compile.trial': { actions: 'toRollout' },
      'compile.no-trial': { actions: 'toRollout' },

      'rollout.vetted': { actions: 'toReporting' },
      'rollout.accepted': { actions: ['toCompile', 'toReporting'] },
      'rollout.stepped': { actions: 'toCompile' },
      'rollout.quarantined': { actions: 'toCompile' },
      'rollout.needs-trial': { actions: 'toCompile' },
      'rollout.offer': { actions: 'toNodes' },
      'rollout.endpoints': { actions: 'toNodes' },
      'rollout.incompatible': { actions: 'toNodes' },
    },
    initial: 'standby',
    states: {
      standby: {
        description:
          "It compiles as the leader does, and follows the leader's ledger. It writes nothing to the cluster.",
        on: { 'leadership.gained': { target: 'leading', actions: ['toCompile', 'toReporting'] } },
      },
      leading: {
        description:
          'It stops following the saved ledger, and writes status, Events and the ledger. Taking over makes no new revision.',
        on: { 'leadership.lost': { target: 'standby', actions: ['toCompile', 'toReporting'] } },
      },
    },
  });
}
