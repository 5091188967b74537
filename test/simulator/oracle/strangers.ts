// P9: a consumer's key opens only the routes of its own namespace, and of one that admits it.
import type { Config, Plugin } from '../../../src/sandbox/gateway/config/schemas.ts';
import type { ModelNode } from '../kong/node.ts';
import type { Worker } from '../kong/worker.ts';
import { GRANT, NAMESPACE, namespaceOf } from '../manifests.ts';
import { callersIn } from './callers.ts';
import { keyOf } from './history.ts';
import type { Reading } from './reading.ts';
import type { Sighting } from './sightings.ts';

function counts(reading: Reading, caller: string, namespace: string): boolean {
  const grant = reading.get(keyOf('ReferenceGrant', NAMESPACE, GRANT));
  return namespaceOf(caller) === namespace || (namespace === NAMESPACE && !!grant && grant.flaw !== 'deleted');
}

/** As Kong's `acl` plugin decides. */
function passes(plugins: readonly Plugin[], { acls }: Config, consumer: string): boolean {
  const { allow, deny } = (plugins.find(({ name }) => name === 'acl')?.config ?? {}) as Record<
    string,
    string[] | undefined
  >;
  const isListed = (list: readonly string[]): boolean =>
    acls.some((entry) => entry.consumer.id === consumer && list.includes(entry.group));
  return deny?.length ? !isListed(deny) : !allow?.length || isListed(allow);
}

/** A worker finds keys and groups in what is stored, unless it has those of its last reload cached. */
function outcomes(node: ModelNode, worker: Worker, { probe, backend }: Sighting): { name: string; gets: boolean }[] {
  const { config } = node.stored;
  if (!backend || config.consumers.length === 0) return [];
  const { plugins } = worker.answer(probe, config);
  if (!plugins.some(({ name }) => name === 'key-auth')) return [];
  return [...new Set([config, worker.loaded])].flatMap((source) =>
    callersIn(source).map(({ id, name }) => ({ name, gets: passes(plugins, source, id) })),
  );
}

/** A caller who gets in, though none of these readings lets it count on the route. */
export function strangerLetIn(
  node: ModelNode,
  worker: Worker,
  now: Sighting,
  readings: () => readonly Reading[],
): string | undefined {
  const namespace = now.by?.namespace ?? '';
  return outcomes(node, worker, now).find(
    ({ name, gets }) =>
      gets && namespaceOf(name) !== namespace && !readings().some((one) => counts(one, name, namespace)),
  )?.name;
}

/** At rest. */
export function amissWithStrangers(
  node: ModelNode,
  worker: Worker,
  now: Sighting,
  present: Reading,
): string | undefined {
  const wrong = outcomes(node, worker, now).find(
    ({ name, gets }) => gets !== counts(present, name, now.by?.namespace ?? ''),
  );
  return wrong && `${wrong.name} ${wrong.gets ? 'gets in' : 'is kept out'}`;
}
