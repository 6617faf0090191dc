import { expect, test } from "vitest";
import { groupFrames } from "./frames";
import { ROW_HEIGHT, scrolling } from "./scrolling";
import type { Counts, Frame } from "./types";
import { healthText, partsOf, shapeText } from "./wording";

const none = {
  nan: null,
  pos_inf: null,
  neg_inf: null,
  negative: null,
  zero: null,
  positive: null,
};

test("parts are as fine as the mode allows", () => {
  const kinds = (counts: Counts) => partsOf(counts).map((part) => [part.kind, part.count]);
  const concise: Counts = { ...none, health: "fault", size: 10, nan: 2, pos_inf: 0, neg_inf: 1 };
  expect(kinds(concise)).toEqual([
    ["nan", 2],
    ["neg_inf", 1],
    ["finite", 7],
  ]);
  expect(healthText(concise)).toBe("2 × NaN, 1 × −Inf");
  expect(kinds({ ...concise, negative: 7, zero: 0, positive: 0 }).at(-1)).toEqual(["negative", 7]);
  expect(kinds({ ...none, health: "unknown", size: 10 })).toEqual([["unknown", null]]);
});

test("shapes show what is known", () => {
  const texts = [[], [null, null], [null, 3], null].map((shape) => shapeText({ shape }));
  expect(texts).toEqual(["[]", "rank 2", "[?, 3]", ""]);
});

test("framework frames fold together", () => {
  const stack = [true, false, false, true, false].map((is_user) => ({ is_user }) as Frame);
  expect(groupFrames(stack).map((group) => group.frames)).toEqual([[4], [3], [2, 1], [0]]);
});

test.each([100, 500_000, 50_000_000])("the last of %i rows can be reached", (rows) => {
  const { height, rowAt, scrollTopOf } = scrolling(rows, 10 * ROW_HEIGHT);
  expect(height).toBeLessThan(17_000_000);
  expect(rowAt(height - 10 * ROW_HEIGHT)).toBeCloseTo(rows - 10);
  expect(rowAt(scrollTopOf(50))).toBeCloseTo(50);
});
