// How this build writes checkpoints. To the format it is opaque: a build that changes it names another codec.
//
// Each object and array is written once per file, after its children, and is numbered in that order. In its place
// stands `[number]`. `[]` is `undefined`, which deep comparison tells from absence, and `["NaN"]` is such a number.

export const CODEC = 'shared-nodes/1';

type Node = Record<string, unknown>;

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;

export class StateEncoder {
  readonly #numbers = new WeakMap<object, number>();
  #count = 0;

  /** The JSON text of every node under `node` that has not been written yet. */
  *nodes(node: object): Iterable<string> {
    if (this.#numbers.has(node)) return;
    if (Symbol.iterator in node && !Array.isArray(node)) throw new Error('a checkpoint must be plain data');
    for (const child of Object.values(node)) if (isNode(child) && !this.#numbers.has(child)) yield* this.nodes(child);
    this.#numbers.set(node, this.#count++);
    yield JSON.stringify(
      Array.isArray(node)
        ? node.map((item) => this.reference(item))
        : Object.fromEntries(Object.entries(node).map(([key, child]) => [key, this.reference(child)])),
    );
  }

  reference(value: unknown): unknown {
    if (isNode(value)) return [this.#numbers.get(value)];
    if (typeof value === 'number' && !Number.isFinite(value)) return [String(value)];
    return value === undefined ? [] : value;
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
