import type { ModelNode } from '../kong/node.ts';
import type { Probe } from '../probes.ts';
import { lineage, type History, type Version } from './history.ts';
import { beats, takes, type Match } from './matches.ts';
import type { Reading } from './reading.ts';
import { answering, sight, spell, type Sighting } from './sightings.ts';

/** How a node falls short of serving a route's present generation, if it does. */
export function shortfall(
  history: History,
  present: Reading,
  node: ModelNode,
  now: Version,
  probes: readonly Probe[],
): string | undefined {
  // Annotations change within a generation, and what a route needs can break after it was served.
  const alike = lineage(now).filter(({ uid, generation }) => uid === now.uid && generation === now.generation);
  const services = history.versions.filter(
    ({ kind, name }) => kind === 'Service' && now.matches.some((it) => it.backend === name),
  );
  const needed = present.partsOf(
    [...alike.flatMap(({ matches }) => matches), ...services].flatMap(({ plugins }) => plugins),
  );
  const mayFail = [...alike, ...needed.flatMap(lineage)].some(({ flaw }) => flaw);

  const isShort = (sighting: Sighting): boolean => {
    const { probe, by, backend } = sighting;
    if (!by || by.key === now.key) return !(by && alike.includes(by) && (backend !== undefined || mayFail));
    const own = now.matches.filter((match) => takes(match, probe));
    return answering(history, sighting).every((rival) => own.some((match) => beats({ route: now, match }, rival)));
  };
  // A match that another route wins from, or did, needs no Kong route.
  const others = history.versions.flatMap((route) =>
    route.key === now.key ? [] : route.matches.map((match) => ({ route, match })),
  );
  const wins = (match: Match, probe: Probe): boolean =>
    takes(match, probe) && others.every((other) => !takes(other.match, probe) || beats({ route: now, match }, other));
  const taken = probes.filter((probe) => now.matches.some((match) => wins(match, probe)));
  const short = node.workers
    .flatMap((worker) => taken.map((probe) => sight(history, node, worker, probe)))
    .find(isShort);
  return short && spell(node, short);
}
