import type { Cell } from './types.ts';

export interface TrackedFamily {
  readonly name: string;
  /** Declaration order. A family reads only lower levels, so one pass upwards brings everything up to date. */
  readonly level: number;
  /** Its cells that are out of date. Only the tracker changes it. */
  readonly dirty: Set<string>;
  /** Its cells that read something or are read. Only the tracker touches them. */
  readonly nodes: Map<string, Node>;
  /** Called when nothing reads the key any more. */
  release(key: string): void;
}

/** A cell in the dependency graph. Most have few readers, which then need no Set. */
export interface Node {
  readonly family: TrackedFamily;
  readonly key: string;
  reads: readonly Node[];
  readers: readonly Node[] | Set<Node>;
}

const NO_NODES: readonly Node[] = [];

const FEW_READERS = 8;

function link(read: Node, reader: Node): void {
  const { readers } = read;
  if (readers instanceof Set) readers.add(reader);
  else read.readers = readers.length < FEW_READERS ? readers.concat(reader) : new Set([...readers, reader]);
}

function unlink(read: Node, reader: Node): void {
  const { readers } = read;
  if (readers instanceof Set) readers.delete(reader);
  else read.readers = readers.filter((other) => other !== reader);
}

export function isRead({ readers }: Node): boolean {
  return (readers instanceof Set ? readers.size : readers.length) > 0;
}

/**
 * Records what each derivation reads. The edges are plain references: with dozens for each route, a graph library
 * took a quarter of the first compilation and more memory than the objects.
 */
export class Tracker {
  /** Grows with each cell that is computed, and each read that it makes. */
  effort = 0;
  /** While sources are changed only for a moment, what puts each back. */
  undo: (() => void)[] | undefined;
  readonly #unread = new Set<Node>();
  #running: { readonly family: TrackedFamily; readonly reads: Set<Node> } | undefined;
  #dirtyCells = 0;

  get upToDate(): boolean {
    return this.#dirtyCells === 0;
  }

  markDirty({ dirty }: TrackedFamily, key: string): void {
    if (!dirty.has(key)) this.#dirtyCells++;
    dirty.add(key);
  }

  markClean({ dirty }: TrackedFamily, key: string): void {
    if (dirty.delete(key)) this.#dirtyCells--;
  }

  get tracking(): boolean {
    return this.#running !== undefined;
  }

  read(family: TrackedFamily, key: string): void {
    const running = this.#running;
    if (!running) return;
    if (family.level >= running.family.level) {
      throw new Error(`derivation "${running.family.name}" reads "${family.name}", which is not declared before it`);
    }
    this.effort++;
    running.reads.add(this.#ensure(family, key));
  }

  /** Runs `compute`, and makes its reads the cell's edges, also when it throws. */
  run<V>(family: TrackedFamily, key: string, compute: () => V): V {
    const outer = this.#running;
    const reads = new Set<Node>();
    this.#running = { family, reads };
    try {
      return compute();
    } finally {
      this.#running = outer;
      if (reads.size > 0 || family.nodes.has(key)) this.#replaceReads(this.#ensure(family, key), reads);
    }
  }

  /** Drops the edges of a cell that is no longer computed. */
  forget(family: TrackedFamily, key: string): void {
    const node = family.nodes.get(key);
    if (node) this.#replaceReads(node, new Set());
  }

  wakeReaders(family: TrackedFamily, key: string): void {
    for (const reader of family.nodes.get(key)?.readers ?? NO_NODES) this.markDirty(reader.family, reader.key);
  }

  /** Releases every cell that lost its last reader. Releasing one may add more, which the loop then meets. */
  sweep(): void {
    for (const node of this.#unread) {
      const { family, key } = node;
      this.#unread.delete(node);
      if (isRead(node) || family.nodes.get(key) !== node) continue;
      family.release(key);
      if (node.reads.length === 0) family.nodes.delete(key);
    }
  }

  neighbours(family: TrackedFamily, key: string, direction: 'reads' | 'readers'): Cell[] {
    const found = [...(family.nodes.get(key)?.[direction] ?? [])];
    return found.map((each) => ({ family: each.family.name, key: each.key }));
  }

  #ensure(family: TrackedFamily, key: string): Node {
    let node = family.nodes.get(key);
    if (!node) family.nodes.set(key, (node = { family, key, reads: NO_NODES, readers: NO_NODES }));
    return node;
  }

  #replaceReads(node: Node, reads: Set<Node>): void {
    const before = node.reads;
    node.reads = reads.size > 0 ? [...reads] : NO_NODES;
    if (reads.size === 0) this.#unread.add(node);
    for (const earlier of before) {
      if (reads.delete(earlier)) continue;
      unlink(earlier, node);
      this.#unread.add(earlier);
    }
    for (const added of reads) link(added, node);
  }
}
