import { and, not } from 'xstate';
import { initialContext } from './context.ts';
import type { RolloutDeps } from './context.ts';
import { rolloutSetup } from './setup.ts';

/** Vetting takes milliseconds. When it does not, the push goes ahead. */
const VET_PATIENCE = { name: 'vet', ms: 400 };
const SEARCH_PATIENCE = { name: 'search', ms: 180_000 };
const BLOCKED_RETRY = { name: 'retry', ms: 60_000 };

/**
 * Decides which revision the nodes should serve, and what follows when Kong refuses one. Whenever it offers no new
 * revision, it tells the nodes to bring the targets of what they have up to date.
 */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function rolloutMachine(deps: RolloutDeps) {
  return rolloutSetup(deps).createMachine({
    id: 'rollout',
    context: ({ input }) => initialContext(input),
    type: 'parallel',
    on: {
      'nodes.progressed': { actions: 'promise' },
      // With no other node to serve, its rejection can now quarantine objects.
      'node.stranded': { actions: 'offerAgain' },
    },
    states: {
      intake: {
        initial: 'idle',
        on: { 'compile.revision': { actions: ['keepDesired', 'offerEndpoints'] } },
        states: {
          idle: {
            on: { 'compile.revision': { guard: not('searching'), actions: 'keepDesired' } },
            always: [
              { guard: and(['hasDesired', 'worthVetting']), target: 'vetting' },
              { guard: 'hasDesired', target: 'passing', actions: 'takeDesired' },
            ],
          },
          vetting: {
            description: "A node's schemas judge the few changed routes and plugins, far sooner than a push would.",
            entry: [
              { type: 'vet', params: 'changes' },
              'takeDesired',
              'offerEndpoints',
              { type: 'wait', params: VET_PATIENCE },
            ],
            exit: [
              { type: 'withdraw', params: 'vet' },
              { type: 'disarm', params: 'vet' },
            ],
            always: [
              { guard: 'searching', target: 'idle' },
              { guard: 'vettedIsSuperseded', target: 'idle' },
            ],
            on: {
              'vet.done': [
                { guard: 'namesNewCulprits', target: 'idle', actions: ['keepRejection', 'quarantine'] },
                { target: 'passing' },
              ],
              'vet.due': 'passing',
            },
          },
          passing: {
            description:
              'The next revision is not taken up before this one is offered, or it would be offered unvetted.',
            entry: ['report', 'clear'],
            on: { cleared: 'idle' },
          },
        },
      },

      edits: {
        initial: 'flowing',
        on: {
          cleared: [
            { guard: 'lacksGlobalGuard', target: '.blocked.globalGuard' },
            { target: '.flowing', actions: ['want', 'offer'] },
          ],
          'node.accepted': [
            // Later revisions still retain what this one replaces, and would take the node back to it.
            { guard: and([not('searching'), 'replacesRetained']), actions: ['accept', 'supersede'] },
            { actions: 'accept' },
          ],
          'node.stepped': { actions: 'acceptInPart' },
          'node.rejected': [
            { guard: 'byNewcomer', actions: ['keepRejection', 'markIncompatible'] },
            { guard: 'namesNewCulprits', actions: ['keepRejection', 'quarantine'] },
            { guard: 'outdated', actions: 'offerNewer' },
            { target: '.searching', actions: 'keepRejection' },
          ],
        },
        states: {
          flowing: {
            description: 'Each revision goes to every node. What Kong names is quarantined, and compile sends another.',
            entry: 'unblock',
          },

          searching: {
            description: 'Kong refused a revision and named no culprit. One node helps to find it, and edits wait.',
            tags: 'holdsEdits',
            entry: ['unblock', 'offerEndpoints'],
            // Whatever ends the search, the culprits found so far are quarantined, and compile sends a new revision.
            exit: ['quarantine', 'endSearch'],
            initial: 'reposting',
            on: {
              // Another node may get further than the one that searches.
              'node.accepted': { guard: 'newerThanRefused', target: 'flowing', actions: ['forgetTrials', 'accept'] },
              'node.rejected': [
                {
                  guard: and([not('byNewcomer'), 'namesNewCulprits']),
                  target: 'flowing',
                  actions: 'keepRejection',
                },
                // Other nodes are expected to refuse it too.
                {},
              ],
              'node.lost': { guard: 'ofSearchNode', target: 'flowing' },
              'search.due': 'flowing',
            },
            states: {
              reposting: {
                description: 'Some errors show only without flatten_errors.',
                entry: ['repost', { type: 'wait', params: SEARCH_PATIENCE }],
                exit: { type: 'disarm', params: 'search' },
                on: {
                  'node.accepted': { guard: 'ofTrial', target: '#rollout.edits.flowing', actions: 'accept' },
                  'node.rejected': [
                    {
                      guard: and(['ofTrial', 'namesNewCulprits']),
                      target: '#rollout.edits.flowing',
                      actions: 'keepRejection',
                    },
                    {
                      guard: and(['ofTrial', 'hasAcceptedState']),
                      target: 'bisecting',
                      actions: ['startBisection', 'announceBisection'],
                    },
                    { guard: 'ofTrial', target: 'vettingEverything' },
                  ],
                },
              },
              vettingEverything: {
                description: 'With no accepted revision to start from, as after a restart, no trial would be safe.',
                entry: [
                  { type: 'vet', params: 'everything' },
                  { type: 'wait', params: SEARCH_PATIENCE },
                ],
                exit: [
                  { type: 'withdraw', params: 'vet' },
                  { type: 'disarm', params: 'search' },
                ],
                always: { guard: 'notVetting', target: '#rollout.edits.blocked.noCulprit' },
                on: {
                  'vet.done': [
                    { guard: 'namesNewCulprits', target: '#rollout.edits.flowing' },
                    { target: '#rollout.edits.blocked.noCulprit' },
                  ],
                },
              },
              bisecting: {
                always: [
                  { guard: 'culpritFound', target: '#rollout.edits.flowing' },
                  { guard: 'allPassed', target: '#rollout.edits.flowing' },
                  { guard: 'nothingPasses', target: '#rollout.edits.blocked.noCulprit' },
                  { target: 'awaitingTrial' },
                ],
              },
              awaitingTrial: {
                entry: 'askForTrial',
                on: {
                  'compile.trial': { target: 'trying', actions: 'offerTrial' },
                  'compile.no-trial': '#rollout.edits.flowing',
                },
              },
              trying: {
                description: "A safe revision: the accepted state, some of the changes, today's endpoints.",
                entry: { type: 'wait', params: SEARCH_PATIENCE },
                exit: { type: 'disarm', params: 'search' },
                on: {
                  'node.accepted': [
                    { guard: 'ofTrial', target: 'bisecting', actions: ['accept', 'scoreTrial'] },
                    // Another router flavor may hide the culprit. Its word would put that in the state that trials start from.
                    { guard: not('newerThanRefused') },
                  ],
                  'node.stepped': {},
                  'node.rejected': [
                    {
                      guard: and(['ofTrial', 'namesNewCulprits']),
                      target: '#rollout.edits.flowing',
                      actions: 'keepRejection',
                    },
                    { guard: 'ofTrial', target: 'bisecting', actions: 'scoreTrial' },
                  ],
                },
              },
            },
          },

          blocked: {
            description: 'No revision is safe to push. The nodes keep what they have, with current endpoints.',
            tags: 'holdsEdits',
            initial: 'noCulprit',
            states: {
              noCulprit: {
                description:
                  'No object could be blamed. An edit may be the cure, and otherwise it tries again in a minute.',
                entry: { type: 'wait', params: BLOCKED_RETRY },
                exit: { type: 'disarm', params: 'retry' },
                on: {
                  cleared: {
                    guard: and(['sameAsRejected', not('lacksGlobalGuard')]),
                    actions: ['block', 'want', 'offerEndpoints'],
                  },
                  'retry.due': { target: '#rollout.edits.flowing', actions: 'offerAgain' },
                },
              },
              globalGuard: {
                description: 'A global guard that may be in effect is broken. Without it, every route would be open.',
                entry: ['block', 'offerEndpoints'],
                // What Kong has refused must not stay on offer to the nodes that come.
                always: { guard: 'wantedIsRefused', actions: ['wantAccepted', 'offer'] },
                on: { cleared: { guard: 'lacksGlobalGuard', actions: ['block', 'offerEndpoints'] } },
              },
            },
          },
        },
      },
    },
  });
}
