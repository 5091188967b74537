// How this build writes checkpoints. To the format it is opaque: a build that changes it names another codec.
//
// Each object and array is written once per file, after its children, and is numbered in that order. In its place
// stands `[number]`. `[]` is `undefined`, which deep comparison tells from absence, and `["NaN"]` is such a number.

export const CODEC = 'shared-nodes/1';

type Node = Record<string, unknown>;

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;

const NODES_PER_BATCH = 400;
const MOST_DEPTH = 10_000;

/** A node whose children are being swapped for references, in a copy. */
interface Visit {
  readonly node: object;
  readonly copy: Node;
  /** Absent for an array. */
  readonly keys: readonly string[] | undefined;
  readonly length: number;
  next: number;
}

function visit(node: object): Visit {
  if (Array.isArray(node))
    return { node, copy: node.slice() as unknown as Node, keys: undefined, length: node.length, next: 0 };
  if (Symbol.iterator in node) throw new Error('a checkpoint must be plain data');
  const keys = Object.keys(node);
  return { node, copy: { ...node }, keys, length: keys.length, next: 0 };
}

export class StateEncoder {
  readonly #numbers = new WeakMap<object, number>();
  #count = 0;

  /**
   * The nodes under `root` that have not been written yet, ready for JSON. A file's first checkpoint has the whole
   * cluster, so the walk keeps its own stack: a generator for each node would cost more than the node.
   */
  *batches(root: object): Iterable<Node[]> {
    const stack = this.#numbers.has(root) ? [] : [visit(root)];
    let batch: Node[] = [];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const child = this.#nextUnwritten(top);
      if (child) {
        if (stack.push(visit(child)) > MOST_DEPTH) throw new Error('a checkpoint must have no cycle');
        continue;
      }
      stack.pop();
      this.#numbers.set(top.node, this.#count++);
      if (batch.push(top.copy) < NODES_PER_BATCH && stack.length > 0) continue;
      yield batch;
      batch = [];
    }
  }

  reference(value: unknown): unknown {
    if (isNode(value)) return [this.#numbers.get(value)];
    if (typeof value === 'number' && !Number.isFinite(value)) return [String(value)];
    return value === undefined ? [] : value;
  }

  /** Fills in references up to the first child that has no number yet. */
  #nextUnwritten(top: Visit): object | undefined {
    const { copy, keys, length } = top;
    for (; top.next < length; top.next++) {
      const key = keys?.[top.next] ?? top.next;
      const child = copy[key];
      if (typeof child === 'string') continue;
      const number = isNode(child) ? this.#numbers.get(child) : undefined;
      if (isNode(child) && number === undefined) return child;
      copy[key] = number === undefined ? this.reference(child) : [number];
    }
    return undefined;
  }
}

/** It makes nothing of what it is given until a checkpoint is asked for, as that may be another codec's. */
export class StateDecoder {
  readonly #batches: unknown[] = [];
  readonly #nodes: Node[] = [];

  add(batch: unknown): void {
    this.#batches.push(batch);
  }

  load(codec: unknown, root: unknown): unknown {
    if (codec !== CODEC) throw new Error(`this build cannot read checkpoints written as ${JSON.stringify(codec)}`);
    for (const batch of this.#batches.splice(0) as Node[][]) {
      for (const node of batch) {
        for (const key of Object.keys(node)) if (Array.isArray(node[key])) node[key] = this.#resolve(node[key]);
        this.#nodes.push(node);
      }
    }
    return this.#resolve(root as unknown[]);
  }

  #resolve([target]: unknown[]): unknown {
    if (typeof target !== 'number') return target === undefined ? undefined : Number(target);
    const node = this.#nodes[target];
    if (!node) throw new Error('the checkpoint refers to state that the file does not hold');
    return node;
  }
}
