import { DirectedGraph } from 'graphology';
import type { ObjectKey } from './keys.ts';
import { sortedUnique } from './order.ts';
import type { Hold } from './verdict.ts';

/** Who holds back whom. An edge leads from a culprit to each object that it holds back, which may be itself. */
export class Affected {
  readonly #graph = new DirectedGraph<{ state?: Hold['state'] }>();

  constructor(holds: readonly Hold[]) {
    for (const { key, state, faults } of holds) {
      this.#graph.mergeNode(key, { state });
      for (const { culprit } of faults) this.#graph.mergeEdge(culprit, key);
    }
  }

  get objects(): ObjectKey[] {
    return sortedUnique(this.#graph.nodes() as ObjectKey[]);
  }

  get culprits(): ObjectKey[] {
    return this.objects.filter((key) => this.#graph.outDegree(key) > 0);
  }

  /** Nothing for a culprit that is not held itself, such as one that is missing. */
  stateOf(key: ObjectKey): Hold['state'] | undefined {
    return this.#graph.getNodeAttribute(key, 'state');
  }

  causesOf(key: ObjectKey): ObjectKey[] {
    return sortedUnique(this.#graph.inNeighbors(key) as ObjectKey[]);
  }

  /** The others that it holds back. */
  dependantsOf(key: ObjectKey): ObjectKey[] {
    const found = this.#graph.hasNode(key) ? (this.#graph.outNeighbors(key) as ObjectKey[]) : [];
    return found.filter((other) => other !== key);
  }
}
