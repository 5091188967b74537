import type { Entity, Fragment, Reach } from '../../model/plan.ts';
import { liveRoutes, matchesOf, Outline, textField } from './outline.ts';

/** One path of a route, since the traditional flavors merge rules whose paths lie at different depths. */
export interface Way {
  readonly route: Entity;
  readonly match: string;
  readonly reach: Reach | undefined;
  readonly guards: readonly string[];
}

const WHOLE_SEGMENTS = /^~?((?:\/[\w-]+(?=\/|\$$))*)[^|]*$/;

export function waysOf(fragment: Fragment | undefined): Way[] {
  const outline = new Outline([fragment]);
  return liveRoutes(fragment).flatMap((route) => {
    const [{ reach, body }, guards] = [route, guardsOn(route, outline)];
    return matchesOf(route).map((match, i) => {
      const path: unknown = Array.isArray(body['paths']) && body['paths'][i];
      const stem = (typeof path === 'string' && WHOLE_SEGMENTS.exec(path)?.[1]) || '';
      return {
        route,
        match,
        guards,
        reach: reach && stem.length > reach.path.length ? { ...reach, path: stem } : reach,
      };
    });
  });
}

/** A route that is closed counts as guarded by whatever closes it. */
function guardsOn(route: Entity, outline: Outline): string[] {
  const service = textField(route, 'service');
  const plugins = [...outline.pluginsOn(route.body.id), ...(service ? outline.pluginsOn(service) : [])];
  return plugins
    .filter(({ guard, body }) => guard ?? (!service && body['name'] === 'request-termination'))
    .map(({ owner }) => owner);
}
