import { Graph, layout } from '@dagrejs/dagre';
import type { EdgeLabel, GraphLabel, NodeLabel, Point } from '@dagrejs/dagre';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Link {
  readonly from: string;
  readonly to: string;
  readonly label?: Size;
}

export interface Arrangement<N, L> extends Size {
  /** By their top left corners. */
  readonly nodes: readonly (N & Point)[];
  /** With the centres of their labels. */
  readonly links: readonly (L & Partial<Point> & { readonly path: string })[];
}

/** Through both ends, and rounded at the points between. */
function curve(points: readonly Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const next = points[i + 1];
      if (i === 0 || !next) return `${i === 0 ? 'M' : 'L'}${x},${y}`;
      return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
    })
    .join('');
}

export function arrange<N extends Size & { readonly id: string }, L extends Link>(
  nodes: readonly N[],
  links: readonly L[],
  options: GraphLabel,
): Arrangement<N, L> {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({ ...options });
  for (const { id, width, height } of nodes) graph.setNode(id, { width, height });
  for (const { from, to, label } of links) graph.setEdge(from, to, { ...label, labelpos: 'c' });
  layout(graph, { useDynamic: false });
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: nodes.map((node) => {
      const { x = 0, y = 0 } = graph.node(node.id);
      return { ...node, x: x - node.width / 2, y: y - node.height / 2 };
    }),
    links: links.map((link) => {
      const { x, y, points = [] } = graph.edge(link.from, link.to);
      return { ...link, x, y, path: curve(points) };
    }),
  };
}
