import { expect, test } from "vitest";
import { answerOf, overviewOf } from "../testing/profiles";
import { AS_RECORDED } from "./arrangement";
import { sampleAt, sliceAt } from "./hitTest";
import { Layout } from "./layout";
import { TimeScale } from "./timeRange";

const [, row] = new Layout(overviewOf([{}]), AS_RECORDED).rows;
const chunk = { answer: answerOf([10, 20], [31, 0.1, 5], [60, 0]), lanes: [{ from: 0, to: 3 }] };
const at = (x: number) =>
  sliceAt(row, chunk, new TimeScale({ start: 0, end: 100 }, 100), x, row.top + 9);

test("the slice under the pointer wins, then the nearest within reach", () => {
  expect([2, 8, 29.9, 33, 45, 62].map((x) => at(x)?.id)).toEqual([
    undefined,
    0,
    0,
    1,
    undefined,
    2,
  ]);
});

test("a thin slice tells how many share its pixel", () => {
  expect(at(31).others).toBe(4);
});

test("a counter holds its value until the next sample", () => {
  const samples = { time_us: [10, 20], last: [1, 2], min: [1, 2], max: [1, 2] };
  expect([5, 19, 99].map((us) => sampleAt({}, { samples }, us)?.value)).toEqual([undefined, 1, 2]);
});
