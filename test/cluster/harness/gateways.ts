import { makeCertificate, type KeyPair } from '../../support/certificates.ts';
import { COMPANION_BY_DEFAULT, withCompanionIn } from '../../support/companion.ts';
import type { Cluster } from './cluster.ts';
import { Deployment, envList, type DeploymentOptions } from './deployment.ts';
import { request, type Reply, type RequestOptions } from './http.ts';
import { DAEMON_PORTS } from './images.ts';
import { newFolder } from './network.ts';
import { service } from './objects.ts';
import type { Pod } from './pod.ts';

export const READINESS_GATE = 'lockstep.internal/serving';

export interface GatewayOptions {
  replicas?: number;
  flavor?: 'traditional' | 'traditional_compatible' | 'expressions';
  /** Lists the readiness gate. On by default, except with a sidecar, whose own probe does that job. */
  gate?: boolean;
  /** Adds a `lockstep` container that configures its own pod's Kong. */
  sidecar?: boolean | { args?: string[]; env?: Record<string, string> };
  companion?: boolean;
  /** Kong's variables. */
  env?: Record<string, string>;
  /** The Admin API demands a client certificate issued by `ca`. */
  mutualTls?: boolean;
  /** The Services are NAME-admin and NAME-proxy. */
  name?: string;
  namespace?: string;
  preStopSeconds?: number;
}

/** A certificate and key, both as PEM and as files. */
export interface Credentials extends KeyPair {
  certFile: string;
  keyFile: string;
}

export class Gateways extends Deployment {
  /** Issued the Admin API's certificate, which is for `*.NAME-admin.NAMESPACE.svc`. */
  readonly ca: Credentials;
  /** A client certificate from the same CA. */
  readonly client: Credentials;

  constructor(cluster: Cluster, options: DeploymentOptions, ca: Credentials, client: Credentials) {
    super(cluster, options);
    this.ca = ca;
    this.client = client;
  }

  admin(pod: Pod, path: string, options: RequestOptions = {}): Promise<Reply> {
    return request(pod.url(8444, path, 'https'), { cert: this.client.cert, key: this.client.key, ...options });
  }

  proxy(pod: Pod, path: string, options: RequestOptions = {}): Promise<Reply> {
    return request(pod.url(8000, path), options);
  }

  /** The hash of the configuration that the node reports. */
  async hash(pod: Pod): Promise<string> {
    return (await request(pod.url(8100, '/status'))).json().configuration_hash;
  }

  /** Waits until every pod's Admin API answers, configured or not. */
  waitListening(): Promise<Pod[]> {
    return this.waitForPods('to listen', async (pod) => (await this.admin(pod, '/status')).status === 200);
  }
}

/** Resolves once the pods exist. They turn Ready only when something configures them: see `waitReady`. */
export async function deployGateways(cluster: Cluster, options: GatewayOptions = {}): Promise<Gateways> {
  const { name = 'kong', namespace = 'default', replicas = 1, sidecar = false, gate = !sidecar } = options;
  const issue = async (role: string, request: Parameters<typeof makeCertificate>[0]): Promise<Credentials> => {
    const pair = await makeCertificate(request);
    const file = (extension: string, pem: string): string =>
      cluster.file(`${namespace}-${name}-${role}.${extension}`, pem);
    return { ...pair, certFile: file('crt', pair.cert), keyFile: file('key', pair.key) };
  };
  const adminHost = `${name}-admin.${namespace}.svc`;
  const ca = await issue('ca', { names: ['gateway-ca'], ca: true });
  const server = await issue('server', { names: [adminHost, `*.${adminHost}`], issuer: ca });
  const client = await issue('client', { names: ['controller'], issuer: ca });

  // Certificates for every listener also spare Kong generating its own on each start.
  const env = {
    KONG_ROUTER_FLAVOR: options.flavor ?? 'traditional_compatible',
    ...Object.fromEntries(
      ['KONG', 'KONG_ADMIN'].flatMap((listener) => [
        [`${listener}_SSL_CERT`, server.certFile],
        [`${listener}_SSL_CERT_KEY`, server.keyFile],
      ]),
    ),
    ...(options.mutualTls && {
      KONG_NGINX_ADMIN_SSL_CLIENT_CERTIFICATE: ca.certFile,
      KONG_NGINX_ADMIN_SSL_VERIFY_CLIENT: 'on',
    }),
    ...options.env,
  };
  const kong = {
    name: 'kong',
    image: 'kong',
    env: envList((options.companion ?? COMPANION_BY_DEFAULT) ? withCompanionIn(newFolder(), env) : env),
    readinessProbe: { httpGet: { path: '/status/ready', port: 8100 }, timeoutSeconds: 5 },
    lifecycle: { preStop: { sleep: { seconds: options.preStopSeconds ?? 2 } } },
  };
  const podSpec = {
    containers: sidecar ? [kong, sidecarContainer(cluster, `${namespace}/${name}-proxy`, sidecar)] : [kong],
    readinessGates: gate ? [{ conditionType: READINESS_GATE }] : [],
  };
  const selector = { app: name };
  const adminPorts = [{ name: 'kong-admin-tls', port: 8444 }];
  const proxyPorts = [
    { name: 'kong-proxy', port: 80, targetPort: 8000 },
    { name: 'kong-proxy-tls', port: 443, targetPort: 8443 },
  ];
  const services = [
    service({ name: `${name}-admin`, namespace, spec: { selector, clusterIP: 'None', ports: adminPorts } }),
    service({ name: `${name}-proxy`, namespace, spec: { selector, ports: proxyPorts } }),
  ];

  const gateways = new Gateways(cluster, { name, namespace, replicas, podSpec, services }, ca, client);
  await gateways.create();
  await gateways.waitForPods();
  return gateways;
}

function sidecarContainer(cluster: Cluster, proxyService: string, sidecar: GatewayOptions['sidecar']): object {
  const { args = [], env = {} } = typeof sidecar === 'object' ? sidecar : {};
  const settings = {
    CONTROLLER_KONG_ADMIN_URL: `https://${cluster.ipv6 ? '[$(POD_IP)]' : '$(POD_IP)'}:8444`,
    CONTROLLER_KONG_ADMIN_TLS_SKIP_VERIFY: 'true',
    CONTROLLER_PUBLISH_SERVICE: proxyService,
    ...env,
  };
  return {
    name: 'lockstep',
    image: 'lockstep',
    args,
    env: [{ name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }, ...envList(settings)],
    readinessProbe: { httpGet: { path: '/readyz', port: DAEMON_PORTS['health-probe'] }, timeoutSeconds: 5 },
  };
}
