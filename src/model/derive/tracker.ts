import { DirectedGraph } from 'graphology';
import type { Cell } from './types.ts';

export interface TrackedFamily {
  readonly name: string;
  /** Declaration order. A family reads only lower levels, so one pass upwards brings everything up to date. */
  readonly level: number;
  readonly dirty: Set<string>;
  /** Called when nothing reads the key any more. */
  release(key: string): void;
}

interface NodeAttributes {
  family: TrackedFamily;
  key: string;
}

const NO_ATTRIBUTES = {};

function nodeId(family: TrackedFamily, key: string): string {
  return `${family.level}:${key}`;
}

/** Records what each derivation reads. An edge runs from what was read to its reader. */
export class Tracker {
  readonly #graph = new DirectedGraph<NodeAttributes>();
  readonly #unread = new Set<string>();
  #running: { readonly family: TrackedFamily; readonly reads: Set<string> } | undefined;

  get tracking(): boolean {
    return this.#running !== undefined;
  }

  read(family: TrackedFamily, key: string): void {
    const running = this.#running;
    if (!running) return;
    if (family.level >= running.family.level) {
      throw new Error(`derivation "${running.family.name}" reads "${family.name}", which is not declared before it`);
    }
    running.reads.add(this.#ensure(family, key));
  }

  /** Runs `compute`, and makes its reads the cell's edges, also when it throws. */
  run<V>(family: TrackedFamily, key: string, compute: () => V): V {
    const outer = this.#running;
    const reads = new Set<string>();
    this.#running = { family, reads };
    try {
      return compute();
    } finally {
      this.#running = outer;
      this.#replaceReads(this.#ensure(family, key), reads);
    }
  }

  /** Drops the edges of a cell that is no longer computed. */
  forget(family: TrackedFamily, key: string): void {
    const id = nodeId(family, key);
    if (!this.#graph.hasNode(id)) return;
    this.#replaceReads(id, new Set());
    this.#unread.add(id);
  }

  wakeReaders(family: TrackedFamily, key: string): void {
    const id = nodeId(family, key);
    if (!this.#graph.hasNode(id)) return;
    this.#graph.forEachOutNeighbor(id, (_, reader) => reader.family.dirty.add(reader.key));
  }

  /** Releases every cell that lost its last reader. Releasing one may add more, which the loop then meets. */
  sweep(): void {
    for (const id of this.#unread) {
      this.#unread.delete(id);
      if (!this.#graph.hasNode(id) || this.#graph.outDegree(id) > 0) continue;
      const { family, key } = this.#graph.getNodeAttributes(id);
      family.release(key);
      if (this.#graph.degree(id) === 0) this.#graph.dropNode(id);
    }
  }

  neighbours(family: TrackedFamily, key: string, direction: 'reads' | 'readers'): Cell[] {
    const id = nodeId(family, key);
    if (!this.#graph.hasNode(id)) return [];
    const toCell = (_: string, node: NodeAttributes): Cell => ({ family: node.family.name, key: node.key });
    return direction === 'reads' ? this.#graph.mapInNeighbors(id, toCell) : this.#graph.mapOutNeighbors(id, toCell);
  }

  get size(): number {
    return this.#graph.order;
  }

  #ensure(family: TrackedFamily, key: string): string {
    const id = nodeId(family, key);
    if (!this.#graph.hasNode(id)) this.#graph.addNode(id, { family, key });
    return id;
  }

  #replaceReads(id: string, reads: Set<string>): void {
    for (const earlier of this.#graph.inNeighbors(id)) {
      if (reads.delete(earlier)) continue;
      this.#graph.dropEdge(earlier, id);
      this.#unread.add(earlier);
    }
    for (const added of reads) this.#graph.addEdge(added, id, NO_ATTRIBUTES);
  }
}
