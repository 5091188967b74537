import { objectKey } from '../../model/keys.ts';
import type { Service } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Fault } from '../../model/overlay.ts';
import { AnnotationReader } from '../annotations/reader.ts';
import { annotationField, invalidField, referenceFaults, reportable } from '../faults.ts';
import type { BackendTls, Origin, ServiceOptions } from '../../model/routing-model.ts';
import { definedFields } from '../values.ts';
import type { Authorities } from './authorities.ts';
import type { KeyPairs } from './key-pairs.ts';

export interface TlsContext {
  readonly keyPairs: KeyPairs;
  readonly authorities: Authorities;
}

const MAX_VERIFY_DEPTH = 64;
const CA_LISTS = { Secret: 'ca-certificates-secrets', ConfigMap: 'ca-certificates-configmaps' } as const;

function objectName(text: string): string | undefined {
  return /^[a-z\d]([-a-z\d.]*[a-z\d])?$/.test(text) ? text : undefined;
}

/** How a Service's annotations have Kong speak TLS to it. */
export function readBackendTls(
  { keyPairs, authorities }: TlsContext,
  service: Service,
): { tls?: BackendTls; faults: Fault[]; warnings: Fault[] } {
  const [strict, lenient] = [new AnnotationReader(service), new AnnotationReader(service)];
  const [faults, warnings] = [strict.faults, lenient.faults];
  const verify = strict.flag('tls-verify');
  const verifyDepth = strict.whole('tls-verify-depth', 0, MAX_VERIFY_DEPTH);

  const found = (['Secret', 'ConfigMap'] as const).flatMap((kind) => {
    const names = strict.list(CA_LISTS[kind], `the name of a ${kind}`, objectName) ?? [];
    if (names.length > 0 && !verify) lenient.report(CA_LISTS[kind], 'has no effect without konghq.com/tls-verify');
    return verify ? names.map((name) => authorities.idOf(objectKey(kind, service.namespace, name))) : [];
  });
  const trusted = sortedUnique(found.filter((one) => typeof one === 'string'));
  const lacking = found.flatMap((one) => (typeof one === 'string' ? [] : one));
  // With no CA of its own, Kong would trust every one that it has.
  if (trusted.length === 0) faults.push(...lacking);
  else warnings.push(...reportable(lacking));

  const name = strict.value('client-cert', 'the name of a Secret', objectName);
  const secret = name === undefined ? undefined : objectKey('Secret', service.namespace, name);
  const pair = secret && keyPairs.get(secret);
  const id = pair?.served?.usable?.entity.body.id;
  if (secret && pair) warnings.push(...referenceFaults(secret, pair));

  const tls = definedFields({
    verify,
    verifyDepth,
    authorities: trusted.length > 0 ? trusted : undefined,
    clientCertificate: secret && id ? { id, secret } : undefined,
  });
  return { ...(Object.keys(tls).length > 0 && { tls }), faults, warnings };
}

/** Only the route knows the protocol: it may come from `appProtocol` or a policy, of which an Ingress reads neither. */
export function ignoredTls(service: Origin, { protocol, tls }: ServiceOptions): Fault[] {
  // Asking to verify a gRPC backend closes the rule, and is reported there.
  const asked = tls?.clientCertificate ?? tls?.verifyDepth ?? (tls?.verify && protocol !== 'grpcs');
  if (!asked || ['https', 'wss', 'tls'].includes(protocol)) return [];
  const message = `must be https or tls for the TLS annotations to have an effect, and Kong speaks ${protocol} to it`;
  return [invalidField(service, annotationField('konghq.com/protocol'), message)];
}
