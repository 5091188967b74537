import type { ModelNode } from '../kong/node.ts';
import { sketch } from '../kong/sketch.ts';
import type { Probe } from '../probes.ts';
import { spellTime } from '../scene.ts';
import { lineage, spellVersion, type History } from './history.ts';
import { reachesAny, type Demand } from './reading.ts';
import type { View } from './views.ts';

const PUSHES_TOLD = 4;

function spellDemand({ route, match, guards }: Demand): string {
  return `${match.backend} through [${guards.join(', ')}] by ${route.key}@${route.edit}`;
}

/** The story of one request on one node: the manifests that concern it, what they allow, and the last pushes. */
export function accountOf(history: History, node: ModelNode, probe: Probe, views: readonly View[]): string[] {
  const isNear = ({ key }: { key: string }): boolean =>
    lineage(history.latest(key)).some((it) => reachesAny(it, probe));
  const concerned = history.versions.filter((it) =>
    it.kind === 'HTTPRoute' || it.kind === 'Ingress' ? isNear(it) : it.edit !== 0,
  );
  const allowed = views.map(
    ({ reading }) => reading.on(probe, node.sayable).allowed.map(spellDemand).join(', or ') || '404',
  );
  const pushes = node.earlier.slice(-PUSHES_TOLD).map(({ at, hash, sender, config }) => {
    return `${spellTime(at)} ${hash?.slice(0, 6)} from ${sender?.name ?? 'an outsider'}: ${sketch(config)}`;
  });
  return [
    'The manifests concerned:',
    ...concerned.map((version) => `${spellTime(version.at)} ${spellVersion(version)}`),
    'The versions that may still be in effect give the request:',
    ...[...new Set(allowed)].map((line) => `   ${line}`),
    `The last pushes to ${node.name} (${node.flavor}), which ${node.reloading ? 'is reloading' : 'has reloaded'}:`,
    ...pushes,
  ];
}
