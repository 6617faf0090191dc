import { expect, test } from "vitest";
import { seededRandom } from "../testing/random";
import { ticks } from "./ticks";

test("near the origin, ticks are plain round times", () => {
  const { base, marks } = ticks({ start: 0, end: 2000 }, 400);
  expect(base).toBe("");
  expect(marks.map(({ label }) => label)).toEqual(["0", "0.5 ms", "1 ms", "1.5 ms", "2 ms"]);
});

test("nanoseconds an hour in count from a base", () => {
  const { base, marks } = ticks({ start: 3_600_000_001.015, end: 3_600_000_001.065 }, 250);
  expect(base).toBe("3600.000\u202f001 s");
  expect(marks.map(({ label }) => label)).toEqual(["+20 ns", "+40 ns", "+60 ns"]);
});

test("labels are short and distinct at any zoom and distance", () => {
  const random = seededRandom(2);
  for (let round = 0; round < 2000; round++) {
    const start = 10 ** (random() * 10) * (random() < 0.1 ? -1 : 1);
    const end = start + 10 ** (random() * 11 - 2);
    const labels = ticks({ start, end }, 1000).marks.map(({ label }) => label);
    expect(labels.length).toBeGreaterThanOrEqual(4);
    expect(new Set(labels).size).toBe(labels.length);
    expect(Math.max(...labels.map((label) => label.length))).toBeLessThanOrEqual(14);
  }
});
