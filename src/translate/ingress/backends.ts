import { describeKey, objectKey } from '../../model/keys.ts';
import type { Ingress, IngressBackend, Service } from '../../model/objects/index.ts';
import { invalidField } from '../faults.ts';
import { NO_FINDINGS } from '../findings.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import type { ForwardAction } from '../../model/routing-model.ts';
import { NO_BACKEND, portOf, serviceFindings } from '../services.ts';
import type { Destination } from '../services.ts';
import { ignoredTls } from '../tls/backend.ts';
import { definedFields } from '../values.ts';

type Port = NonNullable<IngressBackend['service']>['port'];

export function portText({ name, number }: Port): string {
  return name || String(number ?? '');
}

/** A name may be that of the Service's port or of its target. An ExternalName Service takes any number. */
function portNumber({ type, ports }: Service, { name, number = 0 }: Port): number | undefined {
  if (!name) return type === 'ExternalName' && number > 0 && number < 65_536 ? number : portOf(ports, number)?.port;
  const tcp = ports.filter(({ protocol }) => protocol === 'TCP');
  return (tcp.find((port) => port.name === name) ?? tcp.find(({ targetPort }) => targetPort === name))?.port;
}

/** `field` is where the Ingress names the backend. */
export function destinationOf(
  { store, services }: RoutingDeps,
  ingress: Ingress,
  { service: named }: IngressBackend,
  field: string,
): Destination {
  const nowhere = (why: string): Destination => ({
    ...NO_FINDINGS,
    action: NO_BACKEND,
    warnings: [invalidField(ingress, field, why)],
  });
  if (!named) return nowhere('a backend must be a Service');
  const key = objectKey('Service', ingress.namespace, named.name);
  const service = store.all('Service').get(key);
  if (!service) return nowhere(`${describeKey(key)} does not exist`);

  const decision = services.get(key);
  const { served } = decision;
  const findings = serviceFindings(decision);
  if (!served) return { ...findings, action: NO_BACKEND };
  // A Service that could not be read has the ports of its earlier version.
  const port = portNumber(service.defect ? { ...service, ports: served.ports } : service, named.port);
  if (port === undefined) return nowhere(`${describeKey(key)} has no TCP port ${portText(named.port)}`);

  const { protocol = 'http', path, ...rest } = served.options;
  if (!/^(http|grpc|ws)/.test(protocol))
    return nowhere(`${describeKey(key)} is annotated with the protocol ${protocol}`);
  const action: ForwardAction = {
    type: 'forward',
    backends: [
      {
        origin: served.origin,
        port,
        weight: 1,
        ...definedFields({ portName: named.port.name || undefined, tenantsName: served.tenantsName }),
      },
    ],
    invalidWeight: 0,
    options: { protocol, ...(path && /^(http|ws)/.test(protocol) && { path }), ...rest },
    plugins: served.attached.plugins,
  };
  return { ...findings, action, warnings: [...findings.warnings, ...ignoredTls(served.origin, action.options)] };
}
