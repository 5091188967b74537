import type { Binding } from '../../model/routing-model.ts';
import { sortedNumbers } from '../values.ts';
import type { RoutePlugins } from './route-plugins.ts';

/** The ports on which none of the bindings should answer. */
export function foreignPorts(bindings: readonly Binding[]): number[] {
  const isForeign = (port: number, { scheme }: Binding): boolean =>
    bindings.every((other) => other.scheme !== scheme || other.otherPorts.includes(port));
  return sortedNumbers(bindings.flatMap((binding) => binding.otherPorts.filter((port) => isForeign(port, binding))));
}

export function addPortCheck(plugins: RoutePlugins, bindings: readonly Binding[]): void {
  const refused = foreignPorts(bindings);
  if (refused.length > 0) plugins.addCheck('access', ['port_check', { refused }], 'pre-function');
}
