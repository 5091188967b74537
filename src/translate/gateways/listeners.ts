import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { FrontendValidation, Gateway, Listener, Reference } from '../../model/objects/index.ts';
import type { Problem } from '../conditions.ts';
import type { MayRefer } from '../grants.ts';
import { ANY_HOST, hostnameProblem } from '../hostnames.ts';
import type { Binding } from '../routing-model.ts';

export type Scheme = Binding['scheme'];

/** What can be said of a listener from its Gateway and the grants. */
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
  readonly refusal?: Problem;
  readonly conflict?: Problem;
  readonly kindsProblem?: Problem;
  /** Its Secret, or why it cannot have the one it names. */
  readonly certificate?: ObjectKey | Problem;
}

const PROTOCOLS = new Map<string, { readonly scheme: Scheme; readonly kinds: readonly string[] }>([
  ['HTTP', { scheme: 'http', kinds: ['HTTPRoute', 'GRPCRoute'] }],
  ['HTTPS', { scheme: 'https', kinds: ['HTTPRoute', 'GRPCRoute'] }],
]);

export function frontendValidation({ tls }: Gateway, port: number): FrontendValidation | undefined {
  return (tls?.frontend?.perPort.find((entry) => entry.port === port)?.tls ?? tls?.frontend?.default)?.validation;
}

/** Whether two listeners cannot both be served. A port of Kong's is either plain or TLS. */
export function clash(
  a: Pick<ListenerDraft, 'port' | 'scheme' | 'host'>,
  b: typeof a,
  other: string,
): Problem | undefined {
  if (a.port !== b.port || !a.scheme || !b.scheme) return undefined;
  if (a.scheme !== b.scheme) {
    return { reason: 'ProtocolConflict', message: `${other} uses port ${a.port} for another protocol` };
  }
  return a.host === b.host
    ? { reason: 'HostnameConflict', message: `${other} has the same port and hostname` }
    : undefined;
}

/** The grant comes first, so that the answer is the same whether or not the target exists. */
export function secretOf(gateway: Gateway, reference: Reference, mayRefer: MayRefer): ObjectKey | Problem {
  const target = { kind: 'Secret', namespace: reference.namespace ?? gateway.namespace, name: reference.name } as const;
  if (reference.group !== '' || reference.kind !== 'Secret') {
    return { reason: 'InvalidCertificateRef', message: 'A certificate must be a Secret of the core group' };
  }
  return mayRefer(gateway, target)
    ? keyOf(target)
    : { reason: 'RefNotPermitted', message: `No ReferenceGrant allows the use of ${describeKey(keyOf(target))}` };
}

function unsupportedValue(gateway: Gateway, listener: Listener): string | undefined {
  const { protocol, hostname, tls, port, allowedRoutes } = listener;
  const { from } = allowedRoutes.namespaces;
  if (!['Same', 'All', 'Selector'].includes(from)) return `allowedRoutes.namespaces.from cannot be "${from}"`;
  if (protocol === 'HTTP' && tls) return 'An HTTP listener cannot have tls';
  if (tls && tls.mode !== 'Terminate') return `An HTTPS listener must have the TLS mode Terminate, not "${tls.mode}"`;
  if (protocol === 'HTTPS' && frontendValidation(gateway, port)) {
    return 'Client certificates cannot be validated (spec.tls.frontend), so the listener is not served';
  }
  return hostname === undefined ? undefined : hostnameProblem(hostname);
}

function draftListener(gateway: Gateway, listener: Listener, mayRefer: MayRefer): ListenerDraft {
  const { name, port, protocol, hostname, tls, allowedRoutes } = listener;
  const id = `${keyOf(gateway)}#${name}`;
  const base = { id, name, port, host: hostname ?? ANY_HOST, namespaces: allowedRoutes.namespaces };
  const known = PROTOCOLS.get(protocol);
  if (!known) {
    const message = `The protocol ${protocol} is not supported: use ${[...PROTOCOLS.keys()].join(' or ')}`;
    return { ...base, kinds: [], refusal: { reason: 'UnsupportedProtocol', message } };
  }

  const asked = allowedRoutes.kinds.map(({ group, kind }) => (group === GATEWAY_GROUP ? kind : `${kind}.${group}`));
  const unknown = asked.filter((kind) => !known.kinds.includes(kind)).join(', ');
  const message = unsupportedValue(gateway, listener);
  const [reference] = tls?.certificateRefs ?? [];
  const none = {
    reason: 'InvalidCertificateRef',
    message: 'An HTTPS listener needs a certificate in tls.certificateRefs',
  };
  return {
    ...base,
    scheme: known.scheme,
    kinds: known.kinds.filter((kind) => asked.length === 0 || asked.includes(kind)),
    ...(message && { refusal: { reason: 'UnsupportedValue', message } }),
    ...(unknown && {
      kindsProblem: { reason: 'InvalidRouteKinds', message: `Not supported on ${protocol}: ${unknown}` },
    }),
    ...(known.scheme === 'https' && { certificate: reference ? secretOf(gateway, reference, mayRefer) : none }),
  };
}

/** Inside one Gateway, all clashing listeners lose. */
export function draftListeners(gateway: Gateway, mayRefer: MayRefer): ListenerDraft[] {
  const drafts = gateway.listeners.map((listener) => draftListener(gateway, listener, mayRefer));
  return drafts.map((draft) => {
    const [conflict] = drafts.flatMap((other) =>
      other === draft ? [] : (clash(draft, other, `Listener ${other.name}`) ?? []),
    );
    return conflict ? { ...draft, conflict } : draft;
  });
}
