// What depends on what, from the reads that the derivations track. The tracker has dozens of edges for each route, so
// a query loads only the neighbourhood that it asks about into a graph.
import { DirectedGraph } from 'graphology';
import { bfsFromNode, dfs } from 'graphology-traversal';
import type { Cell, Derivations } from '../model/derive/index.ts';
import { parseKey, type ObjectKey } from '../model/keys.ts';
import { sortedUnique } from '../model/order.ts';
import { isObjectKey, isRoute } from './keys.ts';

const MOST_CELLS = 2_000;

/** Objects, nearest first, each with the object through which it was reached. */
export type Reached = Map<ObjectKey, ObjectKey>;

/** The graph that `next` leads to from `starts`. `next` is told how many nodes there are so far. */
function load<T>(
  starts: readonly T[],
  idOf: (value: T) => string,
  next: (value: T, loaded: number) => readonly T[],
): DirectedGraph<{ value: T }> {
  const graph = new DirectedGraph<{ value: T }>();
  const add = (value: T): string => graph.mergeNode(idOf(value), { value })[0];
  starts.forEach(add);
  // Not `bfs`, whose queue is sized at the start and cannot follow a graph that grows.
  dfs(graph, (id, { value }) => {
    for (const other of next(value, graph.order)) graph.mergeEdge(id, add(other));
  });
  return graph;
}

const cellId = ({ family, key }: Cell): string => `${family}\0${key}`;

const sourceCell = (key: ObjectKey): Cell => ({ family: parseKey(key).kind, key });

function objectsAmong(cells: DirectedGraph<{ value: Cell }>, except: ObjectKey): ObjectKey[] {
  const keys = cells.mapNodes((_, { value }) => value.key);
  return sortedUnique(keys.filter(isObjectKey)).filter((key) => key !== except);
}

/** The objects that one object's derivations read, directly or through shared cells. They need not exist. */
function readBy(derivations: Derivations, key: ObjectKey): ObjectKey[] {
  const own = derivations.familyNames.map((family) => ({ family, key }));
  const cells = load<Cell>(own, cellId, (cell, loaded) => {
    const follow = cell.key === key || (!isObjectKey(cell.key) && loaded < MOST_CELLS);
    return follow ? derivations.neighbours(cell, 'reads') : [];
  });
  return objectsAmong(cells, key);
}

/** The objects whose derivations read this one, or anything derived under its key. */
function readersOf(derivations: Derivations, key: ObjectKey): ObjectKey[] {
  const cells = load([sourceCell(key)], cellId, (cell) =>
    cell.key === key ? derivations.neighbours(cell, 'readers') : [],
  );
  return objectsAmong(cells, key);
}

function reach(start: ObjectKey, next: (key: ObjectKey, loaded: number) => readonly ObjectKey[]): Reached {
  const graph = load([start], String, next);
  const reached: Reached = new Map();
  bfsFromNode(graph, start, (id, { value: parent }) => {
    graph.forEachOutNeighbor(id, (_, { value: key }) => {
      if (key !== start && !reached.has(key)) reached.set(key, parent);
    });
  });
  return reached;
}

/** What an object needs, directly or not. No object is followed further once more than `most` are found. */
export function dependenciesOf(derivations: Derivations, key: ObjectKey, most: number): Reached {
  return reach(key, (one, loaded) => (loaded > most ? [] : readBy(derivations, one)));
}

/** What needs an object, directly or not. */
export function dependantsOf(derivations: Derivations, key: ObjectKey): Reached {
  // Routes read each other only to decide precedence, and there may be thousands.
  return reach(key, (one) => (isRoute(one) ? [] : readersOf(derivations, one)));
}

/** Whether any derivation has asked for the object. */
export function isRead(derivations: Derivations, key: ObjectKey): boolean {
  return derivations.neighbours(sourceCell(key), 'readers').length > 0;
}
