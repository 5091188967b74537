import { describeKey, objectKey } from '../../model/keys.ts';
import type { Ingress, IngressBackend, Service } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Store } from '../../model/store.ts';
import { compact } from '../annotations/reader.ts';
import { reportable } from '../conditions.ts';
import { faultOf } from '../origin.ts';
import type { Attached } from '../plugins/attach.ts';
import type { FailAction, ForwardAction } from '../routing-model.ts';
import { guardAwaited, portOf } from '../services.ts';
import type { Services } from '../services.ts';
import { idleTls } from '../tls/backend.ts';

export interface BackendContext {
  readonly store: Store;
  readonly services: Services;
}

export interface Destination extends Omit<Attached, 'plugins'> {
  readonly action: ForwardAction | FailAction;
  readonly awaits?: readonly Fault[];
}

type Port = NonNullable<IngressBackend['service']>['port'];

const NOWHERE: Destination = {
  action: { type: 'fail', closed: false },
  named: [],
  guards: [],
  faults: [],
  warnings: [],
};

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
  { store, services }: BackendContext,
  ingress: Ingress,
  { service: named }: IngressBackend,
  field: string,
): Destination {
  const nowhere = (why: string): Destination => ({ ...NOWHERE, warnings: [faultOf(ingress, 'invalid', field, why)] });
  if (!named) return nowhere('a backend must be a Service');
  const key = objectKey('Service', ingress.namespace, named.name);
  const service = store.all('Service').get(key);
  if (!service) return nowhere(`${describeKey(key)} does not exist`);

  const { served, wanted, faults } = services.get(key);
  const asked = [wanted?.attached ?? [], served?.attached ?? []].flat();
  const asks = { named: asked.flatMap((each) => each.named), guards: asked.flatMap((each) => each.guards) };
  if (!served) return { ...NOWHERE, ...asks, faults };
  // A Service that could not be read has the ports of its earlier version.
  const port = portNumber(service.defect ? { ...service, ports: served.ports } : service, named.port);
  if (port === undefined) return nowhere(`${describeKey(key)} has no TCP port ${portText(named.port)}`);

  const { protocol = 'http', path, ...rest } = served.options;
  if (!/^(http|grpc)/.test(protocol)) return nowhere(`${describeKey(key)} is annotated with the protocol ${protocol}`);
  const action: ForwardAction = {
    type: 'forward',
    backends: [
      {
        origin: served.origin,
        port,
        weight: 1,
        ...compact({ portName: named.port.name || undefined, tenantsName: served.tenantsName }),
      },
    ],
    invalidWeight: 0,
    options: { protocol, ...(path && protocol.startsWith('http') && { path }), ...rest },
    plugins: served.attached.plugins,
  };
  const warnings = [...reportable(faults), ...served.attached.warnings, ...idleTls(served.origin, action.options)];
  return { action, ...asks, faults: [], awaits: guardAwaited(services.get(key)), warnings };
}
