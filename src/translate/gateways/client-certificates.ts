import type { Collection, Derivations } from '../../model/derive/index.ts';
import { problemOf } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { troubleWith } from '../faults.ts';
import type { BackendTls } from '../routing-model.ts';
import type { KeyPairs } from '../tls/key-pairs.ts';
import type { Gateways } from './placement.ts';

/** What comes of a Gateway's `tls.backend`. With both parts, an earlier version of the Secret is shown. */
export interface ClientCertificate {
  readonly shown?: BackendTls['clientCertificate'];
  readonly unresolved?: Problem;
}

export function clientCertificates(
  graph: Derivations,
  gateways: Gateways,
  keyPairs: KeyPairs,
): Collection<ClientCertificate> {
  return graph.each(
    'gateway.client-certificate',
    gateways.placed,
    ({ holder, served }): ClientCertificate | undefined => {
      const secret = served ? gateways.decisions.get(holder.key).served?.clientCertificate : undefined;
      const reason = 'InvalidClientCertificateRef';
      if (typeof secret !== 'string') {
        return secret && { unresolved: secret.reason === 'RefNotPermitted' ? secret : { ...secret, reason } };
      }
      const decision = keyPairs.get(secret);
      const id = decision.served?.usable?.entity.body.id;
      const unresolved = problemOf(reason, troubleWith(secret, decision), holder.key);
      return { ...(id && { shown: { id, secret } }), ...(unresolved && { unresolved }) };
    },
  );
}
