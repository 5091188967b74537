import type { ModelNode } from '../kong/node.ts';
import type { Worker } from '../kong/worker.ts';
import { backendAt } from '../manifests.ts';
import { spellProbe, type Probe } from '../probes.ts';
import { lineage, type History, type Version } from './history.ts';
import { reaches, takes, type Contender } from './matches.ts';

/** A worker's answer, in the tenants' terms. */
export interface Sighting {
  readonly probe: Probe;
  readonly status: number;
  /** The route that took the request. */
  readonly by: Version | undefined;
  readonly backend: string | undefined;
  readonly addresses: readonly string[];
  /** The names of the tenants' plugins that it would have to pass. */
  readonly plugins: readonly string[];
}

export function sight(history: History, node: ModelNode, worker: Worker, probe: Probe, consumer?: string): Sighting {
  const { status, route, plugins, targets } = worker.answer(probe, node.stored.config, consumer);
  const addresses = targets.map((target) => target.split(':')[0] ?? '');
  const sources = plugins.flatMap((plugin) => history.behind(plugin) ?? []);
  return {
    probe,
    status,
    by: route && history.behind(route),
    backend: addresses[0] && backendAt(addresses[0]),
    addresses,
    plugins: sources.filter(({ kind }) => kind.endsWith('Plugin')).map(({ name }) => name),
  };
}

/** The matches that may have given the answer. A route closes on wider matches, and on those of a version that is held back. */
export function answering(history: History, { probe, by, backend }: Sighting): Contender[] {
  if (!by) return [];
  const versions = backend
    ? [by]
    : lineage(history.latest(by.key)).filter((it) => it.resourceVersion >= by.resourceVersion);
  return versions.flatMap((route) =>
    route.matches.filter((match) => (backend ? takes : reaches)(match, probe)).map((match) => ({ route, match })),
  );
}

export function lacking({ plugins }: Sighting, wanted: readonly string[]): string[] {
  return wanted.filter((name) => !plugins.includes(name));
}

export function spell(node: ModelNode, { probe, status, by, backend, plugins }: Sighting): string {
  const outcome = backend ? `reaches ${backend} through [${plugins.join(', ')}]` : `gets ${status}`;
  return `on ${node.name}, ${spellProbe(probe)} ${outcome}${by ? ` by ${by.key}@${by.edit}` : ''}`;
}
