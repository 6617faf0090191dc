import { expect, test, vi } from "vitest";
import { answerOf, overviewOf } from "../testing/profiles";
import { AS_RECORDED } from "./arrangement";
import { Layout } from "./layout";
import { TimeScale } from "./timeRange";
import { coverage, WindowCache } from "./windowCache";

const { rows } = new Layout(overviewOf([{}, {}, {}]), AS_RECORDED);
const scale = (start: number, end: number) => new TimeScale({ start, end }, 1000);
const settle = () => new Promise((resume) => setTimeout(resume));

async function filledCache() {
  const fetch = vi.fn(async (_params) => answerOf([0, 1]));
  const cache = new WindowCache(fetch);
  const show = async (start: number, end: number, shown = rows.slice(0, 2)) => {
    const complete = cache.ensure(shown, shown, scale(start, end));
    await settle();
    return complete;
  };
  await show(0, 1000);
  return { fetch, cache, show };
}

test("panning within the margins asks for nothing", async () => {
  const { fetch, show } = await filledCache();
  expect(await show(400, 1400)).toBe(true);
  expect(fetch).toHaveBeenCalledTimes(1);
  expect(await show(600, 1600)).toBe(false);
  expect(fetch).toHaveBeenCalledTimes(2);
});

test("scrolling asks only for the new tracks", async () => {
  const { fetch, show } = await filledCache();
  await show(0, 1000, rows);
  expect(fetch.mock.calls.map(([params]) => params.tracks)).toEqual([[0], [1, 2]]);
});

test("coarse data fills in around fine data, and serves a zoom back out", async () => {
  const { fetch, cache, show } = await filledCache();
  await show(100, 200);
  const parts = coverage(cache.get(rows[1]), { start: 0, end: 500 });
  expect(parts.map(({ start, end }) => [start, end])).toEqual([
    [0, 50],
    [50, 250],
    [250, 500],
  ]);
  expect(parts[1].chunk.level).toBeLessThan(parts[0].chunk.level);
  expect(await show(0, 1000)).toBe(true);
  expect(fetch).toHaveBeenCalledTimes(2);
});

test("a gesture has one request in flight", async () => {
  const { fetch, cache } = await filledCache();
  for (let end = 500; end > 1; end /= 2) cache.ensure(rows, rows, scale(0, end));
  expect(fetch).toHaveBeenCalledTimes(2);
});

test("after a failure it waits to be told to try again", async () => {
  const { fetch, cache, show } = await filledCache();
  fetch.mockRejectedValueOnce(new Error("gone"));
  await show(0, 10);
  await show(0, 10);
  expect([cache.error.value, fetch.mock.calls.length]).toEqual(["gone", 2]);
  cache.retry();
  await show(0, 10);
  expect(await show(0, 10)).toBe(true);
});
