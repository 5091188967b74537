import { describeKey, keyOf } from '../../model/keys.ts';
import type { Gateway, Reference } from '../../model/objects/index.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { combine } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { extensionReach, INSTALL_COMPANION } from '../extensions.ts';
import type { MayRefer } from '../grants.ts';
import { authoritiesIn } from '../tls/bundles.ts';
import type { BundledAuthority } from '../tls/bundles.ts';
import { frontendValidation } from './listeners.ts';
import type { ListenerDraft } from './listeners.ts';

type Validation = Pick<ListenerDraft, 'clients' | 'authoritiesProblem' | 'notAccepted' | 'unvalidated'>;

const MODES = ['AllowValidOnly', 'AllowInsecureFallback'];

/** The grant comes first, so that the answer is the same whether or not the target exists. */
function resolve(
  inputs: TranslationInputs,
  mayRefer: MayRefer,
  gateway: Gateway,
  { group, kind, namespace = gateway.namespace, name }: Reference,
): BundledAuthority[] | Problem {
  if (group !== '' || kind !== 'ConfigMap')
    return { reason: 'InvalidCACertificateKind', message: 'A CA must be in a ConfigMap' };
  const target = { kind, namespace, name } as const;
  return mayRefer(gateway, target)
    ? authoritiesIn(inputs, keyOf(target))
    : { reason: 'RefNotPermitted', message: `No ReferenceGrant allows the use of ${describeKey(keyOf(target))}` };
}

/**
 * What `spec.tls.frontend` adds to a listener. `versions` are the Gateway as written and as served: the first that
 * validates the port counts, so that a retained version trusts no CA that has been taken out.
 */
export function clientValidation(
  inputs: TranslationInputs,
  mayRefer: MayRefer,
  versions: readonly Gateway[],
  { scheme, port }: ListenerDraft,
): Validation {
  const gateway = scheme === 'https' ? versions.find((version) => frontendValidation(version, port)) : undefined;
  const validation = gateway && frontendValidation(gateway, port);
  if (!gateway || !validation) return {};
  const isAble = extensionReach(inputs.fleet('profiles')) === 'all';
  const refuse = (reason: string, why: string): Validation => ({
    unvalidated: true,
    ...(isAble && { clients: { authorities: [] } }),
    notAccepted: {
      reason,
      message: `Client certificates cannot be validated (spec.tls.frontend), so the listener is not served: ${why}`,
    },
  });
  if (!isAble) return refuse('UnsupportedValue', INSTALL_COMPANION);
  if (!MODES.includes(validation.mode)) return refuse('UnsupportedValue', `the mode must be ${MODES.join(' or ')}`);

  const found = validation.caCertificateRefs.map((reference) => resolve(inputs, mayRefer, gateway, reference));
  const authorities = found.flatMap((one) => ('reason' in one ? [] : one));
  const authoritiesProblem = combine(found.filter((one) => 'reason' in one));
  return {
    ...(authoritiesProblem && { authoritiesProblem }),
    ...(authorities.length === 0
      ? refuse('NoValidCACertificate', 'none of its caCertificateRefs has a valid CA')
      : { clients: { authorities: validation.mode === 'AllowValidOnly' ? authorities : undefined } }),
  };
}
