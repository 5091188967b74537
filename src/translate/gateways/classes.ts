import type { Collection } from '../../model/derive/index.ts';
import { FLEET_ANNOTATION, ownTenancy, tenancyOf, tenancyOfClass } from '../../model/fleets.ts';
import { keyOf } from '../../model/keys.ts';
import type { Gateway, GatewayClass } from '../../model/objects/index.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { ignoredAnnotations } from '../annotations/known.ts';
import { positive } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { featuresOf } from './features.ts';

export function isOurGateway({ store, settings }: TranslationInputs, gateway: Gateway): boolean {
  return tenancyOf(gateway, (key) => store.get(key), settings) === ownTenancy(settings);
}

function classProblem({ defect, parametersRef, annotations }: GatewayClass): Problem | undefined {
  if (defect) return { reason: 'Unsupported', message: defect };
  if (!['shared', 'dedicated'].includes(annotations[FLEET_ANNOTATION] ?? 'shared')) {
    const message = `The annotation ${FLEET_ANNOTATION} must be "shared" or "dedicated". It is taken as "dedicated".`;
    return { reason: 'InvalidParameters', message };
  }
  const message = 'Lockstep takes no parameters: remove spec.parametersRef. Its Gateways are served without them.';
  return parametersRef && { reason: 'InvalidParameters', message };
}

export function classVerdicts({ graph, store, settings, fleet }: TranslationInputs): Collection<Verdict> {
  return graph.each('class.verdict', store.all('GatewayClass'), (gatewayClass): Verdict | undefined => {
    if (gatewayClass.controllerName !== settings.controllerName || settings.dedicated) return undefined;
    const profiles =
      tenancyOfClass(gatewayClass) === 'shared'
        ? fleet('profiles')
        : fleet('dedicatedProfiles').flatMap(({ className, profile }) =>
            className === gatewayClass.name ? profile : [],
          );
    const supportedFeatures = featuresOf(profiles, settings.kinds);
    const conditions = [positive('Accepted', classProblem(gatewayClass))];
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
