import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { brakeName } from '../model/brake.ts';
import { digestOf } from '../model/digest.ts';
import { ALL_KINDS } from '../model/kinds.ts';
import { sortedUnique } from '../model/order.ts';
import type { ElectionSettings, Settings } from '../model/settings.ts';
import { isOn } from './flags/gates.ts';
import type { Environment, Flags } from './flags/index.ts';
import { CONTROLLER_FLAGS } from './flags/table.ts';
import type { NamespacedName } from './flags/values.ts';
import { pluginFiles } from './packaged.ts';

const SERVICE_ACCOUNT_NAMESPACE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

const joined = (named: NamespacedName | undefined): string | undefined => named && `${named.namespace}/${named.name}`;

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** Nothing outside a pod. */
export function ownNamespaceOf(env: Environment, namespaceFile = SERVICE_ACCOUNT_NAMESPACE): string | undefined {
  return env['POD_NAMESPACE'] || readIfThere(namespaceFile);
}

function fleetOf(flags: Flags): Settings['fleet'] {
  const service = flags['kong-admin-svc'];
  const portNames = flags['kong-admin-svc-port-names'];
  if (service && portNames.length === 0) throw new Error('--kong-admin-svc-port-names names no port');
  if (service) return { discovery: { ...service, portNames } };
  const urls = [...new Set(flags['kong-admin-url'])];
  if (urls.length === 0) throw new Error('there are no gateways: give --kong-admin-svc or --kong-admin-url');
  return { fixed: urls.map((url) => ({ id: url, name: new URL(url).host, url, serving: true, terminating: false })) };
}

function electionOf(flags: Flags, namespace: string): ElectionSettings | undefined {
  const forced = flags['force-leader-election'];
  if (flags.manifests && forced === 'enabled') throw new Error('leader election needs a cluster, not --manifests');
  if (flags.manifests || forced === 'disabled') return undefined;
  const leaseMs = flags['election-lease-duration'];
  const renewDeadlineMs = flags['election-renew-deadline'];
  const retryMs = flags['election-retry-period'];
  if (renewDeadlineMs >= leaseMs) throw new Error('--election-renew-deadline must be below --election-lease-duration');
  if (retryMs >= renewDeadlineMs) throw new Error('--election-retry-period must be below --election-renew-deadline');
  return { namespace, name: flags['election-id'], leaseMs, renewDeadlineMs, retryMs };
}

function kindsOf(flags: Flags): Settings['kinds'] {
  const names = Object.keys(CONTROLLER_FLAGS) as (keyof typeof CONTROLLER_FLAGS)[];
  const off = names.flatMap((name) => (flags[name] ? [] : CONTROLLER_FLAGS[name].kinds));
  return ALL_KINDS.filter((kind) => !off.includes(kind));
}

/** Outside a pod, the installation is where its Lease or its gateways are. */
function trustedOf(flags: Flags, ownNamespace: string | undefined): Settings['trustedNamespaces'] {
  const listed = flags['trusted-namespaces'];
  const own =
    ownNamespace || flags['election-namespace'] || (flags['kong-admin-svc'] ?? flags['publish-service'])?.namespace;
  return listed.includes('*') ? undefined : sortedUnique([...listed, ...(own ? [own] : [])]);
}

function provisioningOf(flags: Flags, namespace: string): Settings['provisioning'] {
  if (flags.manifests) throw new Error('--provision-gateways needs a cluster, not --manifests');
  return {
    namespace,
    installation: digestOf([namespace, flags['election-id']]),
    pluginDigest: digestOf(pluginFiles()),
  };
}

/** Throws one line for flags that do not go together. */
export function settingsOf(flags: Flags, env: Environment, namespaceFile = SERVICE_ACCOUNT_NAMESPACE): Settings {
  const { POD_NAME: podName } = env;
  const inCluster = flags.manifests === undefined;
  const ownNamespace = ownNamespaceOf(env, namespaceFile);
  const namespace = flags['election-namespace'] || ownNamespace || flags['kong-admin-svc']?.namespace || 'default';
  const watched = flags['watch-namespace'];
  const published = flags['publish-service'];
  const publishing = [published, flags['publish-service-udp']].flatMap((service) => service?.namespace ?? []);
  const secretLabel = flags['secret-label-selector'];
  const configMapLabel = flags['configmap-label-selector'];
  return {
    // The suffix tells a restarted container from the one that held the Lease before it.
    identity: `${podName || hostname()}_${randomUUID()}`,
    controllerName: flags['gateway-api-controller-name'],
    ingressClass: flags['ingress-class'],
    onlyGateway: joined(flags['gateway-to-reconcile']),
    publishService: joined(published),
    publishAddresses: flags['publish-status-address'],
    publishServiceUdp: joined(flags['publish-service-udp']),
    publishAddressesUdp: flags['publish-status-address-udp'],
    onMissingPlugin: flags['on-missing-plugin'],
    rewriteUris: isOn(flags['feature-gates'], 'RewriteURIs'),
    upstreamPerService: flags['upstream-per-service'],
    drainSupport: flags['enable-drain-support'],
    clusterDomain: flags['cluster-domain'],
    trustedNamespaces: trustedOf(flags, ownNamespace),
    tenantPlugins: flags['tenant-plugins'],
    allowLocalExternalNames: flags['allow-local-external-names'],
    fallback: flags.fallback ?? (flags['use-last-valid-config-for-fallback'] === false ? 'exclude' : 'retain'),
    settleMs: flags['settle-time'],
    kinds: kindsOf(flags),
    namespaces: sortedUnique(watched.length > 0 ? [...watched, ...publishing] : []),
    secretLabelSelector: secretLabel && `${secretLabel}=true`,
    configMapLabelSelector: configMapLabel && `${configMapLabel}=true`,
    fleet: fleetOf(flags),
    election: electionOf(flags, namespace),
    ledger: inCluster ? { namespace, name: `${flags['election-id']}-ledger` } : undefined,
    brake: inCluster ? { namespace, name: brakeName(flags['election-id']) } : undefined,
    provisioning: flags['provision-gateways'] ? provisioningOf(flags, ownNamespace ?? namespace) : undefined,
    adminPortNames: flags['kong-admin-svc-port-names'],
    maxConcurrentPushes: flags['max-concurrent-pushes'] || undefined,
    probeIntervalMs: flags['probe-interval'],
    vetLimit: flags['vet-limit'],
    updateStatus: inCluster && flags['update-status'],
    emitEvents: inCluster && flags['emit-kubernetes-events'],
    pod: inCluster && podName && ownNamespace ? { namespace: ownNamespace, name: podName } : undefined,
  };
}
