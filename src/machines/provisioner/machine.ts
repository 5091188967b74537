import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { retryMs } from '../../model/backoff.ts';
import { digestOf } from '../../model/digest.ts';
import { provisionedKey } from '../../model/provisioned-objects.ts';
import type { RequestType } from '../../model/requests.ts';
import { arm, ask, disarm, NO_EFFECTS, noted, withdraw } from '../effects.ts';
import type { Done, Due, Noted, Stamped } from '../effects.ts';
import { certificatesRequest, nextLeftover, nextManifest } from './context.ts';
import type { ProvisionerContext, ProvisionerInput } from './context.ts';

/** It lets the watches catch up with our own writes, and slows a fight with another writer. */
const DRIFT_DELAY_MS = 1000;
const BACKOFF = { firstMs: 500, capMs: 60_000 };

export type ProvisionerEvent = Stamped<
  | ({ type: 'want' } & Pick<ProvisionerContext, 'owner' | 'wanted' | 'leading'>)
  | { type: 'serving'; serving: boolean }
  | { type: 'changed'; key: string; version: string | undefined }
  | Done<'certify' | 'provision' | 'remove'>
  | Due<'drift' | 'retry' | 'renewal'>
>;

const without = <T>(record: Readonly<Record<string, T>>, drops: (key: string) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(record).filter(([key]) => !drops(key)));

const isSecret = (key: string): boolean => key.startsWith('Secret/');

