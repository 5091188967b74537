import { ignored, refused } from './flag.ts';
import * as value from './values.ts';

const { boolean } = value;
const anyDuration = value.duration(0);
const count = value.integer(0);

const NO_KONNECT = 'Konnect is not supported.';
const WAITS_FOR_KONG = 'Gateways are waited for without limit, and start-up does not depend on them.';
const DATABASE_ONLY = 'It applies only to Kong with a database.';

const konnect = <T>(type: value.ValueType<T>) => ignored(type, NO_KONNECT);

/** Kinds that KIC serves and Lockstep does not. While its flag is on, each object of one is told so. */
function unserved(kind: string) {
  return ignored(boolean, `${kind} is never served. Unless this is false, each one gets a Warning Event.`);
}

/** The flags of KIC that have no meaning here. The help of each is the line that the log, or the refusal, gives. */
export const KIC_ONLY_FLAGS = {
  'kong-admin-init-retries': ignored(count, WAITS_FOR_KONG),
  'kong-admin-init-retry-delay': ignored(anyDuration, WAITS_FOR_KONG),
  'gateway-discovery-readiness-check-interval': ignored(
    anyDuration,
    'A new gateway is probed several times a second, and a known one every --probe-interval.',
  ),
  'gateway-discovery-dns-strategy': ignored(value.text('strategy'), 'Gateways are always reached by their address.'),
  'proxy-sync-seconds': ignored(value.seconds, 'A change is pushed when it happens, not on a tick.'),
  'init-cache-sync-duration': ignored(anyDuration, 'The first push waits for everything to be loaded, not for a time.'),
  'cache-sync-timeout': ignored(anyDuration, 'Loading is retried without limit, and /readyz names what is missing.'),
  'sync-period': ignored(anyDuration, 'Nothing is reconciled on a period; a watch that falls behind lists again.'),
  'enable-reverse-sync': ignored(
    boolean,
    "Drift is always repaired, as each gateway's own hash decides whether to push.",
  ),
  'update-status-queue-buffer-size': ignored(
    count,
    'The status queue holds one entry for each object, and cannot fill.',
  ),
  'combined-services-from-different-httproutes': ignored(
    boolean,
    'Equal backends always share an upstream, and each HTTPRoute keeps Kong services of its own.',
  ),
  'dump-config': ignored(boolean, '/debug/config is always served, at --inspector-bind-address.'),
  'dump-sensitive-config': ignored(boolean, "Dumps never hold secrets. Kong's Admin API has the real values."),
  profiling: ignored(boolean, "There is no pprof. Node's own profiler is turned on with NODE_OPTIONS=--inspect."),
  'anonymous-reports': ignored(boolean, 'Lockstep sends no telemetry.'),
  'kong-admin-concurrency': ignored(count, DATABASE_ONLY),
  'kong-admin-filter-tag': ignored(value.listOf(value.text('tag')), DATABASE_ONLY),
  'skip-ca-certificates': refused(boolean, DATABASE_ONLY, false),
  'kong-workspace': refused(value.text('name'), 'Workspaces need Kong Enterprise with a database.'),
  'metrics-access-filter': refused(
    value.oneOf(['off', 'rbac']),
    'Scrapers are not asked for a token; guard the metrics port with a NetworkPolicy.',
    'off',
  ),
  'enable-controller-kongingress': unserved('KongIngress'),
  'enable-controller-tcpingress': unserved('TCPIngress'),
  'enable-controller-udpingress': unserved('UDPIngress'),
  'enable-controller-kong-custom-entity': unserved('KongCustomEntity'),
  'enable-controller-kong-service-facade': unserved('KongServiceFacade'),
  'konnect-sync-enabled': refused(boolean, NO_KONNECT, false),
  'konnect-licensing-enabled': refused(boolean, NO_KONNECT, false),
  'konnect-license-storage-enabled': konnect(boolean),
  'konnect-initial-license-polling-period': konnect(anyDuration),
  'konnect-license-polling-period': konnect(anyDuration),
  'konnect-control-plane-id': konnect(value.text('id')),
  'konnect-runtime-group-id': konnect(value.text('id')),
  'konnect-address': konnect(value.text('url')),
  'konnect-tls-client-cert': konnect(value.text('pem')),
  'konnect-tls-client-cert-file': konnect(value.text('file')),
  'konnect-tls-client-key': konnect(value.text('pem')),
  'konnect-tls-client-key-file': konnect(value.text('file')),
  'konnect-upload-config-period': konnect(anyDuration),
  'konnect-config-sync-concurrency': konnect(count),
  'konnect-refresh-node-period': konnect(anyDuration),
  'konnect-disable-consumers-sync': konnect(boolean),
};
