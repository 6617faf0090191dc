import { expect, test } from "vitest";
import type { Profile } from "../../api/types";
import { likelyBaseline } from "./baseline";
import { cascade, largestChanges } from "./cascade";
import { formatChange, profileLabels } from "./wording";

const profile = (run: string, modified: number, name = "host") =>
  ({ id: `${run}:${name}`, run, name, format: "xspace", modified }) as Profile;

test("bars follow on from each other and end where the total does", () => {
  const { bars, total } = cascade([{ deltaUs: 6 }, { deltaUs: -8 }, { deltaUs: 4 }]);
  expect(bars.map(({ from, to }) => [from, to])).toEqual([
    [0.25, 1],
    [1, 0],
    [0, 0.5],
  ]);
  expect(total).toEqual({ from: 0.25, to: 0.5 });
});

test("the rest holds whatever is not listed", () => {
  expect(largestChanges([9, -5, 2, -1, 0], 2)).toEqual({ count: 2, others: 2, restUs: 1 });
  expect(largestChanges([9, -5, 2, 0], 2)).toEqual({ count: 3, others: 0, restUs: 0 });
});

test("the baseline is the run before in the same folder", () => {
  const all = [profile("x/1", 1), profile("x/2", 2), profile("y/1", 3), profile("x/3", 4)];
  expect(likelyBaseline(all[3], all).run).toBe("x/2");
  expect(likelyBaseline(all[0], all).run).toBe("x/2");
  expect(likelyBaseline(all[0], [all[0]])).toBe(all[0]);
});

test("labels name the profile only where the run does not suffice", () => {
  const all = [profile("b", 1, "0"), profile("b", 1, "1"), profile("a", 1)];
  expect([...profileLabels(all).values()]).toEqual(["a", "b / 0", "b / 1"]);
});

test("changes carry their sign", () => {
  expect([125, 75, 100].map((us) => formatChange(100, us))).toEqual(["+25%", "−25%", "0%"]);
});
