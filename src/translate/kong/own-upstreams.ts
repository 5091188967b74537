import type { Fragment } from '../../model/plan.ts';
import type { UpstreamModel } from './upstreams.ts';

/**
 * Gives each of a route's services an upstream of its own name, as KIC does. Kong may edit its live router before
 * it loads new upstreams, so a push that renames them fails requests. KIC cannot do that in two steps, and Lockstep can.
 */
export function withOwnUpstreams(
  fragment: Fragment,
  shared: readonly UpstreamModel[],
): { fragment: Fragment; upstreams: UpstreamModel[] } {
  const upstreams: UpstreamModel[] = [];
  const entities = fragment.entities.map((entity) => {
    const { name, host } = entity.body;
    const model = entity.section === 'services' ? shared.find((upstream) => upstream.name === host) : undefined;
    // A service that KIC would not have has a `~` in its name, which no host name may.
    if (!model || typeof name !== 'string' || name.includes('~')) return entity;
    upstreams.push({ ...model, name });
    return { ...entity, body: { ...entity.body, host: name } };
  });
  return { fragment: { ...fragment, entities }, upstreams };
}
