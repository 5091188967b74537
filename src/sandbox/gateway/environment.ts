import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { splitHostPort } from '../../model/hosts.ts';
import { ROUTER_FLAVORS, type GatewayOptions, type KeyPair, type Listener } from './options.ts';

type Environment = Record<string, string | undefined>;

const SIZE_UNITS: Record<string, number> = { '': 1, k: 1024, m: 1024 ** 2, g: 1024 ** 3 };

const list = (value = '') => value.split(',').flatMap((item) => item.trim() || []);

/** Reads `127.0.0.1:8001, [::1]:8444 http2 ssl` or `off`. */
function listeners(env: Environment, role: Listener['role'], byDefault: string): Listener[] {
  const variable = `KONG_${role.toUpperCase()}_LISTEN`;
  return list(env[variable] ?? byDefault)
    .filter((entry) => entry !== 'off')
    .map((entry) => {
      const [address = '', ...flags] = entry.split(/\s+/);
      const { host, port } = splitHostPort(address);
      if (!isIP(host) || port === undefined) throw new Error(`${variable}: "${entry}" does not start with IP:PORT`);
      return { role, host, port, tls: flags.includes('ssl'), proxyProtocol: flags.includes('proxy_protocol') };
    });
}

/** The variable holds PEM, or the path of a file that does. */
function pem(env: Environment, variable: string): string {
  const value = env[variable];
  if (!value) throw new Error(`${variable} must be set`);
  try {
    return value.includes('-----BEGIN') ? value : readFileSync(value, 'utf8');
  } catch (cause) {
    throw new Error(`${variable}: cannot read ${value}`, { cause });
  }
}

function keyPair(env: Environment, variable: string): KeyPair | undefined {
  return env[variable] ? { cert: pem(env, variable), key: pem(env, `${variable}_KEY`) } : undefined;
}

function size(env: Environment, variable: string): number | undefined {
  const value = env[variable];
  if (value === undefined) return undefined;
  const [, digits, unit = ''] = /^(\d+)([kmg]?)$/.exec(value.toLowerCase()) ?? [];
  if (digits === undefined) throw new Error(`${variable}: "${value}" is not a size such as 10m`);
  return Number(digits) * (SIZE_UNITS[unit] ?? 1) || Infinity;
}

/** Options from the variables that configure Kong. Unlike Kong's, the default listeners are all on loopback. */
export function optionsFromEnvironment(env: Environment): GatewayOptions {
  const flavor = env['KONG_ROUTER_FLAVOR'] ?? 'traditional_compatible';
  const routerFlavor = ROUTER_FLAVORS.find((known) => known === flavor);
  if (!routerFlavor) throw new Error(`KONG_ROUTER_FLAVOR: "${flavor}" is not one of ${ROUTER_FLAVORS.join(', ')}`);
  const workers = env['KONG_NGINX_WORKER_PROCESSES'] ?? 'auto';
  if (!/^(auto|[1-9]\d*)$/.test(workers)) throw new Error(`KONG_NGINX_WORKER_PROCESSES: "${workers}" is not a count`);
  const verifiesClients = env['KONG_NGINX_ADMIN_SSL_VERIFY_CLIENT'] === 'on';

  return {
    listeners: [
      ...listeners(env, 'admin', '127.0.0.1:8001, 127.0.0.1:8444 ssl'),
      ...listeners(env, 'status', '127.0.0.1:8007'),
      ...listeners(env, 'proxy', '127.0.0.1:8000, 127.0.0.1:8443 ssl'),
    ],
    routerFlavor,
    workers: workers === 'auto' ? 2 : Number(workers),
    customPlugins: list(env['KONG_PLUGINS']).filter((name) => name !== 'bundled' && name !== 'off'),
    portMaps: list(env['KONG_PORT_MAPS']),
    maxBodyBytes: size(env, 'KONG_NGINX_ADMIN_CLIENT_MAX_BODY_SIZE'),
    refuseTemplates: env['KONG_UNTRUSTED_LUA'] === 'off',
    defaultCertificate: keyPair(env, 'KONG_SSL_CERT'),
    adminTls: {
      ...keyPair(env, 'KONG_ADMIN_SSL_CERT'),
      clientCa: verifiesClients ? pem(env, 'KONG_NGINX_ADMIN_SSL_CLIENT_CERTIFICATE') : undefined,
    },
  };
}
