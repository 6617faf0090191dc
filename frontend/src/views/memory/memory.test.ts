import { expect, test } from "vitest";
import { contains } from "../../viewer/timeRange";
import { type Choice, formatChoice, parseChoice } from "./choice";
import { byteTicks, rangeToFetch } from "./samples";

test("a choice survives a link, and nonsense is refused", () => {
  for (const atUs of [null, 0, -1.5, 1e-7]) {
    const choice: Choice = { profile: "a_b", allocator: 2, by: "block", atUs };
    expect(parseChoice(formatChoice(choice))).toEqual(choice);
  }
  for (const text of ["", "1_op_soon_a", "x_op_peak_a"]) expect(parseChoice(text)).toBeNull();
});

test("the fetched range covers the window and ignores a small pan", () => {
  for (const start of [-70, 0, 63.9, 1e9]) {
    for (const length of [0.01, 64, 65, 127]) {
      const window = { start, end: start + length };
      expect(contains(rangeToFetch(window), window)).toBe(true);
    }
  }
  expect(rangeToFetch({ start: 1, end: 101 })).toEqual(rangeToFetch({ start: 9, end: 109 }));
});

test("byte ticks are round in binary units", () => {
  expect(byteTicks(3500, 4)).toEqual([1024, 2048, 3072]);
  expect(byteTicks(2, 4)).toEqual([1, 2]);
});
