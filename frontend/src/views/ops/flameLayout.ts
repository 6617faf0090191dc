import type { Flame } from "../../api/analysis";

export interface FlameLayout {
  /** For each node, in microseconds from the left edge. */
  left: Float64Array;
  depth: Int32Array;
  levels: number;
}

/** Puts each node's children side by side under it, from its left edge. */
export function layOutFlame({ parent, total_us }: Flame["nodes"]): FlameLayout {
  const left = new Float64Array(parent.length);
  const depth = new Int32Array(parent.length);
  // Entry 0 is the root's.
  const nextChild = new Float64Array(parent.length + 1);
  let levels = 0;
  for (let node = 0; node < parent.length; node++) {
    const above = parent[node];
    left[node] = nextChild[node + 1] = nextChild[above + 1];
    nextChild[above + 1] += total_us[node];
    depth[node] = above < 0 ? 0 : depth[above] + 1;
    levels = Math.max(levels, depth[node] + 1);
  }
  return { left, depth, levels };
}
