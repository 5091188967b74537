import { dedicatedGateway, isProvisioned } from '../../model/fleets.ts';
import { describeKey, objectKey } from '../../model/keys.ts';
import type { Gateway, GatewayClass, Reference } from '../../model/objects/index.ts';
import { DEFAULT_CLASS_PARAMETERS, PARAMETERS_KEY } from '../../model/provisioning.ts';
import type { FleetParameters } from '../../model/provisioning.ts';
import type { TranslationInputs } from '../../model/translation.ts';

/** The parameters, or why they cannot be used. */
type Read = Partial<FleetParameters> | string;

/** The fields of a pod's spec and a Service's that Lockstep sets itself. */
const SET_BY_US = {
  podSpec: ['containers', 'volumes', 'readinessGates', 'securityContext', 'terminationGracePeriodSeconds'],
  serviceSpec: ['type', 'ports', 'selector', 'externalTrafficPolicy', 'loadBalancerIP'],
} as const;

function provisioned({ store, settings }: TranslationInputs): [Gateway, GatewayClass] | undefined {
  const key = settings.provisioning && dedicatedGateway(settings);
  const gateway = key && store.all('Gateway').get(key);
  const found = gateway && store.all('GatewayClass').get(objectKey('GatewayClass', '', gateway.gatewayClassName));
  return found && isProvisioned(found, settings) ? [gateway, found] : undefined;
}

/** This fleet's Gateway and its class, if Lockstep makes the fleet's pods. */
export const provisionedGateway = (inputs: TranslationInputs): Gateway | undefined => provisioned(inputs)?.[0];
export const provisionedClass = (inputs: TranslationInputs): GatewayClass | undefined => provisioned(inputs)?.[1];

function read({ store }: TranslationInputs, reference: Reference | undefined, namespace: string | undefined): Read {
  if (!reference) return {};
  if (reference.group !== '' || reference.kind !== 'ConfigMap') return 'parametersRef must name a ConfigMap';
  if (!namespace) return "parametersRef must give the ConfigMap's namespace";
  const key = objectKey('ConfigMap', namespace, reference.name);
  const found = store.all('ConfigMap').get(key);
  if (!found) return `${describeKey(key)} does not exist, or lacks the label of --configmap-label-selector`;
  const { parameters = `it has no key ${PARAMETERS_KEY}` } = found;
  return typeof parameters === 'string' ? `${describeKey(key)}: ${parameters}` : parameters;
}

export function classParametersOf(inputs: TranslationInputs, { parametersRef }: GatewayClass): Read {
  const parameters = read(inputs, parametersRef, parametersRef?.namespace);
  if (typeof parameters === 'string') return parameters;
  const [taken] = (['podSpec', 'serviceSpec'] as const).flatMap((spec) =>
    SET_BY_US[spec].flatMap((field) => (field in (parameters[spec] ?? {}) ? `${spec}.${field}` : [])),
  );
  return taken ? `Its parameters cannot set ${taken}, which Lockstep sets itself` : parameters;
}

export function gatewayParametersOf(inputs: TranslationInputs, { parametersRef, namespace }: Gateway): Read {
  const parameters = read(inputs, parametersRef, namespace);
  const privileged =
    typeof parameters === 'object' && Object.keys(parameters).find((key) => key in DEFAULT_CLASS_PARAMETERS);
  return privileged ? `Only the GatewayClass's parameters may set ${privileged}` : parameters;
}
