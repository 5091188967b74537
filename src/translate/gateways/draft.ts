import type { ObjectKey } from '../../model/keys.ts';
import type { Draft, Fault } from '../../model/overlay.ts';
import type { Problem } from '../conditions.ts';
import { invalidField } from '../faults.ts';
import type { MayRefer } from '../grants.ts';
import { draftListeners, frontendValidation, secretOf } from './listeners.ts';
import type { ListenerDraft, ListenerOwner } from './listeners.ts';

export interface GatewayDraft extends Draft {
  /** The reason for `Accepted` when it has faults. */
  readonly reason: string;
  readonly listeners: readonly ListenerDraft[];
  /** The Secret of its client certificate for backends, or why that cannot be used. */
  readonly clientCertificate?: ObjectKey | Problem;
}

const ADDRESS_TYPES = ['IPAddress', 'Hostname'];

/** What is wrong with the object as a whole. A problem in one listener affects only that listener. */
function problemsOf(owner: ListenerOwner, takesParameters: boolean): { reason: string; fault: Fault }[] {
  const { listeners } = owner;
  const { parametersRef, addresses = [] } = owner.kind === 'Gateway' ? owner : {};
  const checks: [failed: boolean, reason: string, field: string, message: string][] = [
    [
      !!parametersRef && !takesParameters,
      'InvalidParameters',
      'spec.infrastructure.parametersRef',
      'only a Gateway of a provisioned class takes parameters',
    ],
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
  return checks.flatMap(([failed, reason, field, message]) =>
    failed ? { reason, fault: invalidField(owner, field, message) } : [],
  );
}

export function draftGateway(owner: ListenerOwner, mayRefer: MayRefer, takesParameters: boolean): GatewayDraft {
  const problems = problemsOf(owner, takesParameters);
  const validated = owner.listeners.filter(({ port }) => owner.kind === 'Gateway' && frontendValidation(owner, port));
  const client = owner.kind === 'Gateway' ? owner.tls?.backend?.clientCertificateRef : undefined;
  return {
    ...(client && { clientCertificate: secretOf(owner, client, mayRefer) }),
    faults: problems.map(({ fault }) => fault),
    guards: { '*': validated.map(({ port }) => `client certificates on ${port}`) },
    reason: problems[0]?.reason ?? 'Invalid',
    listeners: draftListeners(owner, mayRefer).filter(
      ({ name }, index, all) => all.findIndex((other) => other.name === name) === index,
    ),
  };
}
