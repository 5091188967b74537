import { digestOf } from '../../model/digest.ts';
import type { Outcome } from '../../model/failure.ts';
import type { Entity, Plan } from '../../model/plan.ts';
import type { KongPort, NodeAddress, KongError } from '../../model/ports/kong.ts';

/** The calls that cannot change a node. A dry run is handed no others. */
export type KongReads = Pick<KongPort, 'status' | 'describe' | 'render' | 'vet' | 'close'>;

type Vetted = Outcome<{ readonly objections: readonly KongError[] }>;

/** What has been learnt is kept batch by batch, so a call that is cut short is not wasted. */
const BATCH_SIZE = 200;
const MOST_ANSWERS_KEPT = 200_000;

const isVettable = ({ section }: Entity): boolean => section === 'routes' || section === 'plugins';

export const entitiesIn = ({ config }: Plan): Entity[] => config.flat().flatMap(({ entities }) => entities);

/** A port for a core that must change nothing: a push is judged by the node's schemas, and "loaded" only here. */
export function dryKong(reads: KongReads): KongPort {
  const hashes = new Map<string, string>();
  const signatures = new Map<string, string>();
  const answers = new Map<string, readonly KongError[]>();
  let turn: Promise<unknown> = Promise.resolve();

  /** Asks once for each content, however many routes carry a plugin and however many nodes are alike. */
  async function vetAll(node: NodeAddress, entities: readonly Entity[], signal: AbortSignal): Promise<Vetted> {
    if (answers.size > MOST_ANSWERS_KEPT) answers.clear();
    const asked = entities.filter(isVettable).map((entity) => {
      const { id: _id, service: _service, route: _route, consumer: _consumer, ...content } = entity.body;
      return [digestOf([signatures.get(node.url), entity.section, content]), entity] as const;
    });
    const open = [...new Map(asked.filter(([question]) => !answers.has(question)))];
    while (open.length > 0) {
      const batch = open.splice(0, BATCH_SIZE);
      const vetted = await reads.vet(
        node,
        batch.map(([, entity]) => entity),
        signal,
      );
      if (!vetted.ok) return vetted;
      for (const [question, { body }] of batch) {
        answers.set(
          question,
          vetted.objections.filter(({ entity }) => entity?.id === body.id),
        );
      }
    }
    const objections = asked.flatMap(([question, { section, body }]) =>
      (answers.get(question) ?? []).map((objection) => ({ ...objection, entity: { section, id: body.id } })),
    );
    return { ok: true, objections };
  }

  function vet(node: NodeAddress, entities: readonly Entity[], signal: AbortSignal): Promise<Vetted> {
    const vetted = turn.then(() => vetAll(node, entities, signal));
    turn = vetted.catch(() => undefined);
    return vetted;
  }

  return {
    vet,
    async status(node, signal) {
      const answer = await reads.status(node, signal);
      return answer.ok ? { ok: true, hash: hashes.get(node.url) } : answer;
    },
    async describe(node, signal) {
      const answer = await reads.describe(node, signal);
      if (answer.ok) signatures.set(node.url, answer.facts.signature);
      return answer;
    },
    async post(node, plan, _, signal) {
      const rendering = reads.render(plan);
      const vetted = await vet(node, entitiesIn(plan), signal);
      if (!vetted.ok) return { ...vetted, rendering };
      if (vetted.objections.length > 0) return { ...vetted, verdict: 'rejected', status: 400, rendering };
      hashes.set(node.url, rendering.hash);
      return { ok: true, verdict: 'loaded', rendering };
    },
    confirm: () => Promise.resolve({ confirmed: true }),
    survey: () => Promise.resolve({ ok: true, listing: {} }),
    render: (plan) => reads.render(plan),
    close: () => reads.close(),
  };
}
