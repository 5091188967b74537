import type { Binding } from '../routing-model.ts';
import { sortedNumbers } from '../values.ts';
import type { RoutePlugins } from './route-plugins.ts';

/** The ports on which none of the bindings should answer. */
export function foreignPorts(bindings: readonly Binding[]): number[] {
  const isForeign = (port: number, { scheme }: Binding): boolean =>
    bindings.every((other) => other.scheme !== scheme || other.otherPorts.includes(port));
  return sortedNumbers(bindings.flatMap((binding) => binding.otherPorts.filter((port) => isForeign(port, binding))));
}

/** Kong's router takes the port from `Host`, which the caller writes. Only Lua can see the one that was connected to. */
export function addPortCheck(plugins: RoutePlugins, bindings: readonly Binding[]): void {
  const tests = foreignPorts(bindings).map((port) => `port == "${port}"`);
  if (tests.length === 0) return;
  const lines = [
    'local port = ngx.var.server_port',
    `if ${tests.join(' or ')} then`,
    'return kong.response.exit(404, { message = "no Route matched with those values" }) end',
  ];
  plugins.addCheck('pre-function', 'access', lines);
}
