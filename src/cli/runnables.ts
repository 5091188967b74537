import type { PemSource } from '../adapters/http/key-pair.ts';
import type { KongAdminOptions } from '../adapters/kong/index.ts';
import { KongReader } from '../adapters/kong/reader.ts';
import { UnsupportedKindLister } from '../adapters/kubernetes/unsupported-kind-lister.ts';
import type { UnsupportedKindName } from '../adapters/unsupported-kinds.ts';
import { admissionWebhook } from '../runtime/admission/index.ts';
import type { Issuer } from '../runtime/certificates/issuer.ts';
import type { StartRunnable } from '../runtime/runnable.ts';
import { shadowReporter } from '../runtime/shadow/index.ts';
import { unsupportedKindsReporter } from '../runtime/unsupported-kinds.ts';
import type { Flags } from './flags/index.ts';

function pemSource(flags: Flags, part: 'cert' | 'key', usualFile: string, issuer: Issuer | undefined): PemSource {
  const name = `admission-webhook-${part}` as const;
  const [pem, file] = [flags[name], flags[`${name}-file`]];
  if (pem && file) throw new Error(`give --${name} or --${name}-file, not both`);
  if (issuer && !pem && !file)
    return {
      get pem() {
        return issuer.tls?.[part] ?? '';
      },
    };
  return pem ? { pem } : { file: file ?? `/admission-webhook/${usualFile}` };
}

/** The shadow's report, or the webhook. A shadow has no webhook: refusing a write would be a change too. */
export function companionsOf(
  flags: Flags,
  admin: Omit<KongAdminOptions, 'unsealer'>,
  issuer: Issuer | undefined,
): StartRunnable[] {
  if (flags.shadow) return [shadowReporter(() => new KongReader(admin))];
  const address = flags['admission-webhook-listen'];
  if (address === 'off') return [];
  const keyPair = {
    cert: pemSource(flags, 'cert', 'tls.crt', issuer),
    key: pemSource(flags, 'key', 'tls.key', issuer),
  };
  return [admissionWebhook({ address, keyPair })];
}

/** Those that need a real API server. */
export function clusterRunnablesOf(flags: Flags): StartRunnable[] {
  if (flags.manifests) return [];
  const wanted: Record<UnsupportedKindName, boolean | undefined> = {
    TCPIngress: flags['enable-controller-tcpingress'],
    UDPIngress: flags['enable-controller-udpingress'],
    KongIngress: flags['enable-controller-kongingress'],
    KongConsumerGroup: flags['enable-controller-kongconsumer'],
    KongCustomEntity: flags['enable-controller-kong-custom-entity'],
    KongServiceFacade: flags['enable-controller-kong-service-facade'],
  };
  const kinds = (Object.keys(wanted) as UnsupportedKindName[]).filter((kind) => wanted[kind] !== false);
  const connection = { kubeconfig: flags.kubeconfig, apiserverHost: flags['apiserver-host'] };
  return [unsupportedKindsReporter(kinds, () => new UnsupportedKindLister(connection))];
}
