import type { Binding } from '../../model/routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { Inexpressible, NEEDS_EXTENSION } from './rule-faults.ts';

/** Has the route refuse requests without the client certificate that their listener asks for. */
export function addClientCheck(plugins: RoutePlugins, bindings: readonly Binding[]): void {
  const listeners = bindings.flatMap(({ host, scheme, entrances = [] }) =>
    entrances.map((entrance) => ({ host, scheme, ...entrance })),
  );
  if (!listeners.some(({ authorities }) => authorities)) return;
  if (!plugins.addExtension(['client_check', { listeners }], 'pre-function'))
    throw new Inexpressible(`its listener validates client certificates; ${NEEDS_EXTENSION}`);
  plugins.markAsGuard('pre-function');
}
