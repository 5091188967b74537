import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { FrontendValidation, Gateway, Listener, ListenerSet, Reference } from '../../model/objects/index.ts';
import type { Problem } from '../conditions.ts';
import type { MayRefer } from '../grants.ts';
import { ANY_HOST, hostnameProblem } from '../hostnames.ts';
import type { Scheme } from '../../model/routing-model.ts';
import type { BundledAuthority } from '../tls/bundles.ts';
import { familyOf, needsCertificate, protocolOf, PROTOCOLS, transportOf } from './protocols.ts';

/** An object with listeners. */
export type ListenerOwner = Gateway | ListenerSet;

/** A listener as read from its own object and the ReferenceGrants, before conflicts with other objects. */
export interface ListenerDraft {
  /** Unique in the fleet. */
  readonly id: string;
  readonly name: string;
  readonly port: number;
  /** Absent when the protocol is not supported. */
  readonly scheme?: Scheme;
  readonly host: string;
  /** The route kinds that it allows and we support. */
  readonly kinds: readonly string[];
  readonly namespaces: Listener['allowedRoutes']['namespaces'];
  /** Why it is not accepted. */
  readonly notAccepted?: Problem;
  readonly conflict?: Problem;
  readonly kindsProblem?: Problem;
  /** Its Secret, or why it cannot have the one it names. */
  readonly certificate?: ObjectKey | Problem;
  /** The same for its second certificate. */
  readonly alternate?: ObjectKey | Problem;
  /** Set if clients are asked for a certificate. With `authorities`, they need one that these have signed. */
  readonly clients?: { readonly authorities?: readonly BundledAuthority[] };
  readonly authoritiesProblem?: Problem;
  /** It is not served because its clients cannot be validated. */
  readonly unvalidated?: true;
}

export function frontendValidation({ tls }: Gateway, port: number): FrontendValidation | undefined {
  return (tls?.frontend?.perPort.find((entry) => entry.port === port)?.tls ?? tls?.frontend?.default)?.validation;
}

/** Equal for listeners that share a port and transport. */
export function socketOf({ port, scheme }: Pick<ListenerDraft, 'port' | 'scheme'>): string {
  return `${port}/${transportOf(scheme)}`;
}

/** Whether two listeners cannot both be served. */
export function clash(
  a: Pick<ListenerDraft, 'port' | 'scheme' | 'host'>,
  b: typeof a,
  other: string,
): Problem | undefined {
  if (socketOf(a) !== socketOf(b) || !a.scheme || !b.scheme) return undefined;
  if (familyOf(a.scheme) !== familyOf(b.scheme)) {
    return { reason: 'ProtocolConflict', message: `${other} uses port ${a.port} for another protocol` };
  }
  return a.host === b.host
    ? { reason: 'HostnameConflict', message: `${other} has the same port and hostname` }
    : undefined;
}

/** The grant comes first, so that the answer is the same whether or not the target exists. */
export function secretOf(owner: ListenerOwner, reference: Reference, mayRefer: MayRefer): ObjectKey | Problem {
  const target = { kind: 'Secret', namespace: reference.namespace ?? owner.namespace, name: reference.name } as const;
  if (reference.group !== '' || reference.kind !== 'Secret') {
    return { reason: 'InvalidCertificateRef', message: 'A certificate must be a Secret of the core group' };
  }
  return mayRefer(owner, target)
    ? keyOf(target)
    : { reason: 'RefNotPermitted', message: `No ReferenceGrant allows the use of ${describeKey(keyOf(target))}` };
}

function unsupportedValue({ protocol, hostname, tls, allowedRoutes }: Listener): string | undefined {
  const { from } = allowedRoutes.namespaces;
  if (!['Same', 'All', 'Selector'].includes(from)) return `allowedRoutes.namespaces.from cannot be "${from}"`;
  const modes = { HTTPS: ['Terminate'], TLS: ['Terminate', 'Passthrough'] }[protocol];
  if (tls && !modes) return `The protocol ${protocol} cannot have tls`;
  if (tls && modes && !modes.includes(tls.mode)) {
    return `The protocol ${protocol} must have the TLS mode ${modes.join(' or ')}, not "${tls.mode}"`;
  }
  if (hostname === undefined) return undefined;
  return protocol === 'TCP' || protocol === 'UDP'
    ? `The protocol ${protocol} cannot have a hostname`
    : hostnameProblem(hostname);
}

function draftListener(owner: ListenerOwner, listener: Listener, mayRefer: MayRefer): ListenerDraft {
  const { name, port, protocol, hostname, tls, allowedRoutes } = listener;
  const id = `${keyOf(owner)}#${name}`;
  const base = { id, name, port, host: hostname ?? ANY_HOST, namespaces: allowedRoutes.namespaces };
  const known = protocolOf(listener);
  if (!known) {
    const message = `The protocol ${protocol} is not supported: use one of ${[...PROTOCOLS.keys()].join(', ')}`;
    return { ...base, kinds: [], notAccepted: { reason: 'UnsupportedProtocol', message } };
  }

  const asked = allowedRoutes.kinds.map(({ group, kind }) => (group === GATEWAY_GROUP ? kind : `${kind}.${group}`));
  const unknown = asked.filter((kind) => !known.kinds.includes(kind)).join(', ');
  const message = unsupportedValue(listener);
  const [reference, second] = tls?.certificateRefs ?? [];
  const none = {
    reason: 'InvalidCertificateRef',
    message: 'A listener that terminates TLS needs a certificate in tls.certificateRefs',
  };
  return {
    ...base,
    scheme: known.scheme,
    kinds: known.kinds.filter((kind) => asked.length === 0 || asked.includes(kind)),
    ...(message && { notAccepted: { reason: 'UnsupportedValue', message } }),
    ...(unknown && {
      kindsProblem: { reason: 'InvalidRouteKinds', message: `Not supported on ${protocol}: ${unknown}` },
    }),
    ...(needsCertificate(known.scheme) && { certificate: reference ? secretOf(owner, reference, mayRefer) : none }),
    ...(needsCertificate(known.scheme) && second && { alternate: secretOf(owner, second, mayRefer) }),
  };
}

/** Within a Gateway, all conflicting listeners lose. A ListenerSet's conflicts are resolved later, by precedence. */
export function draftListeners(owner: ListenerOwner, mayRefer: MayRefer): ListenerDraft[] {
  const drafts = owner.listeners.map((listener) => draftListener(owner, listener, mayRefer));
  if (owner.kind === 'ListenerSet') return drafts;
  return drafts.map((draft) => {
    const [conflict] = drafts.flatMap((other) =>
      other === draft ? [] : (clash(draft, other, `Listener ${other.name}`) ?? []),
    );
    return { ...draft, ...(conflict && { conflict }) };
  });
}
