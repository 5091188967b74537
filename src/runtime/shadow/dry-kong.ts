import { entitiesIn } from '../../model/plan.ts';
import type { Plan } from '../../model/plan.ts';
import type { KongPort, NodeAddress, PostResult } from '../../model/ports/kong.ts';
import { cachedVet } from '../cached-vet.ts';

/** The calls that cannot change a node. A dry run is handed no others. */
type KongReads = Pick<KongPort, 'status' | 'describe' | 'render' | 'vet' | 'close'>;

/** A port for a core that must change nothing: a push is only validated on the node, and its hash remembered here. */
export function dryKong(reads: KongReads): KongPort {
  const hashes = new Map<string, string>();
  const signatures = new Map<string, string>();
  const vet = cachedVet(
    (...call) => reads.vet(...call),
    ({ url }) => signatures.get(url),
  );

  async function push(node: NodeAddress, plan: Plan, _: unknown, signal: AbortSignal): Promise<PostResult> {
    const rendering = reads.render(plan);
    const vetted = await vet(node, entitiesIn(plan), signal);
    if (!vetted.ok) return { ...vetted, rendering };
    if (vetted.objections.length > 0) return { ...vetted, verdict: 'rejected', status: 400, rendering };
    hashes.set(node.url, rendering.hash);
    return { ok: true, verdict: 'loaded', rendering };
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
    post: push,
    delta: push,
    confirm: () => Promise.resolve({ confirmed: true }),
    survey: () => Promise.resolve({ ok: true, listing: {} }),
    useTls: () => {},
    render: (plan) => reads.render(plan),
    close: () => reads.close(),
  };
}
