import { expect, test } from "vitest";
import type { Flame } from "../../api/analysis";
import { layOutFlame } from "./flameLayout";

test("children lie side by side under their parent", () => {
  const nodes = { parent: [-1, -1, 1, 0, 0, 2], total_us: [10, 8, 7, 4, 3, 1] };
  const { left, depth, levels } = layOutFlame(nodes as unknown as Flame["nodes"]);
  expect([...left]).toEqual([0, 10, 10, 0, 4, 10]);
  expect([...depth]).toEqual([0, 0, 1, 1, 1, 2]);
  expect(levels).toBe(3);
});
