import { expect, test } from "vitest";
import { matching, sortRows } from "./sortRows";

test("missing values come last in both directions, and ties keep their order", () => {
  const values = [2, Number.NaN, 5, null, 2];
  const rows = [0, 1, 2, 3, 4];
  expect(sortRows(rows, (row) => values[row], false)).toEqual([0, 4, 2, 1, 3]);
  expect(sortRows(rows, (row) => values[row], true)).toEqual([2, 0, 4, 1, 3]);
});

test("text sorts and matches in any case", () => {
  const names = ["relu", "MatMul", "add"];
  expect(sortRows(names, (name) => name, false)).toEqual(["add", "MatMul", "relu"]);
  expect(matching(names, "tmU")).toEqual([1]);
  expect(matching(names, "")).toEqual([0, 1, 2]);
});
