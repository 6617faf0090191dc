import { signal } from "@preact/signals";
import { expect, test } from "vitest";
import { seededRandom } from "../testing/random";
import { contains, padded, parseRange, span } from "./timeRange";
import { Viewport } from "./viewport";

test("zooming holds the time at the anchor still", () => {
  const viewport = new Viewport({ start: 0, end: 1000 }, signal({ start: 100, end: 500 }));
  viewport.zoom(0.5, 0.25);
  expect(viewport.range).toEqual({ start: 150, end: 350 });
});

test("zooming all the way out clears the stored window", () => {
  const window = signal({ start: 100, end: 500 });
  new Viewport({ start: 0, end: 1000 }, window).zoom(100);
  expect(window.value).toBeNull();
});

test("no run of gestures leaves the profile or collapses the window", () => {
  const random = seededRandom(3);
  const viewport = new Viewport({ start: 0, end: 1e10 });
  for (let round = 0; round < 3000; round++) {
    if (random() < 0.6) viewport.zoom(10 ** (random() * 4 - 2.1), random());
    else viewport.pan(random() * 6 - 3);
    expect(span(viewport.range)).toBeGreaterThan(0.004);
    expect(contains(padded(viewport.home, 1e-9), viewport.range)).toBe(true);
  }
});

test("a stray event outside the profile can be zoomed into", () => {
  const viewport = new Viewport({ start: 0, end: 10 }, signal({ start: -900, end: -800 }));
  viewport.zoom(0.5);
  expect(viewport.range).toEqual({ start: -875, end: -825 });
});

test.each(["", "5", "5_5", "9_1", "a_b", "0_Infinity", "0_1e300"])("%j is not a window", (text) => {
  expect(parseRange(text)).toBeNull();
});
