import { and } from 'xstate';
import { initialContext } from './context.ts';
import type { FleetAccess } from './policy.ts';
import { gatewaySetup } from './setup.ts';

export type GatewayMachine = ReturnType<typeof gatewayMachine>;

/** One Kong node. It converges on the wanted revision by itself, so a hung node delays no other. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function gatewayMachine(fleet: FleetAccess) {
  return gatewaySetup(fleet).createMachine({
    id: 'gateway',
    context: ({ input }) => initialContext(input),
    initial: 'discovered',
    on: {
      want: { actions: 'keepWanted' },
      // No action: the event makes XState evaluate the `always` guards again.
      endpoints: {},
      authority: { actions: 'keepAuthority' },
      member: [
        { guard: 'terminating', target: '.terminating', actions: 'keepMember' },
        { guard: 'moved', target: '.pending', actions: 'keepMember' },
        { actions: 'keepMember' },
      ],
      removed: '.gone',
    },
    states: {
      discovered: {
        description: 'Named by the admin Service, whether or not the pod is Ready: Kong turns ready only after a push.',
        on: {
          start: [
            { guard: 'terminating', target: 'terminating' },
            { target: 'pending', actions: { type: 'announce', params: 'discovered' } },
          ],
        },
      },

      pending: {
        description: 'Its Admin API does not answer. That is no failure, and nothing is pushed.',
        entry: 'startAfresh',
        initial: 'probing',
        states: {
          probing: {
            entry: { type: 'probe', params: true },
            exit: { type: 'withdraw', params: 'probe' },
            on: {
              'probe.done': [
                { guard: 'succeeded', target: '#gateway.ready', actions: ['keepProbe', 'startAfresh'] },
                { target: 'waiting', actions: 'keepProbeError' },
              ],
            },
          },
          waiting: { entry: 'backOffProbe', exit: { type: 'disarm', params: 'probe' }, on: { 'probe.due': 'probing' } },
        },
      },

      ready: {
        description: 'Its Admin API answers.',
        entry: { type: 'announce', params: 'ready' },
        type: 'parallel',
        states: {
          sync: {
            initial: 'stale',
            states: {
              stale: {
                description: 'It does not have the wanted revision, or we cannot tell yet.',
                initial: 'waiting',
                states: {
                  waiting: {
                    always: [
                      { guard: 'unsupported', target: '#gateway.ready.sync.incompatible' },
                      // It stopped answering before the fate of a post was known.
                      { guard: 'postMayLand', target: '#gateway.ready.sync.uncertain' },
                      { guard: 'hashUnknown', target: 'recognising' },
                      { guard: 'unchecked', target: '#gateway.ready.sync.confirming' },
                      { guard: 'arrived', target: '#gateway.ready.sync.serving' },
                      { guard: and(['pushDue', 'gateInTheWay']), target: 'shuttingGate' },
                      { guard: 'needsSurvey', target: 'surveying' },
                      { guard: and(['pushDue', 'everyWorkerServes']), target: 'reporting' },
                      { guard: and(['pushDue', 'takesDeltas']), target: '#gateway.ready.sync.sendingDelta' },
                      { guard: and(['pushDue', 'mustRest']), target: 'resting' },
                      { guard: and(['pushDue', 'atPushLimit']), target: 'queued' },
                      { guard: 'pushDue', target: '#gateway.ready.sync.pushing' },
                      { guard: 'hasRefused', target: '#gateway.ready.sync.rejected' },
                    ],
                  },
                  recognising: {
                    entry: 'recognise',
                    exit: { type: 'withdraw', params: 'recognise' },
                    on: { 'recognise.done': { target: 'waiting', actions: 'keepMatch' } },
                  },
                  shuttingGate: {
                    entry: 'awaitGate',
                    exit: { type: 'disarm', params: 'sync' },
                    always: { guard: 'gateOutOfTheWay', target: 'waiting' },
                    on: { 'sync.due': { target: 'waiting', actions: 'waiveGate' } },
                  },
                  surveying: {
                    description: 'No push is safe to plan until we have read back what it has.',
                    entry: 'survey',
                    exit: { type: 'withdraw', params: 'survey' },
                    on: {
                      'survey.done': [
                        { guard: 'found', target: 'waiting', actions: 'keepSurvey' },
                        { target: '#gateway.ready.sync.backoff', actions: 'keepSurveyFailure' },
                      ],
                    },
                  },
                  reporting: {
                    description: 'Rollout hears of a delta before the next is sent, and may withdraw that revision.',
                    tags: 'reporting',
                    on: { heard: 'waiting' },
                  },
                  resting: { entry: 'rest', exit: { type: 'disarm', params: 'sync' }, on: { 'sync.due': 'waiting' } },
                  queued: {
                    description: 'As many nodes as --max-concurrent-pushes allows are reloading.',
                    tags: 'queued',
                    always: [
                      { guard: 'arrived', target: 'waiting' },
                      { guard: 'needsNoTurn', target: 'waiting' },
                    ],
                    on: { turn: 'waiting' },
                  },
                },
              },
              pushing: {
                description: 'One post is in flight. Revisions that come meanwhile merge into the next.',
                tags: 'reloading',
                entry: 'post',
                exit: { type: 'withdraw', params: 'post' },
                on: {
                  'post.done': [
                    {
                      guard: and(['refused', 'onlyEndpoints']),
                      target: 'stale',
                      actions: ['keepRejection', 'skipEndpoints'],
                    },
                    { guard: 'refused', target: 'rejected', actions: ['keepRejection', 'reportToRollout'] },
                    { guard: 'succeeded', target: 'confirming', actions: 'keepLoad' },
                    {
                      guard: 'unreachable',
                      target: '#gateway.pending',
                      actions: { type: 'announce', params: 'pending' },
                    },
                    { guard: 'fateUnknown', target: 'uncertain', actions: 'keepFailure' },
                    { target: 'backoff', actions: 'keepFailure' },
                  ],
                },
              },
              sendingDelta: {
                description: 'The companion plugin applies the whole change at once: no steps, no rest and no reload.',
                entry: 'post',
                exit: { type: 'withdraw', params: 'post' },
                on: {
                  'post.done': [
                    {
                      guard: and(['refused', 'onlyEndpoints']),
                      target: 'stale',
                      actions: ['keepRejection', 'skipEndpoints'],
                    },
                    { guard: 'refused', target: 'rejected', actions: ['keepRejection', 'reportToRollout'] },
                    { guard: 'everyWorkerServes', target: 'stale', actions: ['keepLoad', 'keepConfirmation'] },
                    { guard: 'succeeded', target: 'confirming', actions: 'keepLoad' },
                    {
                      guard: 'unreachable',
                      target: '#gateway.pending',
                      actions: { type: 'announce', params: 'pending' },
                    },
                    // A late delta applies only to its base, so there is no need to wait for a steady hash.
                    { target: 'backoff', actions: ['keepFailure', 'probeAgain'] },
                  ],
                },
              },
              confirming: {
                description: 'Kong says yes before it serves, so every worker must show the marker.',
                tags: 'reloading',
                entry: 'confirm',
                exit: { type: 'withdraw', params: 'confirm' },
                always: { guard: 'hashLost', target: 'stale' },
                on: { 'confirm.done': { target: 'stale', actions: 'keepConfirmation' } },
              },
              serving: {
                description: 'It serves the wanted revision.',
                entry: 'arrive',
                always: [
                  { guard: 'behind', target: 'stale' },
                  { guard: 'unchecked', target: 'confirming' },
                  // Different revisions can come to the same bytes for this node.
                  { guard: 'renumbered', actions: 'arrive' },
                ],
              },
              rejected: {
                description: 'It refused the content, and rollout decides what comes next. Its endpoints stay current.',
                always: [
                  { guard: 'offeredAnother', target: 'stale' },
                  { guard: 'endpointsDue', target: 'stale' },
                  { guard: 'needsSurvey', target: 'stale' },
                ],
                on: { mismatch: { target: 'incompatible', actions: 'keepMismatch' } },
              },
              backoff: { entry: 'backOffPush', exit: { type: 'disarm', params: 'sync' }, on: { 'sync.due': 'stale' } },
              uncertain: {
                description: 'The post may still land, and would overwrite a newer one.',
                entry: 'doubtPost',
                always: { guard: 'settled', target: 'stale', actions: 'settlePost' },
              },
              incompatible: {
                description: 'It cannot run what the rest of the fleet serves, and stays unready.',
                entry: 'reportMismatch',
                always: { guard: 'mayFitNow', target: 'stale' },
              },
            },
          },

          health: {
            description: 'Probes notice a restart, or a configuration from elsewhere.',
            initial: 'waiting',
            states: {
              waiting: {
                entry: 'awaitProbe',
                exit: { type: 'disarm', params: 'probe' },
                always: [
                  { guard: 'posting', target: 'paused' },
                  { guard: 'unprobed', target: 'probing' },
                ],
                on: { 'probe.due': 'probing' },
              },
              probing: {
                entry: { type: 'probe', params: false },
                exit: { type: 'withdraw', params: 'probe' },
                always: { guard: 'posting', target: 'paused' },
                on: {
                  'probe.done': [
                    { guard: 'succeeded', target: 'waiting', actions: 'keepProbe' },
                    { guard: 'slowWhileReloading', target: 'waiting' },
                    {
                      target: '#gateway.pending',
                      actions: ['keepProbeError', { type: 'announce', params: 'pending' }],
                    },
                  ],
                },
              },
              paused: {
                description: 'During a post, a probe would be slow and its hash out of date.',
                always: { guard: 'notPosting', target: 'waiting' },
              },
            },
          },

          gate: {
            description: 'Keeps the readiness gate on its pod true to what it serves.',
            initial: 'steady',
            states: {
              steady: { always: { guard: 'gateNeedsUpdate', target: 'setting' } },
              setting: {
                entry: 'setGate',
                exit: { type: 'withdraw', params: 'gate' },
                always: { guard: 'unauthorised', target: 'steady' },
                on: {
                  'gate.done': [{ guard: 'succeeded', target: 'steady', actions: 'keepGate' }, { target: 'retrying' }],
                },
              },
              retrying: {
                entry: 'retryGateLater',
                exit: { type: 'disarm', params: 'gate' },
                on: { 'gate.due': 'steady' },
              },
            },
          },
        },
      },

      terminating: {
        description: 'No new pushes. Calls in flight are abandoned, and do not count as failures.',
        entry: { type: 'announce', params: 'terminating' },
        on: { member: { actions: 'keepMember' } },
      },
      gone: { type: 'final', entry: { type: 'announce', params: 'gone' } },
    },
  });
}
