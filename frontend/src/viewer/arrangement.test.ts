import { expect, test } from "vitest";
import { overviewOf } from "../testing/profiles";
import { formatArea, parseArea } from "./area";
import { AS_RECORDED, formatArrangement, parseArrangement, uncovering } from "./arrangement";
import { Layout } from "./layout";
import { Sight } from "./sight";

const overview = overviewOf([{}, { lanes: 3 }, { role: "lifetimes" }], [{ name: "stream" }]);
const keys = (choices) =>
  new Layout(overview, { ...AS_RECORDED, ...choices }).rows.map((row) => row.key);

test("arrangements and areas survive a link", () => {
  const arrangement = {
    folds: new Map([
      ["p0", true],
      ["t4", false],
    ]),
    allFolded: true,
    pinned: ["t3", "c1"],
    hidden: ["p2"],
    filter: "a_filter.b pin.t1",
    lifetimes: true,
  };
  expect(parseArrangement(formatArrangement(arrangement))).toEqual(arrangement);
  expect(formatArrangement(AS_RECORDED)).toBe("");
  const area = { start: -1.5, end: 2e-7, tracks: [0, 1, 2, 7, 9, 10] };
  expect(parseArea(formatArea(area))).toEqual(area);
});

test("pinned rows come first and escape the filter", () => {
  expect(keys({})).toEqual(["p0", "t0", "t1", "p1", "t3"]);
  expect(keys({ pinned: ["t1"], filter: "STREAM" })).toEqual(["t1", "p1", "t3"]);
  expect(keys({ hidden: ["t0", "p1"], lifetimes: true })).toEqual(["p0", "t1", "t2"]);
});

test("uncovering opens any track, whatever hid it", () => {
  const covered = { ...AS_RECORDED, allFolded: true, hidden: ["p0", "t3"], filter: "nothing" };
  for (const track of overview.tracks) {
    expect(new Layout(overview, uncovering(covered, overview, track)).isOpen(track.id)).toBe(true);
  }
});

test("pinned rows stay in sight unless they would fill it", () => {
  const layout = new Layout(overview, { ...AS_RECORDED, pinned: ["t1"] });
  const sight = new Sight(layout, 60, 200);
  expect(sight.rowAt(61).key).toBe("t1");
  expect(sight.laneBox({ track: 1, lane: 0 }).top).toBe(
    layout.laneBox({ track: 1, lane: 0 }).top + 60,
  );
  expect(sight.laneBox({ track: 0, lane: 0 }).top).toBeLessThan(60);
  expect(new Sight(layout, 60, 80).inset).toBe(0);
});
