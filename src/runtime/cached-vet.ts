import { digestOf } from '../model/digest.ts';
import type { Entity } from '../model/plan.ts';
import type { KongPort, NodeAddress, KongError } from '../model/ports/kong.ts';

type Vet = KongPort['vet'];

/** Answers are cached batch by batch, so a call that is cut short is not wasted. */
const BATCH_SIZE = 200;
const MOST_ANSWERS_KEPT = 200_000;

const isVettable = ({ section }: Entity): boolean => section === 'routes' || section === 'plugins';

/**
 * For validating whole configurations: Kong is asked once for each content, however many routes carry a plugin.
 * Nodes with the same signature share their answers.
 */
export function cachedVet(vet: Vet, signatureOf: (node: NodeAddress) => string | undefined = () => undefined): Vet {
  const answers = new Map<string, readonly KongError[]>();
  let lastCall: Promise<unknown> = Promise.resolve();

  const vetAll: Vet = async (node, entities, signal) => {
    if (answers.size > MOST_ANSWERS_KEPT) answers.clear();
    const asked = entities.filter(isVettable).map((entity) => {
      const { id: _id, service: _service, route: _route, consumer: _consumer, ...content } = entity.body;
      return [digestOf([signatureOf(node), entity.section, content]), entity] as const;
    });
    const uncached = [...new Map(asked.filter(([digest]) => !answers.has(digest)))];
    while (uncached.length > 0) {
      const batch = uncached.splice(0, BATCH_SIZE);
      const vetted = await vet(
        node,
        batch.map(([, entity]) => entity),
        signal,
      );
      if (!vetted.ok) return vetted;
      for (const [digest, { body }] of batch) {
        answers.set(
          digest,
          vetted.objections.filter(({ entity }) => entity?.id === body.id),
        );
      }
    }
    const objections = asked.flatMap(([digest, { section, body }]) =>
      (answers.get(digest) ?? []).map((objection) => ({ ...objection, entity: { section, id: body.id } })),
    );
    return { ok: true, objections };
  };

  // One call at a time, so that each finds the answers of the one before.
  return (...call) => {
    const vetted = lastCall.then(() => vetAll(...call));
    lastCall = vetted.catch(() => undefined);
    return vetted;
  };
}
