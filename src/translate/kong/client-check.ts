import { partition } from '../../model/group.ts';
import type { Binding } from '../../model/routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { Inexpressible, NEEDS_EXTENSION } from './rule-faults.ts';

/** Has the route refuse requests without the client certificate that their listener asks for. */
export function addClientCheck(plugins: RoutePlugins, bindings: readonly Binding[]): void {
  const all = bindings.flatMap(({ host, scheme, entrances = [] }) =>
    entrances.map((entrance) => ({ host, listener: { scheme, ...entrance } })),
  );
  if (!all.some(({ listener }) => listener.authorities)) return;
  const listeners = partition(all, ({ listener }) => [JSON.stringify(listener)]).map((alike) => {
    const hosts = alike.flatMap(({ host }) => host ?? []);
    return { ...alike[0].listener, ...(hosts.length === alike.length && { hosts }) };
  });
  if (!plugins.addExtension(['client_check', { listeners }], 'pre-function'))
    throw new Inexpressible(`its listener validates client certificates; ${NEEDS_EXTENSION}`);
  plugins.markAsGuard('pre-function');
}