/** Makes one Gateway's certificates, pods and Services, and keeps them as they should be. */
export const provisionerMachine = setup({
  types: {} as { context: ProvisionerContext; input: ProvisionerInput; events: ProvisionerEvent; emitted: Noted },
  guards: {
    certificatesStale: ({ context }) => certificatesRequest(context) !== undefined,
    manifestStale: ({ context }) => nextManifest(context) !== undefined,
    hasLeftover: ({ context }) => nextLeftover(context) !== undefined,
    hasChanges: ({ context }) => context.changed.length > 0,
    succeeded: ({ event }) => 'result' in event && event.result.ok,
  },
  actions: {
    withdraw: assign(({ context }, type: RequestType) => withdraw(context, type)),
    disarm: assign(({ context }, name: string) => disarm(context, name)),
    keepWanted: assign(({ context, event }) => {
      assertEvent(event, 'want');
      const { owner, wanted, leading } = event;
      // What was only read so far may now have to be written.
      const startsAnew = leading !== context.leading || !wanted !== !context.wanted;
      const serving = context.serving && owner?.objectName === context.owner?.objectName;
      return { owner, wanted, leading, serving, failure: undefined, applied: startsAnew ? {} : context.applied };
    }),
    keepServing: assign(({ event }) => (event.type === 'serving' ? { serving: event.serving } : {})),
    keepChange: assign(({ context: { seen, changed }, event }) => {
      assertEvent(event, 'changed');
      const { key, version } = event;
      return {
        seen: version ? { ...seen, [key]: version } : without(seen, (other) => other === key),
        changed: [...new Set([...changed, key])],
      };
    }),
    awaitDrift: assign(({ context, event }) => arm(context, 'drift', event.at + DRIFT_DELAY_MS)),
    forgetDrifted: assign(({ context: { applied, seen, changed } }) => ({
      applied: without(applied, (key) => changed.includes(key) && seen[key] !== applied[key]?.version),
      changed: [],
    })),
    forgetCertificates: assign({ applied: ({ context }) => without(context.applied, isSecret) }),

    certify: assign(({ context }) => {
      const request = certificatesRequest(context);
      return request ? ask(context, request) : {};
    }),
    provision: assign(({ context }) => {
      const manifest = nextManifest(context);
      return manifest ? ask(context, { type: 'provision', manifest }) : {};
    }),
    remove: assign(({ context }) => {
      const address = nextLeftover(context);
      return address ? ask(context, { type: 'remove', address }) : {};
    }),
    markCertified: assign({ certified: true }),
    keepCertificates: assign(({ context, event }) => {
      assertEvent(event, 'certify.done');
      const { restart, renewAt } = event.result.ok ? event.result : {};
      return { restart, ...(renewAt ? arm(context, 'renewal', renewAt) : disarm(context, 'renewal')) };
    }),
    keepApplied: enqueueActions(({ context: { fleet, applied }, event, enqueue }) => {
      assertEvent(event, ['certify.done', 'provision.done']);
      if (!event.result.ok) return;
      const [{ manifest }, { version, wrote }] = [event.request, event.result];
      const key = provisionedKey(manifest);
      if (wrote) enqueue.emit(noted({ what: 'provisioned', fleet, object: key, wrote }));
      enqueue.assign({ applied: { ...applied, [key]: { digest: digestOf(manifest), version } } });
    }),
    keepRemoved: enqueueActions(({ context: { fleet, seen }, event, enqueue }) => {
      assertEvent(event, 'remove.done');
      const object = `${event.request.address.resource}/${event.request.address.name}`;
      enqueue.emit(noted({ what: 'provisioned', fleet, object, wrote: 'deleted' }));
      enqueue.assign({ seen: without(seen, (key) => key === object) });
    }),
    forgetFailures: assign({ failures: 0, failure: undefined }),
    backOff: enqueueActions(({ context, event, enqueue }) => {
      if (!('result' in event) || event.result.ok) return;
      const failures = context.failures + 1;
      // The Gateway has gone, and we are about to hear of it.
      const failure = event.result.reason === 'absent' ? undefined : event.result;
      if (failure && failure.message !== context.failure?.message)
        enqueue.emit(noted({ what: 'call-failing', call: `to provision fleet ${context.fleet}`, failure }));
      const retryAt = event.at + retryMs(BACKOFF, failures, event.result, context.fleet);
      enqueue.assign({ failures, failure, ...arm(context, 'retry', retryAt) });
    }),
  },
}).createMachine({
  id: 'provisioner',
  context: ({ input }) => ({
    ...NO_EFFECTS,
    ...input,
    leading: false,
    serving: false,
    owner: undefined,
    wanted: undefined,
    restart: undefined,
    applied: {},
    changed: [],
    certified: false,
    failures: 0,
    failure: undefined,
  }),
  initial: 'choosing',
  on: {
    // A call in flight is abandoned, as it may be for what is no longer wanted.
    want: { target: '.choosing', actions: 'keepWanted' },
    changed: { actions: 'keepChange' },
    serving: { actions: 'keepServing' },
    'renewal.due': { actions: 'forgetCertificates' },
  },
  states: {
    choosing: {
      always: [
        { guard: 'certificatesStale', target: 'certifying' },
        { guard: 'manifestStale', target: 'applying' },
        { guard: 'hasLeftover', target: 'removing' },
        { target: 'settled' },
      ],
    },
    certifying: {
      description: "Every replica reads the fleet's own certificates. The leader also issues and renews them.",
      entry: 'certify',
      exit: { type: 'withdraw', params: 'certify' },
      on: {
        'certify.done': [
          { guard: 'succeeded', target: 'choosing', actions: ['markCertified', 'keepCertificates', 'keepApplied'] },
          { target: 'failing', actions: 'markCertified' },
        ],
      },
    },
    applying: {
      description: 'One object after another. One that is not ours is never taken over.',
      entry: 'provision',
      exit: { type: 'withdraw', params: 'provision' },
      on: { 'provision.done': [{ guard: 'succeeded', target: 'choosing', actions: 'keepApplied' }, 'failing'] },
    },
    removing: {
      entry: 'remove',
      exit: { type: 'withdraw', params: 'remove' },
      on: { 'remove.done': [{ guard: 'succeeded', target: 'choosing', actions: 'keepRemoved' }, 'failing'] },
    },
    failing: {
      description: "The Gateway's status gives the reason.",
      entry: 'backOff',
      exit: { type: 'disarm', params: 'retry' },
      on: { 'retry.due': { target: 'choosing', actions: 'forgetDrifted' } },
    },
    settled: {
      description: 'Nothing is read or written. Kubernetes deletes the objects with their Gateway.',
      entry: 'forgetFailures',
      always: [
        { guard: 'certificatesStale', target: 'certifying' },
        { guard: 'hasLeftover', target: 'removing' },
        { guard: 'hasChanges', target: 'comparing' },
      ],
    },
    comparing: {
      description: 'An object has changed. Unless that was our own write, it is applied again.',
      entry: 'awaitDrift',
      exit: { type: 'disarm', params: 'drift' },
      on: { 'drift.due': { target: 'choosing', actions: 'forgetDrifted' } },
    },
  },
});
