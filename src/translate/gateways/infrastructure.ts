// What the Gateway of a provisioned fleet asks of its pods and Services.
import { isIP } from 'node:net';
import type { Collection } from '../../model/derive/index.ts';
import { GATEWAY_LABEL, LONGEST_LABEL_VALUE } from '../../model/fleets.ts';
import { objectKey } from '../../model/keys.ts';
import type { Gateway } from '../../model/objects/index.ts';
import { DEFAULT_PARAMETERS, kongPortOf } from '../../model/provisioning.ts';
import type { FleetPort, Infrastructure } from '../../model/provisioning.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Problem } from '../conditions.ts';
import { distinctBy } from '../values.ts';
import { socketOf } from './listeners.ts';
import { classParametersOf, gatewayParametersOf, provisionedClass } from './parameters.ts';
import type { Gateways } from './placement.ts';
import { transportOf } from './protocols.ts';

/** Lockstep's own keys, and those of the Deployment controller. */
const FORBIDDEN_KEY = /^(lockstep\.internal|deployment\.kubernetes\.io)\/|^pod-template-hash$/;

const FAMILIES = { http: 'http', https: 'https', tcp: 'tcp', tls: 'tls', tls_passthrough: 'tls', udp: 'udp' } as const;

/** With neither field, there is nothing to serve. Without `wanted`, the objects stay as they are. */
export interface Provision {
  readonly wanted?: Infrastructure;
  readonly problem?: Problem;
}

function portsOf({ open }: Gateways): FleetPort[] {
  const sockets = Object.entries(FAMILIES).flatMap(([scheme, family]) =>
    (open.get(scheme) ?? []).map(({ port }) => ({ port, scheme: family })),
  );
  return distinctBy(sockets, socketOf)
    .map(({ port, scheme: family }) => {
      const transport = transportOf(family);
      return { port, family, transport, target: kongPortOf(port, transport) };
    })
    .sort((a, b) => a.port - b.port || a.target - b.target);
}

function metadataProblem({ name, propagated }: Gateway): string | undefined {
  if (name.length > LONGEST_LABEL_VALUE)
    return `Its name goes in a label, so it may have at most ${LONGEST_LABEL_VALUE} characters`;
  const keys = Object.keys({ ...propagated?.labels, ...propagated?.annotations });
  const forbidden = keys.find((key) => key === GATEWAY_LABEL || FORBIDDEN_KEY.test(key));
  return forbidden && `spec.infrastructure cannot set ${forbidden}`;
}

/** A mistake here leaves the pods as they are, and so never takes routes away from them. */
export function provisionsOf(inputs: TranslationInputs, gateways: Gateways): Collection<Provision> {
  const { graph, store } = inputs;
  return graph.each('gateway.provision', store.all('Gateway'), (latest): Provision | undefined => {
    const gatewayClass = provisionedClass(inputs);
    if (!gatewayClass) return undefined;
    const { served, snapshot } = gateways.decisions.get(objectKey('Gateway', latest.namespace, latest.name));
    if (!served) return {};
    const gateway = (snapshot?.object ?? latest) as Gateway;
    const [ofClass, own] = [classParametersOf(inputs, gatewayClass), gatewayParametersOf(inputs, gateway)];
    // The class's ConfigMap is not the tenant's to know about.
    if (typeof ofClass === 'string') return invalid("The GatewayClass's parameters cannot be used: see its status");
    if (typeof own === 'string') return invalid(own);
    const problem = metadataProblem(gateway);
    if (problem) return invalid(problem);

    const ports = portsOf(gateways);
    const address = gateway.addresses.find(({ type, value = '' }) => type === 'IPAddress' && isIP(value))?.value;
    const { labels = {}, annotations = {} } = gateway.propagated ?? {};
    const parameters = { ...DEFAULT_PARAMETERS, ...ofClass, ...own };
    return ports.length > 0 ? { wanted: { ports, labels, annotations, parameters, ...(address && { address }) } } : {};
  });
}

function invalid(why: string): Provision {
  return { problem: { reason: 'InvalidParameters', message: `${why}. Its pods and Services stay as they are.` } };
}
