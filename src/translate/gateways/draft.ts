import type { ObjectKey } from '../../model/keys.ts';
import type { Draft, Fault } from '../../model/overlay.ts';
import type { Problem } from '../conditions.ts';
import { invalidField } from '../faults.ts';
import type { MayRefer } from '../grants.ts';
import { draftListeners, frontendValidation, secretOf } from './listeners.ts';
import type { Holder, ListenerDraft } from './listeners.ts';

export interface GatewayDraft extends Draft {
  /** The reason for `Accepted` when it has faults. */
  readonly reason: string;
  readonly listeners: readonly ListenerDraft[];
  /** The Secret that it shows to backends, or why it cannot have the one it names. */
  readonly clientCertificate?: ObjectKey | Problem;
}

const ADDRESS_TYPES = ['IPAddress', 'Hostname'];

/** What is wrong with the object as a whole. One listener's trouble stays with that listener. */
function problemsOf(holder: Holder): (Problem & { readonly field: string })[] {
  const { listeners } = holder;
  const { parametersRef, addresses = [] } = holder.kind === 'Gateway' ? holder : {};
  const checks: [failed: boolean, reason: string, field: string, message: string][] = [
    [!!parametersRef, 'InvalidParameters', 'spec.infrastructure.parametersRef', 'Lockstep takes no parameters'],
    [
      addresses.some(({ type }) => !ADDRESS_TYPES.includes(type)),
      'UnsupportedAddress',
      'spec.addresses',
      `the type must be ${ADDRESS_TYPES.join(' or ')}`,
    ],
    [
      new Set(listeners.map(({ name }) => name)).size < listeners.length,
      'Invalid',
      'spec.listeners',
      'names must be unique',
    ],
  ];
  return checks.filter(([failed]) => failed).map(([, reason, field, message]) => ({ reason, field, message }));
}

export function draftHolder(holder: Holder, mayRefer: MayRefer): GatewayDraft {
  const problems = problemsOf(holder);
  const faults: Fault[] = problems.map(({ field, message }) => invalidField(holder, field, message));
  const validated = holder.listeners.filter(
    ({ port }) => holder.kind === 'Gateway' && frontendValidation(holder, port),
  );
  const client = holder.kind === 'Gateway' ? holder.tls?.backend?.clientCertificateRef : undefined;
  return {
    ...(client && { clientCertificate: secretOf(holder, client, mayRefer) }),
    faults,
    guards: { '*': validated.map(({ port }) => `client certificates on ${port}`) },
    reason: problems[0]?.reason ?? 'Invalid',
    listeners: draftListeners(holder, mayRefer).filter(
      ({ name }, index, all) => all.findIndex((other) => other.name === name) === index,
    ),
  };
}
