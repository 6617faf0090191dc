import { expect, test } from "vitest";
import { seededRandom } from "../../testing/random";
import { longestPerBar, tallestBar } from "./bars";

test("a long warm-up step leaves the others their height", () => {
  const random = seededRandom(1);
  const durations = [10_000, ...Array.from({ length: 200 }, () => 95 + 10 * random())];
  expect(tallestBar(durations)).toBeCloseTo(300, -1);
});

test("one slow step among 10,000 gets a bar", () => {
  const durations = Array.from({ length: 10_000 }, (_, index) => (index === 7777 ? 9 : 1));
  const bars = longestPerBar(durations, 300.5);
  expect(bars).toHaveLength(300);
  expect(bars).toContain(7777);
  expect(longestPerBar([1, 2, 3], 300)).toEqual([0, 1, 2]);
});
