import type { Translated } from '../../machines/compiler.ts';
import { coversHost } from '../../model/hosts.ts';
import { keyOf, parseKey, type ObjectKey } from '../../model/keys.ts';
import type { Entity } from '../../model/plan.ts';
import type { Trace } from '../../model/trace.ts';
import { hostRank } from '../../translate/kong/index.ts';
import type { Request } from './request.ts';

/** The most specific of this fleet's, and among those one of the route's parents. */
export function listenerFor(translated: Translated, request: Request, route?: ObjectKey): Trace['listener'] {
  const { store } = translated;
  const written = route && store.get(route);
  const parents = written && 'parentRefs' in written ? written.parentRefs : undefined;
  const name = request.sni ?? request.host.toLowerCase();
  const holders = [...store.all('Gateway').entries(), ...store.all('ListenerSet').entries()].map(([, one]) => one);
  const [best] = holders
    .filter((holder) => translated.finding(keyOf(holder)).verdict?.status)
    .filter(
      (holder) =>
        parents?.some(
          (one) => one.name === holder.name && (one.namespace ?? written?.namespace) === holder.namespace,
        ) ?? true,
    )
    .flatMap((holder) => holder.listeners.map((listener) => ({ ...listener, object: keyOf(holder) })))
    .filter(
      ({ port, protocol, hostname = '' }) =>
        port === request.serverPort && protocol.toLowerCase() === request.protocol && coversHost(hostname, name),
    )
    .sort((a, b) => hostRank(b.hostname ?? '') - hostRank(a.hostname ?? ''));
  return (
    best && { object: best.object, name: best.name, protocol: best.protocol, port: best.port, hostname: best.hostname }
  );
}

export function showCertificate({ store }: Translated, certificate: Entity | undefined): Trace['certificate'] {
  if (!certificate) return {};
  const { namespace, name } = parseKey(certificate.owner);
  const facts = store.find('Secret', namespace, name)?.content?.certificate;
  return { secret: certificate.owner, ...(facts?.usable && { names: facts.names, notAfter: facts.notAfter }) };
}
