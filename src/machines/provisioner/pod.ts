import { COMPANION } from '../../model/companion.ts';
import { READINESS_GATE } from '../../model/node.ts';
import { OWN_PORTS } from '../../model/provisioning.ts';
import type { FleetPort, Infrastructure } from '../../model/provisioning.ts';

const TLS_PATH = '/etc/lockstep/tls';
const LUA_PATH = '/etc/lockstep/lua';
const USER = 1000;

const LISTEN_FLAGS = { http: ' http2', https: ' http2 ssl', tcp: '', tls: ' ssl', udp: ' udp reuseport' };

const isProxy = ({ family }: FleetPort): boolean => family === 'http' || family === 'https';

/** A Service that names its target sends no connection to a pod from before that listener. */
export function portName({ transport, port }: FleetPort): string {
  return `${transport.toLowerCase()}-${port}`;
}

/** The class's `config` may change the first of these, and not those that the fleet's safety rests on. */
function kongSettings({ ports, parameters }: Infrastructure): Record<string, string> {
  const { config, companionPlugin, ipv6 } = parameters;
  const listen = (entries: readonly string[]): string =>
    entries.flatMap((entry) => [`0.0.0.0:${entry}`, ...(ipv6 ? [`[::]:${entry}`] : [])]).join(', ') || 'off';
  const entryOf = ({ target, family }: FleetPort): string => `${target}${LISTEN_FLAGS[family]}`;
  const [proxy, stream] = [ports.filter(isProxy).map(entryOf), ports.filter((one) => !isProxy(one)).map(entryOf)];
  return {
    router_flavor: 'expressions',
    nginx_admin_client_max_body_size: '128m',
    nginx_admin_client_body_buffer_size: '128m',
    admin_gui_listen: 'off',
    anonymous_reports: 'off',
    admin_access_log: 'off',
    admin_error_log: '/dev/stderr',
    proxy_access_log: '/dev/stdout',
    proxy_error_log: '/dev/stderr',
    proxy_stream_access_log: '/dev/stdout basic',
    proxy_stream_error_log: '/dev/stderr',
    status_error_log: '/dev/stderr',
    log_level: parameters.logLevel,
    nginx_worker_processes: String(parameters.workers),
    ...config,
    database: 'off',
    prefix: '/kong_prefix',
    proxy_listen: listen([String(OWN_PORTS.marker), ...proxy]),
    stream_listen: listen(stream),
    status_listen: listen([String(OWN_PORTS.status)]),
    admin_listen: listen([`${OWN_PORTS.admin} ssl`]),
    admin_ssl_cert: `${TLS_PATH}/tls.crt`,
    admin_ssl_cert_key: `${TLS_PATH}/tls.key`,
    nginx_admin_ssl_client_certificate: `${TLS_PATH}/ca.crt`,
    nginx_admin_ssl_verify_client: 'on',
    ...(companionPlugin && {
      plugins: `${config['plugins'] ?? 'bundled'},${COMPANION}`,
      lua_package_path: `${LUA_PATH}/?.lua;${config['lua_package_path'] ?? ';'}`,
    }),
  };
}

/** It meets the `restricted` Pod Security Standard. `name` is that of its Secret and its ConfigMap. */
export function podSpecOf(name: string, wanted: Infrastructure): object {
  const { ports, parameters } = wanted;
  const { image, resources, drainSeconds, finishSeconds, fixedUser, companionPlugin } = parameters;
  const items = ['tls.crt', 'tls.key', 'ca.crt'].map((key) => ({ key, path: key }));
  const volumes = [
    { path: TLS_PATH, name: 'tls', secret: { secretName: name, items } },
    { path: '/kong_prefix', name: 'prefix', emptyDir: {} },
    { path: '/tmp', name: 'tmp', emptyDir: {} },
    ...(companionPlugin
      ? [{ path: `${LUA_PATH}/kong/plugins/${COMPANION}`, name: 'plugin', configMap: { name } }]
      : []),
  ];
  // Kong stalls for seconds while it loads a large configuration, and must not lose its traffic for that.
  const probe = (path: string): object => ({ httpGet: { path, port: OWN_PORTS.status }, timeoutSeconds: 10 });
  const container = {
    name: 'kong',
    image,
    env: Object.entries(kongSettings(wanted)).map(([key, value]) => ({ name: `KONG_${key.toUpperCase()}`, value })),
    ports: ports.map((one) => ({ name: portName(one), containerPort: one.target, protocol: one.transport })),
    readinessProbe: { ...probe('/status/ready'), periodSeconds: 2 },
    livenessProbe: { ...probe('/status'), failureThreshold: 6 },
    lifecycle: { preStop: { sleep: { seconds: drainSeconds } } },
    resources,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: volumes.map((volume) => ({ name: volume.name, mountPath: volume.path })),
  };
  return {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    ...parameters.podSpec,
    containers: [container],
    volumes: volumes.map(({ path: _, ...volume }) => volume),
    readinessGates: [{ conditionType: READINESS_GATE }],
    terminationGracePeriodSeconds: drainSeconds + finishSeconds,
    securityContext: {
      runAsNonRoot: true,
      ...(fixedUser && { runAsUser: USER, runAsGroup: USER, fsGroup: USER }),
      seccompProfile: { type: 'RuntimeDefault' },
      // So that it can listen on port 80 without a capability.
      sysctls: [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '0' }],
    },
  };
}
