import { bracketed } from '../http.ts';
import type { GatewayNode } from '../node.ts';
import type { Listener } from '../options.ts';
import { priorityOf } from '../../../model/bundled-plugins.ts';
import { availablePlugins } from '../plugins/catalog.ts';

const MEBIBYTE = 1024 * 1024;

/** Lua writes an empty list as `{}`. */
const luaList = <T>(items: readonly T[]) => (items.length > 0 ? items : {});

function describeListeners(node: GatewayNode, role: Listener['role']): object {
  const listeners = node.listeners.filter((listener) => listener.role === role);
  return luaList(
    listeners.map(({ host, port, tls, proxyProtocol }) => ({
      ip: bracketed(host),
      port,
      ssl: tls,
      http2: false,
      proxy_protocol: proxyProtocol,
      listener: `${bracketed(host)}:${port}${tls ? ' ssl' : ''}${proxyProtocol ? ' proxy_protocol' : ''}`,
    })),
  );
}

/** The body of `GET /`. */
export function information(node: GatewayNode): object {
  const { version, customPlugins, maxBodyBytes, routerFlavor, portMaps } = node.settings;
  const bodyLimit = maxBodyBytes % MEBIBYTE === 0 ? `${maxBodyBytes / MEBIBYTE}m` : String(maxBodyBytes);
  const plugins = availablePlugins(customPlugins).map((name) => [name, { version, priority: priorityOf(name) }]);
  return {
    version,
    edition: 'community',
    tagline: "Lockstep's fake Kong",
    node_id: node.id,
    pids: { master: process.pid, workers: node.workers.map(({ pid }) => pid) },
    plugins: {
      available_on_server: Object.fromEntries(plugins),
      enabled_in_cluster: [...new Set(node.stored.config.plugins.map(({ name }) => name))],
    },
    configuration: {
      database: 'off',
      role: 'traditional',
      router_flavor: routerFlavor,
      untrusted_lua: 'off',
      plugins: ['bundled', ...customPlugins],
      port_maps: luaList(portMaps),
      admin_listeners: describeListeners(node, 'admin'),
      status_listeners: describeListeners(node, 'status'),
      proxy_listeners: describeListeners(node, 'proxy'),
      stream_listeners: {},
      nginx_worker_processes: String(node.workers.length),
      nginx_admin_client_max_body_size: bodyLimit,
      nginx_admin_client_body_buffer_size: bodyLimit,
    },
  };
}
