import { DEFAULT_ADMIN_PORT_NAMES } from '../../model/fleets.ts';
import type { Kind } from '../../model/kinds.ts';
import { LOG_FORMATS, LOG_LEVELS } from '../../runtime/logs/logger.ts';
import { flag, optional, type Flag } from './flag.ts';
import { featureGates } from './gates.ts';
import { KIC_ONLY_FLAGS } from './kic-only.ts';
import * as value from './values.ts';

function controller(...kinds: Kind[]): Flag<boolean> & { readonly default: string; readonly kinds: readonly Kind[] } {
  return { ...flag(value.boolean, 'true', `Watch ${kinds.join(' and ')} objects.`), kinds };
}

const file = value.text('file');
const pem = value.text('pem');

export const CONTROLLER_FLAGS = {
  'enable-controller-gwapi-gateway': controller('GatewayClass', 'Gateway'),
  // KIC's role cannot list them, and a watch that is refused holds everything back.
  'enable-controller-gwapi-listenerset': { ...controller('ListenerSet'), default: 'false' },
  'enable-controller-gwapi-backendtlspolicy': controller('BackendTLSPolicy'),
  'enable-controller-gwapi-tcproute': controller('TCPRoute'),
  'enable-controller-gwapi-tlsroute': controller('TLSRoute'),
  'enable-controller-gwapi-udproute': controller('UDPRoute'),
  'enable-controller-gwapi-httproute': controller('HTTPRoute'),
  'enable-controller-gwapi-grpcroute': controller('GRPCRoute'),
  'enable-controller-gwapi-reference-grant': controller('ReferenceGrant'),
  'enable-controller-ingress-class-networkingv1': controller('IngressClass'),
  'enable-controller-ingress-class-parameters': controller('IngressClassParameters'),
  'enable-controller-ingress-networkingv1': controller('Ingress'),
  'enable-controller-service': controller('Service', 'EndpointSlice'),
  'enable-controller-kongplugin': controller('KongPlugin'),
  'enable-controller-kongclusterplugin': controller('KongClusterPlugin'),
  'enable-controller-kongconsumer': controller('KongConsumer'),
  'enable-controller-kong-upstream-policy': controller('KongUpstreamPolicy'),
  'enable-controller-kong-vault': controller('KongVault'),
  'enable-controller-kong-license': controller('KongLicense'),
};

