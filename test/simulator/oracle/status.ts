import type { ModelNode } from '../kong/node.ts';
import { demandOf, type History } from './history.ts';
import { PROBES, sight, spell } from './sightings.ts';

/** How a node falls short of serving the route's present generation, if it does. */
export function shortfall(history: History, node: ModelNode, name: string): string | undefined {
  const versions = history.of('HTTPRoute', name);
  const now = versions.at(-1);
  // Annotations change within a generation, and what a route needs can break after it was served.
  const alike = versions.filter(({ uid, generation }) => uid === now?.uid && generation === now?.generation);
  const mayFail = alike.some((version) => history.everUnsound(version));
  const short = node.workers
    .flatMap((worker) =>
      PROBES.filter(({ route, path }) => route === name && demandOf(now, path)).map((probe) =>
        sight(history, node, worker, probe),
      ),
    )
    .find(({ by, backend }) => !(by && alike.includes(by) && (backend !== undefined || mayFail)));
  return short && spell(node, short);
}
