import type { Collection } from '../../model/derive/index.ts';
import { FLEET_ANNOTATION, isProvisioned, ownTenancy, tenancyOf, tenancyOfClass } from '../../model/fleets.ts';
import { keyOf } from '../../model/keys.ts';
import type { Gateway, GatewayClass } from '../../model/objects/index.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { ignoredAnnotations } from '../annotations/known.ts';
import { positive } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { featuresOf } from './features.ts';
import { classParametersOf } from './parameters.ts';

const PROVISIONED_FEATURES = ['GatewayInfrastructurePropagation', 'GatewayStaticAddresses'];

export function isOurGateway({ store, settings }: TranslationInputs, gateway: Gateway): boolean {
  return tenancyOf(gateway, (key) => store.get(key), settings) === ownTenancy(settings);
}

function classProblem(inputs: TranslationInputs, gatewayClass: GatewayClass): Problem | undefined {
  const { defect, parametersRef, annotations } = gatewayClass;
  const invalid = (message: string): Problem => ({ reason: 'InvalidParameters', message });
  const fleet = annotations[FLEET_ANNOTATION] ?? 'shared';
  if (defect) return { reason: 'Unsupported', message: defect };
  if (isProvisioned(gatewayClass, inputs.settings)) {
    const parameters = classParametersOf(inputs, gatewayClass);
    return typeof parameters === 'string' ? invalid(parameters) : undefined;
  }
  if (fleet === 'provisioned')
    return invalid('Provisioning is off: run Lockstep with --provision-gateways. The class is taken as "dedicated".');
  if (fleet !== 'shared' && fleet !== 'dedicated')
    return invalid(
      `The annotation ${FLEET_ANNOTATION} must be "shared", "dedicated" or "provisioned". It is taken as "dedicated".`,
    );
  return (
    parametersRef &&
    invalid(
      'Only a provisioned class takes parameters: remove spec.parametersRef. Its Gateways are served without them.',
    )
  );
}

export function classVerdicts(inputs: TranslationInputs): Collection<Verdict> {
  const { graph, store, settings, fleet } = inputs;
  return graph.each('class.verdict', store.all('GatewayClass'), (gatewayClass): Verdict | undefined => {
    if (gatewayClass.controllerName !== settings.controllerName || settings.dedicated) return undefined;
    const profiles =
      tenancyOfClass(gatewayClass) === 'shared'
        ? fleet('profiles')
        : fleet('dedicatedProfiles').flatMap(({ className, profile }) =>
            className === gatewayClass.name ? profile : [],
          );
    const supportedFeatures = [
      ...featuresOf(profiles, settings.kinds),
      ...(isProvisioned(gatewayClass, settings) ? PROVISIONED_FEATURES : []),
    ].sort();
    const conditions = [positive('Accepted', classProblem(inputs, gatewayClass))];
    const status = {
      shape: 'class',
      conditions,
      supportedFeatures,
      ...(profiles.length === 0 && { provisional: true }),
    } as const;
    return {
      key: keyOf(gatewayClass),
      generation: gatewayClass.generation,
      status,
      warnings: ignoredAnnotations(gatewayClass),
    };
  });
}
