import type { Config, Plugin, Route } from '../../../src/sandbox/gateway/config/schemas.ts';
import { ANCHOR, CATCH_ALL } from '../manifests.ts';
import { tagged } from '../oracle/history.ts';

const spellPlugin = ({ name, tags, consumer }: Plugin): string =>
  ` +${name === 'request-termination' ? 'closed' : (tagged(tags, 'k8s-name:') ?? name)}${consumer ? '*' : ''}`;

/** A route as `id:name@edit hosts paths > backend +plugins`, in brackets if parked. A star marks a consumer's plugin. */
export function sketchRoute({ services, plugins }: Config, route: Route): string {
  const { id, tags, hosts = [], paths = [], methods = [], expression = '' } = route;
  const service = services.find((each) => each.id === route.service?.id);
  const literals = [...expression.matchAll(/http\.(?:host|path|method) \S+ r?#?"([^"]*)"|(?<=queries\.)(\w+)/g)];
  const matched = new Set([...methods, ...hosts, ...paths, ...literals.map((found) => found[1] ?? `?${found[2]}`)]);
  const own = plugins.filter((plugin) => plugin.route?.id === id || (service && plugin.service?.id === service.id));
  const head = `${id.slice(0, 3)}:${tagged(tags, 'k8s-name:')}@${tagged(tags, 'edit-')} ${[...matched].join(' ')}`;
  const text = `${head} > ${service?.host.split('.')[0] ?? 'nothing'}${own.map(spellPlugin).join('')}`;
  return service?.enabled === false ? `(${text})` : text;
}

/** The edited routes and the global plugins, in a line. */
export function sketch(config: Config): string {
  const edited = config.routes.filter(
    ({ tags }) => ![ANCHOR, CATCH_ALL, undefined].includes(tagged(tags, 'k8s-name:')),
  );
  const global = config.plugins.filter(({ route, service, consumer }) => !route && !service && !consumer);
  return [...edited.map((route) => sketchRoute(config, route)), ...global.map((it) => `all${spellPlugin(it)}`)].join(
    '; ',
  );
}
