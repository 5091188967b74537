import { moot, refused } from './flag.ts';
import * as value from './values.ts';

const { boolean } = value;
const anyDuration = value.duration(0);
const count = value.integer(0);

const NO_KONNECT = 'Konnect is not supported.';
const WAITS_FOR_KONG = 'Gateways are waited for without limit, and start-up does not depend on them.';
const DATABASE_ONLY = 'It applies only to Kong with a database.';

const konnect = <T>(type: value.ValueType<T>) => moot(type, NO_KONNECT);

/** Kinds that KIC serves and Lockstep does not. While its flag is on, each object of one is told so. */
function unserved(kind: string) {
  return moot(boolean, `${kind} is never served. Unless this is false, each one gets a Warning Event.`);
}

/** The flags of KIC that have no meaning here. The help of each is the line that the log, or the refusal, gives. */
export const KIC_ONLY_FLAGS = {
  'kong-admin-init-retries': moot(count, WAITS_FOR_KONG),
  'kong-admin-init-retry-delay': moot(anyDuration, WAITS_FOR_KONG),
  'gateway-discovery-readiness-check-interval': moot(
    anyDuration,
    'A new gateway is probed several times a second, and a known one every --probe-interval.',
  ),
  'gateway-discovery-dns-strategy': moot(value.text('strategy'), 'Gateways are always reached by their address.'),
  'proxy-sync-seconds': moot(value.seconds, 'A change is pushed when it happens, not on a tick.'),
  'init-cache-sync-duration': moot(anyDuration, 'The first push waits for everything to be loaded, not for a time.'),
  'cache-sync-timeout': moot(anyDuration, 'Loading is retried without limit, and /readyz names what is missing.'),
  'sync-period': moot(anyDuration, 'Nothing is reconciled on a period; a watch that falls behind lists again.'),
  'enable-reverse-sync': moot(boolean, "Drift is always repaired, as each gateway's own hash decides whether to push."),
  'update-status-queue-buffer-size': moot(count, 'The status queue holds one entry for each object, and cannot fill.'),
  'combined-services-from-different-httproutes': moot(
    boolean,
    'Equal backends always share an upstream, and each HTTPRoute keeps Kong services of its own.',
  ),
  'dump-config': moot(boolean, '/debug/config is always served, at --inspector-bind-address.'),
  'dump-sensitive-config': moot(boolean, "Dumps never hold secrets. Kong's Admin API has the real values."),
  profiling: moot(boolean, "There is no pprof. Node's own profiler is turned on with NODE_OPTIONS=--inspect."),
  'anonymous-reports': moot(boolean, 'Lockstep sends no telemetry.'),
  'kong-admin-concurrency': moot(count, DATABASE_ONLY),
  'kong-admin-filter-tag': moot(value.listOf(value.text('tag')), DATABASE_ONLY),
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
  'enable-controller-kong-license': unserved('KongLicense'),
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
