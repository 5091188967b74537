import { accessControlRemedy } from '../../model/guard-annotations.ts';
import type { Ingress } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import { annotationField, invalidField } from '../faults.ts';

/** What another controller's access-control annotations ask of an Ingress. Kong does not enforce them. */
export interface ForeignGuards {
  readonly guards: readonly string[];
  /** Reported on the paths that have no Kong guard. */
  readonly faults: readonly Fault[];
  /** Reported on the paths that have one. */
  readonly warnings: readonly Fault[];
}

export function foreignGuards(ingress: Ingress): ForeignGuards {
  const found = Object.keys(ingress.annotations).flatMap((key) => {
    const remedy = accessControlRemedy(key);
    return remedy ? [{ key, remedy }] : [];
  });
  const faultsWith = (advice: (remedy: string) => string): Fault[] =>
    found.map(({ key, remedy }) =>
      invalidField(ingress, annotationField(key), `is another controller's, and ${advice(remedy)}`),
    );
  return {
    guards: found.map(({ key }) => key),
    faults: faultsWith((remedy) => `Kong would let anyone in: name ${remedy} in konghq.com/plugins, or remove this`),
    warnings: faultsWith((remedy) => `has no effect: remove it once ${remedy} does its job`),
  };
}
