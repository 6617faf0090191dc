import { expect, test } from "vitest";
import { overviewOf } from "../testing/profiles";
import { seededRandom } from "../testing/random";
import { AS_RECORDED, processKey, withFold } from "./arrangement";
import { Layout } from "./layout";

test("bookkeeping starts folded, unless there is nothing else", () => {
  const folded = (overview) => new Layout(overview, AS_RECORDED).rows.map((row) => row.folded);
  const bookkeeping = { role: "bookkeeping" };
  expect(folded(overviewOf([{}, bookkeeping], [bookkeeping]))).toEqual([false, false, true, true]);
  expect(folded(overviewOf([bookkeeping]))).toEqual([false, false]);
});

test("a slice in a folded process is placed on its header", () => {
  const layout = new Layout(
    overviewOf([{}], [{ lanes: 9 }]),
    withFold(AS_RECORDED, processKey(1), true),
  );
  expect(layout.laneBox({ track: 1, lane: 5 }).top).toBe(layout.processes[1].top);
});

test("the rows in view are those that a full search finds", () => {
  const random = seededRandom(4);
  const tracks = Array.from({ length: 2000 }, () => ({ lanes: Math.ceil(random() ** 8 * 200) }));
  const layout = new Layout(overviewOf(tracks), AS_RECORDED);
  for (let round = 0; round < 100; round++) {
    const top = random() * layout.height;
    const expected = layout.rows.filter(
      (row) => row.top <= top + 800 && row.top + row.height > top,
    );
    expect(layout.between(top, top + 800)).toEqual(expected);
  }
});

test("a thread that only waits goes last and starts folded", () => {
  const parked = { lanes: 5, slices: 5 };
  const { rows } = new Layout(overviewOf([parked], [parked, { slices: 900 }]), AS_RECORDED);
  expect(rows.map(({ key, folded }) => [key, folded])).toEqual([
    ["p1", false],
    ["t2", false],
    ["t1", true],
    ["p0", true],
  ]);
});