/** Every flag of `lockstep run`. Parsing, variables, `--help` and the manual all come from here. */
export const FLAG_GROUPS = {
  Gateways: {
    'kong-admin-svc': optional(value.namespacedName, "Discover gateway pods from this Service's EndpointSlices."),
    'kong-admin-svc-port-names': flag(
      value.listOf(value.text('name')),
      DEFAULT_ADMIN_PORT_NAMES.join(),
      "That Service's Admin API port, most preferred first. It must speak TLS.",
    ),
    'kong-admin-url': flag(
      value.listOf(value.url),
      'http://localhost:8001',
      'Fixed Admin APIs, used when no Service is named.',
    ),
    'kong-admin-tls-skip-verify': flag(value.boolean, 'false', 'Accept any certificate from an Admin API.'),
    'kong-admin-tls-server-name': optional(
      value.text('name'),
      "The name to expect in a fixed Admin API's certificate.",
    ),
    'kong-admin-ca-cert': optional(pem, 'The CA that Admin API certificates are checked against.'),
    'kong-admin-ca-cert-file': optional(file, 'The same, from a file that is read again when it changes.'),
    'kong-admin-tls-client-cert': optional(pem, 'A client certificate, for mutual TLS.'),
    'kong-admin-tls-client-cert-file': optional(file, 'The same, from such a file.'),
    'kong-admin-tls-client-key': optional(pem, "That certificate's key."),
    'kong-admin-tls-client-key-file': optional(file, 'The same, from such a file.'),
    'issue-certificates': flag(
      value.boolean,
      'false',
      "Issue and renew the certificates of the chart's Admin API and webhook, unless other flags give them.",
    ),
    'kong-admin-token': optional(
      value.text('token'),
      'Sent as Kong-Admin-Token, unless a header already has that name.',
    ),
    'kong-admin-token-file': optional(file, 'The same, from a file.'),
    'kong-admin-header': flag(value.listOf(value.header), '', 'Headers for every Admin API call.'),
    'proxy-timeout-seconds': flag(value.seconds, '30', 'The deadline of a push.'),
    'gateway-discovery-readiness-check-timeout': flag(
      value.duration(1),
      '5s',
      'The deadline of a probe, and of connecting.',
    ),
    'probe-interval': flag(value.duration(1), '2s', 'How often each gateway is asked what it runs.'),
  },
  Source: {
    kubeconfig: optional(file, "By default KUBECONFIG, the pod's service account, or ~/.kube/config."),
    'apiserver-host': optional(value.text('url'), "Replaces the API server's address."),
    'apiserver-qps': flag(value.integer(1), '100', 'Writes to the API server each second, at most.'),
    'apiserver-burst': flag(value.integer(1), '300', 'Writes that may go at once before that limit applies.'),
    manifests: optional(value.text('folder'), 'Read and watch a folder of manifests in place of a cluster.'),
  },
  'What is served': {
    'ingress-class': flag(value.text('class'), 'kong', "The class that Ingresses and Kong's own kinds must name."),
    'gateway-api-controller-name': flag(
      value.text('name'),
      'konghq.com/kic-gateway-controller',
      'The controllerName of the GatewayClasses to serve.',
    ),
    'gateway-to-reconcile': optional(value.namespacedName, 'Serve this Gateway only.'),
    'provision-gateways': flag(
      value.boolean,
      'false',
      'Make the pods and Services of each Gateway whose class asks for that.',
    ),
    'watch-namespace': flag(
      value.listOf(value.namespace),
      '',
      "Watch these namespaces, and the publish Service's, rather than all.",
    ),
    'secret-label-selector': optional(value.labelName, 'Use only Secrets on which this label is "true".'),
    'configmap-label-selector': flag(
      value.labelNameOrNone,
      'konghq.com/configmap',
      'Use only ConfigMaps on which this label is "true". Empty for all.',
    ),
    'cluster-domain': optional(value.text('domain'), 'Ends the name of a Service that is reached by its name.'),
    'enable-drain-support': flag(value.boolean, 'false', 'Keep terminating endpoints as targets of weight 0.'),
    'upstream-per-service': flag(
      value.boolean,
      'false',
      "Name the upstreams of Gateway API's routes as KIC does. Turn it on before going back to KIC.",
    ),
    'allow-local-external-names': flag(
      value.boolean,
      'false',
      "Let an ExternalName Service name a loopback or link-local address, such as Kong's own Admin API.",
    ),
    'feature-gates': flag(featureGates, '', "KIC's feature gates."),
    ...CONTROLLER_FLAGS,
  },
  Tenants: {
    'trusted-namespaces': flag(
      value.listOf(value.namespaceOrAll),
      '',
      "Namespaces that may run code and whose consumers count everywhere, beside the installation's own. * for all, as with KIC.",
    ),
    'tenant-plugins': optional(
      value.listOf(value.text('type')),
      "The only types that a tenant's KongPlugin may have. By default any.",
    ),
  },
  Fallback: {
    fallback: optional(
      value.oneOf(['retain', 'exclude']),
      "Whether a broken object's last accepted version goes on serving. By default it is retained.",
    ),
    'use-last-valid-config-for-fallback': optional(
      value.boolean,
      'True means --fallback=retain, and false --fallback=exclude.',
    ),
    'settle-time': flag(
      value.duration(0),
      '30s',
      'How long a route serves as before when a plugin, or its Secret, is missing.',
    ),
    'on-missing-plugin': flag(
      value.oneOf(['close', 'ignore']),
      'close',
      'Close a route whose plugin is missing, or serve it without, as KIC does.',
    ),
    'max-concurrent-pushes': flag(
      value.integer(0),
      '0',
      'The most gateways of a fleet that may reload at once while they take traffic. 0 is no limit.',
    ),
    'vet-limit': flag(
      value.integer(0),
      '32',
      'The most changed entities to validate on a gateway before a push. 0 turns that off.',
    ),
  },
  Status: {
    'publish-service': optional(
      value.namespacedName,
      'The Service in front of the proxy ports, whose addresses go in status.',
    ),
    'publish-status-address': flag(
      value.listOf(value.text('address')),
      '',
      "Addresses for status, in place of that Service's.",
    ),
    'publish-service-udp': optional(value.namespacedName, 'The Service in front of the UDP ports, if it is another.'),
    'publish-status-address-udp': flag(
      value.listOf(value.text('address')),
      '',
      "Addresses for UDP listeners, which win over that Service's.",
    ),
    'update-status': flag(value.boolean, 'true', 'Write status.'),
    'emit-kubernetes-events': flag(value.boolean, 'true', 'Record Events.'),
  },
  'Leader election': {
    'election-id': flag(
      value.objectName,
      '5b374a9e.konghq.com',
      'Names the Lease and, with -ledger after it, the ledger.',
    ),
    'election-namespace': optional(value.namespace, "Where both are kept. By default the pod's namespace."),
    'force-leader-election': optional(
      value.oneOf(['enabled', 'disabled']),
      'By default election is on whenever there is a cluster.',
    ),
    'election-lease-duration': flag(value.duration(1), '15s', 'How long standbys wait for a silent leader.'),
    'election-renew-deadline': flag(value.duration(1), '10s', 'How long a leader goes on without renewing the Lease.'),
    'election-retry-period': flag(value.duration(1), '2s', 'How often the leader renews it.'),
  },
  'Admission webhook': {
    'admission-webhook-listen': flag(value.bindAddress, 'off', 'Where the webhook listens, over TLS.'),
    'admission-webhook-cert-file': optional(
      file,
      'Its certificate, read again when it changes. By default /admission-webhook/tls.crt.',
    ),
    'admission-webhook-key-file': optional(file, 'Its key, likewise. By default /admission-webhook/tls.key.'),
    'admission-webhook-cert': optional(pem, 'The certificate itself, in place of a file.'),
    'admission-webhook-key': optional(pem, 'The key itself, in place of a file.'),
  },
  Journal: {
    'journal-memory-mib': flag(value.integer(1), '32', 'How much of the journal is kept in memory.'),
    'journal-dir': optional(value.text('folder'), 'Also write the journal there. Give each replica its own.'),
    'journal-disk-mib': flag(value.integer(1), '256', 'How much is kept there. The oldest files go first.'),
  },
  Process: {
    shadow: flag(
      value.boolean,
      'false',
      'Change nothing anywhere, and report how routes would differ from what Kong serves now.',
    ),
    'health-probe-bind-address': flag(value.bindAddress, ':10254', 'Where /healthz and /readyz listen, or off.'),
    'metrics-bind-address': flag(value.bindAddress, ':10255', 'Where /metrics listens, or off.'),
    'inspector-bind-address': flag(
      value.bindAddress,
      '127.0.0.1:10256',
      'Where the inspector and /debug/config listen, or off.',
    ),
    'inspector-token': optional(
      value.text('token'),
      'Asked of every request there. Needed on any address but loopback.',
    ),
    'diagnostic-server-port': optional(
      value.integer(0, 65_535),
      'Their port on loopback, unless --inspector-bind-address is given.',
    ),
    'log-level': flag(value.oneOf(LOG_LEVELS), 'info', 'The least that is logged.'),
    'log-format': flag(value.oneOf(LOG_FORMATS), 'text', 'Logs go to stderr.'),
    'term-delay': flag(
      value.duration(0),
      '0s',
      'The longest that shutdown waits for the Lease to be released. 0s means 3s.',
    ),
  },
  'Flags of KIC that have no meaning here': KIC_ONLY_FLAGS,
};

type Groups = typeof FLAG_GROUPS;

export type FlagName = { [Group in keyof Groups]: keyof Groups[Group] }[keyof Groups];

type FlagOf<Name> = { [Group in keyof Groups]: Groups[Group][Name & keyof Groups[Group]] }[keyof Groups];

type ValueOf<F> = F extends Flag<infer T> ? (F extends { readonly default: string } ? T : T | undefined) : never;

export type FlagValues = { readonly [Name in FlagName]: ValueOf<FlagOf<Name>> };

export const FLAGS = Object.entries(FLAG_GROUPS).flatMap(([group, flags]) =>
  Object.entries<Flag>(flags).map(([name, definition]) => ({ ...definition, group, name: name as FlagName })),
);

export function variableOf(name: FlagName): string {
  return `CONTROLLER_${name.toUpperCase().replaceAll('-', '_')}`;
}
