import type { Config, Route } from '../../../src/sandbox/gateway/config/schemas.ts';
import { ANCHOR, CATCH_ALL } from '../manifests.ts';
import { tagged } from '../oracle/history.ts';

/** The edited routes in a line, each as `id:name@edit paths>backend+plugins`. A parked one is in brackets. */
export function sketch({ routes, services, plugins }: Config): string {
  const spell = ({ id, tags, paths, expression, service: { id: serviceId } = { id: '' } }: Route): string => {
    const service = services.find((each) => each.id === serviceId);
    const matched = new Set(`${expression ?? paths?.join()}`.match(/(\/\w+)+/g));
    const own = plugins.filter(({ route }) => route?.id === id).map(({ name }) => `+${name}`);
    const head = `${id.slice(0, 3)}:${tagged(tags, 'k8s-name:')}@${tagged(tags, 'edit-')} ${[...matched].join()}`;
    return service?.enabled === false ? `(${head})` : `${head}>${service?.host.split('.')[0] ?? ''}${own.join('')}`;
  };
  const edited = routes.filter(({ tags }) => ![ANCHOR, CATCH_ALL, undefined].includes(tagged(tags, 'k8s-name:')));
  return edited.map(spell).join('; ');
}
